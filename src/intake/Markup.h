// What a report's markup does to the code in it. Every line stays where it was.
#pragma once

#include "ReportText.h"

namespace culprit::intake {

/// Without the tags and entities of code that was copied from a web page or from Bugzilla.
std::string withoutHtml(std::string Text);

/// Without what most of its lines start with, if that is a shell's prompt, a line's number or the
/// `+` of a patch.
std::string withoutMargin(const std::string &Code);

/// Whether the block is a diff within a function, and not one that only adds a test.
bool isDiffOfIr(const ReportText &Text, const Block &B);

enum class DiffSide : uint8_t { Old, New };
/// The text with one side of each such diff in its place.
std::string withDiffSide(const ReportText &Text, DiffSide Side);

} // namespace culprit::intake
