// The commands on Triton's cases, which are judged from their source.
#pragma once

#include "Command.h"
#include "culprit/triage/Program.h"

namespace culprit::cli {

/// The folders of the Triton cases that the operand is, lies in or holds, in order.
std::vector<std::filesystem::path> tritonCasesOf(const Arguments &Args);

/// Does the job if the operand is a case's kernel.py, or a folder of cases that start from theirs.
std::optional<Exit> runOnTritonCases(const Arguments &Args, triage::Steps Wanted, Console &Out);

} // namespace culprit::cli
