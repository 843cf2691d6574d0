// An image of OpenCL C may name the options that it must be built with, in its first line:
//
//   // build options: -DTILE=16 -cl-mad-enable
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace culprit::launch {

/// The source's own lines keep their numbers.
std::string withBuildOptions(std::string_view Source, const std::vector<std::string> &Options);
/// Empty if it names none.
std::string_view buildOptionsOf(std::string_view Image);

} // namespace culprit::launch
