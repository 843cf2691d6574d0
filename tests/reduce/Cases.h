#pragma once

#include "Paths.h"

#include "culprit/ir/Case.h"

namespace culprit::test {

/// Such as "x86/lane-store-overaligned".
inline ir::Case corpusCase(const std::string &Name) {
  return ir::loadCase(sourceDir() / "corpus" / Name / "kernel.ll");
}

} // namespace culprit::test
