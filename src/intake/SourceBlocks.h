// The source code in a report: OpenCL C, CUDA, HIP, C and C++.
#pragma once

#include "ReportText.h"
#include "culprit/capture/Sources.h"

namespace culprit::intake {

struct SourceBlock {
  size_t Line = 0;
  capture::Language Language = capture::Language::C;
  /// To be compiled in turn until one works: as pasted, without what is not code, without the
  /// host's code, with the fences before it, and only the kernels. Each line keeps its number, and
  /// none includes a file by its path.
  std::vector<std::string> Readings;
};

/// Kernels come before plain C.
std::vector<SourceBlock> findSources(const ReportText &Text);

} // namespace culprit::intake
