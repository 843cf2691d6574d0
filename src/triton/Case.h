// A Triton kernel with its launch, at the level of its source.
#pragma once

#include "culprit/ir/Case.h"
#include "culprit/support/Json.h"

#include <nlohmann/json.hpp>

namespace culprit::triton {

struct Case {
  /// triton.json, with the text of kernel.py as "source" and each tensor as a buffer and an offset.
  Json Spec;
  std::vector<launch::Buffer> Buffers;

  std::string gpu() const { return Spec.at("gpu"); }
  launch::Dim3 grid() const { return Spec.at("grid"); }
  /// Leaves out the buffers that no argument leads to.
  void dropUnusedBuffers();
  /// In bytes, of the last tensor that starts in this buffer.
  uint64_t furthestOffset(const std::string &Buffer) const;
  /// The line of the source that a text such as "program.py:11:5" names, if it names one.
  std::string lineAt(const std::string &Text) const;
};

struct SavedCase {
  Case Source;
  ir::Case Compiled; ///< By the program's own Triton.
};

/// Throws an input error, or an unsupported one if the source could not be captured.
SavedCase loadCase(const std::filesystem::path &Folder);
void saveCase(const SavedCase &C, const std::filesystem::path &Folder);

} // namespace culprit::triton
