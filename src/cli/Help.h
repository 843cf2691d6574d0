#pragma once

#include "Command.h"

namespace culprit::cli {

constexpr const char *Tagline =
    "reducer and differential tester for miscompiled GPU kernels in LLVM IR";

/// "-o, --output DIR".
std::string spelling(const Option &O);
report::Facts exitCodes();

report::Document programHelp();
report::Document commandHelp(const Command &C);

} // namespace culprit::cli
