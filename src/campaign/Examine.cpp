// Putting a failure down to a cause.
//
// A reduction takes hundreds of runs, so a failure is first screened against the findings that keep
// coming back: what each of them needs is taken out of the kernel, one after the other, until it
// matches. If it never does, it is what is left that gets reduced, so that the reducer cannot slip
// to the noisy bug. Taking an operation out changes values, and may hide another bug by chance;
// that is why a finding that is rare screens nothing.
#include "Jobs.h"
#include "Shape.h"

#include "culprit/triage/Triage.h"

#include <fmt/format.h>

#include <algorithm>

namespace culprit::campaign {
namespace {

using oracle::Observation;
using oracle::Stage;
using oracle::Variant;

/// So many hits of a finding are reduced in full before it screens others.
constexpr uint64_t HitsToBeNoisy = 2;

/// A driver that dies without a word is told apart as a wrong result is, by cures and shape.
bool namesItsCause(const Observation &Obs) {
  return failedToCompile(Obs) && Obs.Signature != backend::SilentDriverCrash;
}

/// Broad rewrites, which move everything about, cure unrelated bugs.
Names narrowCures(const blame::Result &Blame) {
  Names Cures;
  for (const blame::Trial &T : Blame.Trials)
    if (T.Result == blame::Trial::Effect::Cures && T.Rewrites.size() == 1 &&
        !Blame.AnyChangeCures && !rewrite::findRewrite(T.Rewrites.front()).Hazards.empty())
      Cures.insert(T.Rewrites.front());
  return Cures;
}

const blame::Result &bestBlame(const report::Record &R) {
  static const blame::Result None;
  if (R.ReducedBlame && (R.ReducedBlame->Stage || !R.Blame))
    return *R.ReducedBlame;
  return R.Blame ? *R.Blame : None;
}

const ir::Case &smallest(const report::Record &R) {
  return R.Reduction ? R.Reduction->Reduced : R.Case;
}

Detail detailFor(const blame::Result &Blame) {
  return Blame.Stage == Stage::Passes ? Detail::Untyped : Detail::Typed;
}

Cause causeOf(const report::Record &R) {
  const blame::Result &Blame = bestBlame(R);
  Cause C = apparentCause(R.main().Obs);
  C.Pass = replaceAll(Blame.Pass.value_or(""), " ", "_");
  if (namesItsCause(R.main().Obs))
    return C;
  C.Message.clear();
  if (Blame.Stage)
    C.Stage = toString(*Blame.Stage);
  if (Blame.Stage && Blame.Stage < Stage::Codegen)
    C.Oracle.clear();
  C.Cures = narrowCures(Blame);
  std::optional<Names> Change;
  if (Blame.Stage == Stage::Passes)
    Change = shapeOfChange(Blame.IrBefore, Blame.IrAfter);
  C.Shape = Change ? *Change : shapeOf(smallest(R).Ir, detailFor(Blame));
  return C;
}

std::string summaryOf(const Cause &C, const blame::Result &Blame) {
  std::string Who = C.Pass.empty() ? fmt::format("the {} stage", C.Stage) : C.Pass;
  if (!C.Message.empty())
    return fmt::format("{} {}: {}", Who, C.Result == Verdict::Hang ? "hangs" : "crashes",
                       C.Message);
  if (C.Stage == toString(Stage::Run))
    Who = fmt::format("the {} route", C.Oracle);
  else if (Blame.AssemblerMayBeWrong)
    Who = "the code generator or the assembler";
  std::string Text =
      fmt::format("{} {} {}", Who, C.Result == Verdict::Crash ? "crashes on" : "miscompiles",
                  join({C.Shape.begin(), C.Shape.end()}, ", "));
  if (!C.Cures.empty())
    Text += "; cured by " + join({C.Cures.begin(), C.Cures.end()}, " or ");
  return Text;
}

class Examiner {
public:
  Examiner(oracle::Oracle &O, const Options &Opts, const ExamineJob &Job)
      : O(O), Job(Job), Route(*std::ranges::find(Opts.Variants, Job.Subject.Variant, labelOf)),
        Kernels(kernelsFor(O, Opts, Route)),
        Original(generate::generate(Job.Subject.Seeds, Kernels)), Left(Original) {}

  Examination run() {
    // The campaign keeps this, should the examination die.
    if (Job.MayReduce)
      saveInput();
    Obs = confirm(O, Original, Route);
    if (!isBug(Obs.Result))
      return DidNotRepeat{};
    if (std::optional<Cause> Old = screen())
      return Explained{*Old};
    return Job.MayReduce ? reduce() : Unexplained{};
  }

private:
  void saveInput() const { saveCase(Left, fs::path(Job.Scratch) / "original"); }

  std::optional<Cause> screen() {
    if (namesItsCause(Obs)) {
      Cause Apparent = apparentCause(Obs);
      for (const Finding &F : Job.Findings)
        if (sameCause(F.Reason, Apparent))
          return F.Reason;
      return std::nullopt;
    }
    std::vector<const Finding *> Noisy;
    for (const Finding &F : Job.Findings)
      if (F.Reason.Message.empty() && F.Count >= HitsToBeNoisy &&
          (F.Reason.Result == Verdict::Crash) == failedToCompile(Obs) &&
          F.Variants.contains(Job.Subject.Variant))
        Noisy.push_back(&F);
    std::ranges::sort(Noisy, std::greater(), &Finding::Count);
    for (const Finding *F : Noisy)
      if (isCuredLike(*F) || needsTriggersOf(*F))
        return F->Reason;
    return std::nullopt;
  }

  /// The passes are told apart in a few runs; the stages after them would take a whole blame.
  bool mayHave(const Cause &C) {
    if (C.Stage != toString(Stage::Passes) || C.Pass.empty())
      return true;
    return blame::hasCause(O, Left, Route, Obs, {.Stage = Stage::Passes, .Pass = C.Pass});
  }

  bool isCuredLike(const Finding &F) {
    if (F.Reason.Cures.empty() || (!isAboutControl(F.Reason) && !F.Triggers.empty()))
      return false;
    Variant Cured = oracle::forSearch(Route, Obs);
    auto &Rewrites =
        F.Reason.Stage == toString(Stage::Passes) ? Cured.Rewrites : Cured.LateRewrites;
    Rewrites.push_back({*F.Reason.Cures.begin()});
    return O.observe(Left, Cured).Result == Verdict::Match && mayHave(F.Reason);
  }

  /// If the kernel fails without them too, it goes on without them.
  bool needsTriggersOf(const Finding &F) {
    std::optional<ir::Case> Less = without(Left, F.Triggers, Kernels.Llvm);
    if (!Less)
      return false;
    Observation Now = O.observe(*Less, oracle::forSearch(Route, Obs));
    if (Now.Result == Verdict::Match)
      return mayHave(F.Reason);
    if (isBug(Now.Result) && !namesItsCause(Now) && failedToCompile(Now) == failedToCompile(Obs)) {
      Left = std::move(*Less);
      Obs = std::move(Now);
    }
    return false;
  }

  Examination reduce() {
    Progress Silent;
    triage::Options How{.Reduce = {.Directory = Job.Scratch,
                                   .Time = Job.Time,
                                   .AllowIrreducible = !Route.Budget.SparesGpu},
                        .DetailsOfInput = false};
    bool Whole = Left.Ir == Original.Ir;
    if (!Whole)
      saveInput();
    report::Record R = triage::triage(O, Left, Route, How, Silent);
    if (!isBug(R.verdict()))
      return DidNotRepeat{};
    Finding New = findingOf(R);
    if (Whole && Job.Subject.Seeds.size() == 1)
      New.Command = fmt::format("{} --seed {}", generatorCommand(Kernels), Job.Subject.Seeds[0]);
    if (!namesItsCause(Obs))
      New.Triggers = triggersOf(R, New.Reason);
    return New;
  }

  /// Earlier passes may have made the operation that a pass breaks out of others, so the reduced
  /// kernel must have it.
  Names triggersOf(const report::Record &R, const Cause &Reason) const {
    for (const Names &Shape : {Reason.Shape, shapeOf(smallest(R).Ir, detailFor(bestBlame(R)))})
      if (std::optional<std::string> Trigger = triggerOf(Shape);
          Trigger && without(smallest(R), {*Trigger}, Kernels.Llvm))
        return {*Trigger};
    return {};
  }

  oracle::Oracle &O;
  const ExamineJob &Job;
  Variant Route;
  generate::Options Kernels;
  ir::Case Original;
  ir::Case Left;   ///< What screening has left of it.
  Observation Obs; ///< Of that.
};

} // namespace

Finding findingOf(const report::Record &R) {
  Finding New{.Reason = causeOf(R)};
  New.Summary = summaryOf(New.Reason, bestBlame(R));
  New.Instructions = R.Reduction ? R.Reduction->InstructionsAfter : 0;
  return New;
}

Examination examine(oracle::Oracle &O, const Options &Opts, const ExamineJob &Job) {
  return Examiner(O, Opts, Job).run();
}

} // namespace culprit::campaign
