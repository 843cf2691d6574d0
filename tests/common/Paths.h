#pragma once

#include <filesystem>

namespace culprit::test {

/// The checkout, which holds `corpus/` and `tests/`.
std::filesystem::path sourceDir();
/// The folder that holds `culprit` and `culprit-runner`.
std::filesystem::path buildDir();

} // namespace culprit::test
