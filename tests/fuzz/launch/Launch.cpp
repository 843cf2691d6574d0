#include "Fuzz.h"
#include "culprit/launch/LaunchFile.h"
#include "culprit/launch/Wire.h"
#include "culprit/support/Files.h"

void culprit::test::fuzz(std::string_view Input) {
  static const TempDir Empty;
  launch::Launch L = launch::parseLaunch(Input, Empty / "k.json", {.MaxBytes = 4096});
  if (launch::LaunchFiles Written = launch::formatLaunch(L, "k"); Written.Arrays.empty())
    mustHold("what is written reads back the same", [&] {
      return encode(launch::parseLaunch(Written.Text, Empty / "k.json")) == encode(L);
    });
}
