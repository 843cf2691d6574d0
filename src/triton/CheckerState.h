// What a checker keeps from one question to the next.
#pragma once

#include "Worker.h"
#include "culprit/triton/Triton.h"

namespace culprit::triton {

struct Checker::State {
  Worker &worker(const fs::path &Python) {
    return Workers.try_emplace(Python, Python).first->second;
  }
  Worker &worker(const Case &C, const std::string &Release = {}) {
    return worker(findPython(C, Release));
  }

  /// `Compiled` is null for what that release makes of the source.
  oracle::Observation judge(const Case &C, const ir::Case *Compiled, const std::string &Release);

  oracle::Variant Asked;
  Progress &P;
  std::map<fs::path, Worker> Workers;
  std::set<std::string> BeyondInterpreter;
};

} // namespace culprit::triton
