// The launches in a report's CUDA or HIP host code.
#pragma once

#include "ReportText.h"
#include "culprit/launch/Launch.h"

namespace culprit::intake {

/// Each kernel's name with the shape of its blocks, where constants give that.
std::vector<std::pair<std::string, launch::Dim3>> mentionedBlocks(const ReportText &Text);

} // namespace culprit::intake
