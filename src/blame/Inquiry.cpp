#include "Inquiry.h"

#include <fmt/format.h>

#include <algorithm>

namespace culprit::blame {

Inquiry::Inquiry(oracle::Oracle &O, const ir::Case &C, const Variant &V, const Observation &Seen,
                 const Options &Opts, Progress &P)
    : Oracle(O), Case(C), Seen(Seen), Opts(Opts), Reporter(P),
      Route(oracle::forSearch(O.resolve(C, V), Seen)), LlvmMajor(O.llvmMajor(Route)),
      RunsBefore(O.runs()), DeviceHung(hungSharedDevice(Seen)),
      ComesAndGoes(Seen.FailedRuns < Seen.Runs) {
  Route.KeepFiles.clear();
}

Observation Inquiry::ask(bool Launches, const std::function<Observation()> &Question) {
  auto Refuse = [&](std::string Kind, std::string Why) {
    note("Some questions were left open: " + Why + ".");
    return notRun(Verdict::Inconclusive, {std::move(Kind), std::move(Why)});
  };
  if (interrupted())
    return Refuse("interrupted", "the search was interrupted");
  if (runs() >= Opts.MaxOracleRuns)
    return Refuse("budget", fmt::format("all {} oracle runs were spent", Opts.MaxOracleRuns));
  if (Launches && DeviceHung)
    return Refuse("device-hung", "a launch hung on the GPU, so nothing more was launched there");
  try {
    Observation Said = Question();
    DeviceHung |= hungSharedDevice(Said);
    return Said;
  } catch (const Error &Refusal) {
    return notRun(Verdict::Unsupported, Refusal.diagnostic());
  }
}

Observation Inquiry::observe(const ir::Case &C, const Variant &V) {
  return ask(V.Oracle != Interpreter, [&] { return Oracle.observe(C, V); });
}

Observation Inquiry::compile(const ir::Case &C, const Variant &V, Stage Last) {
  return ask(false, [&] { return Oracle.compile(C, V, Last); });
}

std::vector<Observation> Inquiry::observeAll(const std::vector<Variant> &Variants) {
  // A worker knows neither of a hang in another nor of the runs that the others spend.
  bool Serial = Seen.Used.SharedDevice || runs() + Variants.size() > Opts.MaxOracleRuns;
  return observeEach(
      Oracle, Variants.size(), Serial ? 1 : Opts.Jobs,
      [&](size_t Index) { return observe(Variants[Index]); }, WorkerRuns);
}

const llvm::Module &Inquiry::module() {
  if (!Parsed)
    Parsed.emplace(ir::parse(Case.Ir));
  return **Parsed;
}

Variant Inquiry::interpreted() const {
  Variant V;
  V.Oracle = Interpreter;
  V.Llvm = Route.Llvm;
  V.Passes = Route.Passes.value_or("");
  V.Plugins = Route.Plugins;
  V.OptFlags = Route.OptFlags;
  V.Rewrites = Route.Rewrites;
  V.Against = Route.Against;
  V.Cpu = Route.Cpu;
  V.Env = Route.Env;
  V.Tolerance = Route.Tolerance;
  V.Limits = Route.Limits;
  V.Seed = Route.Seed;
  if (failsToCompile())
    V.CompileTimeout = Route.CompileTimeout;
  return V;
}

Observation Inquiry::judge(const ir::Case &From, std::string Ir) {
  Variant V = interpreted();
  V.Passes = "";
  V.Plugins.clear();
  V.OptFlags.clear();
  V.Rewrites.clear();
  V.Against = std::move(Ir);
  return observe(From, V);
}

ir::Case Inquiry::caseWith(std::string Ir) const {
  ir::Case Other = Case;
  Other.Ir = std::move(Ir);
  return Other;
}

bool Inquiry::failsToCompile() const {
  if (Seen.Result == Verdict::Crash)
    return true;
  return Seen.Result == Verdict::Hang && Seen.LastStage != Stage::Run &&
         Seen.LastStage != Stage::Reference;
}

bool Inquiry::isUnchanged(const Observation &Other) const {
  auto Same = [](const interp::Difference &A, const interp::Difference &B) {
    return std::tie(A.Buffer, A.Index, A.GotInstead) == std::tie(B.Buffer, B.Index, B.GotInstead) &&
           (A.Got == B.Got || !A.GotInstead.empty());
  };
  return oracle::sameFailure(Seen, Other) &&
         (ComesAndGoes || std::ranges::equal(Seen.Differences, Other.Differences, Same));
}

void Inquiry::measureRate() {
  constexpr unsigned QuickRuns = 2, CarefulRuns = 16;
  if (failsToCompile() || Route.Oracle == Interpreter || Seen.Used.Emulated)
    return;
  Observation Rate = Seen;
  if (!ComesAndGoes) {
    Variant Once = Route;
    Once.Repeat = 1;
    Rate.Runs = Rate.FailedRuns = 1;
    bool Varies = false;
    while (Rate.Runs <= (Rate.FailedRuns == Rate.Runs ? QuickRuns : CarefulRuns)) {
      Observation Again = observe(Once);
      if (answerOf(Again) == Answer::CannotTell)
        break;
      ++Rate.Runs;
      Rate.FailedRuns += isBug(Again.Result);
      Varies |= !isUnchanged(Again);
    }
    ComesAndGoes = Varies;
    Route.Repeat = std::max(Route.Repeat, oracle::forSearch(Once, Rate).Repeat);
  }
  if (Rate.FailedRuns < Rate.Runs)
    note(fmt::format("The failure comes and goes: it showed in {} of {} runs. A result counts as "
                     "right only after {}.",
                     Rate.FailedRuns, Rate.Runs, plural(Route.Repeat, "run")));
}

void Inquiry::note(std::string Text) {
  if (std::ranges::find(Found.Notes, Text) == Found.Notes.end())
    Found.Notes.push_back(std::move(Text));
}

std::string summarize(const Observation &Seen) {
  std::string_view Message = Seen.Why.Message;
  if (Message.empty())
    return std::string(toString(Seen.Result));
  return fmt::format("{} ({})", toString(Seen.Result), Message.substr(0, Message.find('\n')));
}

} // namespace culprit::blame
