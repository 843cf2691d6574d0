#include "culprit/triage/Guess.h"

#include "culprit/infer/Infer.h"
#include "culprit/ir/Bind.h"
#include "culprit/ir/Module.h"
#include "culprit/launch/LaunchFile.h"
#include "culprit/support/Files.h"
#include "culprit/triage/Triage.h"

#include <fmt/format.h>

namespace culprit::triage {
namespace {

/// Never over another file. One that holds this very launch is reused.
std::string save(const launch::Launch &L, const fs::path &Wanted) {
  try {
    for (unsigned Number = 1;; ++Number) {
      fs::path Path = Number == 1
                          ? Wanted
                          : fs::path(Wanted).replace_extension(fmt::format(".{}.json", Number));
      if (!fs::exists(fs::symlink_status(Path)))
        launch::writeLaunch(L, Path);
      else if (!fs::is_regular_file(Path) ||
               readFile(Path) != launch::formatLaunch(L, Path.stem()).Text)
        continue;
      return fmt::format("it is saved as {} for you to edit{}", Path.string(),
                         Number == 1 ? "" : " and give with --launch");
    }
  } catch (const std::exception &Failure) {
    return std::string("it could not be saved: ") + Failure.what();
  }
}

/// The failure that the case shows under the first variant that has one.
std::optional<oracle::Observation> firstBug(oracle::Oracle &O, const ir::Case &C,
                                            const std::vector<oracle::Variant> &Variants) {
  for (oracle::Variant V : Variants) {
    V.Examine = false;
    V.KeepFiles.clear();
    if (oracle::Observation Seen = O.observe(C, V); isBug(Seen.Result))
      return Seen;
  }
  return std::nullopt;
}

/// The caller would launch the case again to confirm it.
void stopIfHung(const oracle::Observation &Seen, const ir::Case &C) {
  if (!hungSharedDevice(Seen))
    return;
  Diagnostic Why = Seen.Why;
  for (const std::string &Note : C.Notes)
    Why.add("note", Note);
  throw Error(Verdict::Hang, Why);
}

} // namespace

ir::Case guessLaunch(ir::Case C, const GuessOptions &Options, Progress &P) {
  bool OtherKernel = !Options.Kernel.empty() && Options.Kernel != C.Launch.Main.Kernel;
  bool HadOne = C.HasLaunch && !OtherKernel;
  if (HadOne && (!C.Launch.Inferred || Options.Variants.empty()))
    return C;
  std::unique_ptr<oracle::Oracle> O = oracle::makeOracle();
  if (auto Seen = HadOne ? firstBug(*O, C, Options.Variants) : std::nullopt) {
    stopIfHung(*Seen, C);
    return C;
  }

  P.status("inferring a launch");
  std::vector<launch::Launch> Guesses;
  try {
    Guesses = infer::inferLaunches(
        ir::findKernel(*ir::parse(C.Ir), OtherKernel ? Options.Kernel : C.Launch.Main.Kernel));
  } catch (const Error &Failure) {
    Diagnostic Why = Failure.diagnostic();
    Why.Message = "no launch could be inferred: " +
                  replaceAll(Why.Message, "set \"kernel\" in the launch file", "set --kernel");
    if (Options.Variants.empty() || OtherKernel)
      throw Error(Failure.verdict(), Why);
    C.Notes.push_back(Why.Message);
    return C;
  }

  ir::Case Tried = C;
  Tried.HasLaunch = true;
  for (size_t I = 0; I < Guesses.size() && !Options.Variants.empty(); ++I) {
    P.status(fmt::format("trying inferred launch {} of {}", I + 1, Guesses.size()));
    Tried.Launch = Guesses[I];
    if (std::optional<oracle::Observation> Seen = firstBug(*O, Tried, Options.Variants)) {
      Tried.Notes.push_back("the launch is inferred; " + save(Tried.Launch, Options.SaveAs));
      stopIfHung(*Seen, Tried);
      return Tried;
    }
  }
  if (!HadOne) {
    C.HasLaunch = true;
    C.Launch = Guesses[0];
    C.Notes.push_back("the launch is inferred; " + save(C.Launch, Options.SaveAs));
  }
  if (!Options.Variants.empty() && Guesses.size() > 1)
    C.Notes.push_back(
        fmt::format("none of {} inferred launches showed a bug; the kernel's real inputs still may",
                    Guesses.size()));
  return C;
}

void doubtGuess(Verdict &Result, Diagnostic &Why) {
  if (Result != Verdict::Invalid)
    return;
  Result = Verdict::Inconclusive;
  Why.Message = "on an inferred launch, " + Why.Message;
  Why.add("try", "edit the launch file to what the kernel expects, and remove its \"inferred\"");
}

} // namespace culprit::triage
