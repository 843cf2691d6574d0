#pragma once

#include <string>

namespace culprit::interp {

/// Throws an input error that lists the known ones, unless `Options::FloatModel` may hold the name.
void checkFloatModelName(const std::string &Name);

} // namespace culprit::interp
