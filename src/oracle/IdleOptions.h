#pragma once

#include "Description.h"
#include "culprit/oracle/Variant.h"

namespace culprit::oracle {

/// The variant's options that no part of the oracle reads. They are no error, since one command may
/// run several oracles.
std::vector<std::string> idleOptions(const Description &D, const Variant &V);

} // namespace culprit::oracle
