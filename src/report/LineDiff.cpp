#include "LineDiff.h"

#include "culprit/support/Text.h"

#include <algorithm>

namespace culprit::report {

static std::string withoutLongRuns(const std::vector<std::string> &Lines) {
  constexpr size_t Context = 8;
  std::string Out;
  bool Skipping = false;
  for (size_t I = 0; I < Lines.size(); ++I) {
    bool Near = std::any_of(&Lines[I - std::min(I, Context)],
                            &Lines[std::min(I + Context, Lines.size() - 1)] + 1,
                            [](const std::string &Text) { return Text[0] != ' '; });
    if (Near)
      Out += Lines[I] + "\n";
    else if (!Skipping)
      Out += " ...\n";
    Skipping = !Near;
  }
  return Out;
}

std::string lineDiff(std::string_view Before, std::string_view After) {
  if (Before == After)
    return "";
  std::vector<std::string> A = split(trim(Before), '\n'), B = split(trim(After), '\n');
  if (A.size() * B.size() > 16'000'000)
    return "";
  // The length of the longest common subsequence of the tails that start at each pair of lines.
  std::vector<std::vector<uint16_t>> Common(A.size() + 1, std::vector<uint16_t>(B.size() + 1));
  for (size_t I = A.size(); I--;)
    for (size_t J = B.size(); J--;)
      Common[I][J] =
          A[I] == B[J] ? Common[I + 1][J + 1] + 1 : std::max(Common[I + 1][J], Common[I][J + 1]);

  std::vector<std::string> Lines;
  for (size_t I = 0, J = 0; I < A.size() || J < B.size();) {
    if (I < A.size() && J < B.size() && A[I] == B[J]) {
      Lines.push_back(" " + A[I++]);
      ++J;
    } else if (J == B.size() || (I < A.size() && Common[I + 1][J] >= Common[I][J + 1])) {
      Lines.push_back("-" + A[I++]);
    } else {
      Lines.push_back("+" + B[J++]);
    }
  }
  return withoutLongRuns(Lines);
}

} // namespace culprit::report
