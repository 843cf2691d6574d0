#include "culprit/interp/Reference.h"

#include "culprit/interp/Trace.h"
#include "culprit/support/Text.h"
#include "memory/UnwrittenShared.h"
#include "result/Samples.h"
#include "result/Tightness.h"
#include "run/Scheduler.h"

#include <fmt/format.h>

#include <cmath>

using namespace llvm;

namespace culprit::interp {

namespace {

using Kind = Element::Kind;

/// A guess may lead into a loop that no real run enters.
constexpr uint64_t GuessSlowdown = 8, GuessSteps = 1'000'000;
/// An interval that is wider than this, relative to its value, is written down as "any".
constexpr double MaxExpectedRtol = 1e-3;

/// A race, a missing wait, or something that we cannot evaluate, matters once it reaches an output.
std::optional<Stop> checkOutputs(const Run &R, OnRace Races) {
  for (const Contents &Buffer : R.Buffers) {
    for (auto [Number, Part] : enumerate(Buffer.Parts)) {
      for (size_t I = 0; Part && I < Part->Outcomes.size(); ++I) {
        const Outcome &O = Part->Outcomes[I];
        bool Unwritten = O.Source == Cause::Uninitialized && O.Allowed.How == Kind::Free &&
                         R.M->C[O.From].Reason == std::data(UnwrittenShared);
        if (O.How == State::Exact || (O.Source < Cause::Race && !Unwritten))
          continue;
        if (O.Source == Cause::Race && Races == OnRace::Continue)
          continue;
        const Context &C = R.M->C;
        std::string Place = fmt::format("{}[{}]", Buffer.Name, Number * Buffer.perPart() + I);
        if (Unwritten)
          return unwrittenSharedMemory(C, O.From, Place);
        if (O.Source == Cause::Race)
          return Stop{Verdict::Invalid,
                      {"data-race", "undefined behaviour: a data race decides " + Place,
                       C.explain(O.From)}};
        if (O.Source == Cause::Unawaited)
          return Stop{
              Verdict::Invalid,
              {"missing-wait",
               "undefined behaviour: " + Place + " depends on a copy that was not waited for",
               C.explain(O.From)}};
        Diagnostic Reason{"unsupported-operation", C[O.From].Reason};
        if (C[O.From].At)
          Reason.add("at", describeAt(*C[O.From].At));
        return Stop{Verdict::Unsupported, Reason.add("note", Place + " depends on it")};
      }
    }
  }
  return std::nullopt;
}

/// Why the run does not give a reference, if it does not.
std::optional<Stop> objection(const Run &R, bool IsFirst) {
  const Facts &Seen = R.seen();
  if (Seen.Unknowable && R.M->UncheckedGroups)
    return Stop{
        Verdict::Inconclusive,
        needsWholeGrid(
            "what the groups that were not run do decides a branch or an address in the others")};
  std::optional<Stop> Stopped = R.Stopped ? R.Stopped : checkOutputs(R, R.M->Settings.Races);
  // An interval may hold values that no device gives.
  if (Stopped && Stopped->Result == Verdict::Invalid &&
      (Seen.Unknowable || (!IsFirst && Seen.Rounded))) {
    Stopped->Result = Verdict::Inconclusive;
    Stopped->Reason.add(
        "note", Seen.Unknowable
                    ? "this depends on what the device decides, such as which lanes run together"
                    : "this depends on how floats are rounded");
  }
  return Stopped;
}

void noteFreeCauses(Reference &R, const Run &First) {
  R.FreeCause = commonestFreeCause(First.M->C, First.Buffers);
  for (const Contents &Buffer : First.Buffers)
    R.Summaries.push_back(
        {.FreeCause = R.FreeCause.empty() ? R.FreeCause : commonestFreeCause(First.M->C, Buffer)});
}

void fill(Reference &R, std::vector<Contents> Buffers) {
  const std::vector<Diagnostic::Detail> Varying{
      {"why", "they change with the order of threads, or with an address"}};
  R.Summaries.resize(Buffers.size());
  for (auto [Buffer, Summary] : zip(Buffers, R.Summaries)) {
    std::vector<Diagnostic::Detail> Cause = std::move(Summary.FreeCause);
    Summary = summarize(Buffer);
    if (Summary.Counts.Free)
      Summary.FreeCause = Cause.empty() ? Varying : Cause;
    R.Counts.Exact += Summary.Counts.Exact;
    R.Counts.Bounded += Summary.Counts.Bounded;
    R.Counts.Free += Summary.Counts.Free;
    for (const auto &Part : Buffer.Parts)
      if (Part)
        Part->Stores = {};
    R.Buffers.emplace_back(std::make_shared<const Contents>(std::move(Buffer)));
  }
  if (R.Counts.Free && R.FreeCause.empty())
    R.FreeCause = Varying;
}

/// Makes room for the result of exact products, which is what a CPU would give.
void allowWideProducts(std::vector<Contents> &Buffers, const Module &M,
                       const launch::BoundLaunch &L, Options O) {
  O.AuditsPromises = false;
  if (Run Wide = execute(M, L, O, {.Choose = {O.Seed}, .WideProducts = true}); !Wide.Stopped)
    widenToHold(Buffers, Wide.Buffers);
}

Reference begin(const Run &First) {
  const Machine &M = *First.M;
  Reference R{.Printed = M.Printed,
              .PrintsVary = M.PrintsVary,
              .Steps = M.Steps,
              .NeededProgress = First.seen().NeededProgress,
              .WritesRaced = First.seen().WritesRaced,
              .PromisesUnchecked = M.PromisesUnchecked,
              .ToleratedBreach = M.ToleratedBreach,
              .UncheckedGroups = M.UncheckedGroups};
  R.ModelUnchecked = First.seen().ModelUnchecked;
  R.Notes.assign(M.Notes.begin(), M.Notes.end());
  if (M.UncheckedGroups) {
    R.CheckedGroups = M.Threads.groupsFrom(M.Race.Now.DispatchStart);
    R.Notes.push_back(
        fmt::format("the reference is a sample of {} of {}, and says nothing of the others",
                    fmt::group_digits(R.CheckedGroups.size()),
                    plural(launch::volume(M.Dispatch->Grid), "group")));
  }
  return R;
}

Reference end(Reference R, Stop Stopped) {
  R.Result = Stopped.Result;
  R.Reason = std::move(Stopped.Reason);
  return R;
}

} // namespace

Diagnostic needsWholeGrid(std::string Message, std::string Kind) {
  return Diagnostic{std::move(Kind), std::move(Message)}.add(
      "try", "a --max-threads that lets the whole grid be interpreted");
}

Reference interpret(const Module &M, const launch::BoundLaunch &L, const Options &O) {
  // A lower limit is a caller's way to bound the time, and must not leave groups unchecked.
  Run First = execute(M, L, O, {.Choose = {O.Seed}, .MaySample = O.Limit.Steps >= Limits().Steps});
  if (uint64_t Affordable = First.M->AffordableGroups) {
    First = {};
    launch::BoundLaunch Fewer = L;
    const launch::Dim3 &Grid = L.Dispatches.back().Grid;
    for (uint64_t Index : sampleGroups(launch::volume(Grid), Affordable, O.Seed))
      Fewer.CheckGroups.push_back(launch::positionIn(Grid, Index));
    return interpret(M, Fewer, O);
  }
  Reference R = begin(First);
  if (std::optional<Stop> Stopped = objection(First, true))
    return end(std::move(R), std::move(*Stopped));
  if (R.PromisesUnchecked && O.AuditsPromises)
    R.Notes.emplace_back("a limit was reached before all of the kernel's promises were checked");
  Facts Seen = First.seen();
  noteFreeCauses(R, First);
  if (O.Races == OnRace::Continue)
    if (std::optional<Stop> Race = checkOutputs(First, OnRace::Stop))
      R.Notes.push_back(Race->Reason.Message + "; what races decide is not compared");
  auto Finish = [&](std::vector<Contents> Buffers) {
    if (Seen.Truncated)
      allowWideProducts(Buffers, M, L, O);
    fill(R, std::move(Buffers));
    return std::move(R);
  };
  First.M.reset();
  if (!Seen.Decided && !Seen.Exposed && !Seen.Scheduled)
    return Finish(std::move(First.Buffers));

  R.MultiSeed = true;
  Samples All(std::move(First.Buffers));
  First = {};
  auto Add = [&](const Run &Next) {
    All.add(Next.Buffers);
    Seen |= Next.seen();
    R.PrintsVary |= Next.M->PrintsVary || !std::ranges::is_permutation(R.Printed, Next.M->Printed);
  };
  unsigned Rounds = extraRounds(R.Steps);
  for (unsigned Round = 1; Round <= Rounds; ++Round) {
    Run Next = execute(M, L, O, {{O.Seed, Round, Round}});
    if (std::optional<Stop> Stopped = objection(Next, false)) {
      Stopped->Reason.add("note",
                          "this happens only for some of the choices that the kernel leaves open");
      return end(std::move(R), std::move(*Stopped));
    }
    Add(Next);
    R.PromisesUnchecked |= Next.M->PromisesUnchecked;
    if (R.ToleratedBreach.empty())
      R.ToleratedBreach = Next.M->ToleratedBreach;
    // Most kernels that take an address as a number only turn it back.
    if (Round == 2 && !Seen.Decided && !Seen.Scheduled && !All.differ())
      break;
  }
  if (Seen.Decided && Seen.Ambiguous) {
    Options Brief = O;
    Brief.Limit.Steps = std::min(O.Limit.Steps, R.Steps * GuessSlowdown + GuessSteps);
    for (unsigned Round = 0; Round < Rounds; ++Round) {
      auto Guess = Round ? Choices::Guess::Random : Choices::Guess::Opposite;
      if (Run Next = execute(M, L, Brief, {{O.Seed, Round, 0, Guess}}); !Next.Stopped)
        Add(Next);
    }
  }
  R.NeededProgress = Seen.NeededProgress;
  R.WritesRaced = Seen.WritesRaced;
  return Finish(std::move(All).finish(Seen.Scheduled || Seen.Unknowable || Seen.Exposed));
}

Reference trace(const Module &M, const launch::BoundLaunch &L, Observer &Watcher,
                const Options &O) {
  Run Only = execute(M, L, O, {.Choose = {O.Seed}, .Watcher = &Watcher});
  Reference R = begin(Only);
  if (Only.Stopped)
    return end(std::move(R), std::move(*Only.Stopped));
  R.MultiSeed = Only.seen().Decided || Only.seen().Exposed || Only.seen().Scheduled;
  fill(R, std::move(Only.Buffers));
  return R;
}

std::vector<launch::Expectation> toExpectations(const Reference &R) {
  std::vector<launch::Expectation> All;
  for (const BufferState &Buffer : R.Buffers) {
    launch::ElementType Type = Buffer.type();
    launch::Expectation &E = All.emplace_back(Buffer.name());
    E.Type = Type;
    const Contents &From = Buffer.data();
    if (!From.UnwrittenIsOpen &&
        none_of(From.Parts, [](const auto &Part) { return Part != nullptr; })) {
      E.Data = From.Initial;
      continue;
    }
    std::string Data(Buffer.count() * launch::sizeOf(Type), 0);
    for (uint64_t I = 0; I < Buffer.count(); ++I) {
      Element At = Buffer.at(I);
      launch::storeElement(Data, Type, I, At.Bits);
      bool Fixed = At.Mask == lowBits(launch::sizeOf(Type) * 8);
      if (At.How == Kind::Bounded) {
        double Number = launch::toDouble(Type, At.Bits);
        double Rtol = std::max(At.High - Number, Number - At.Low) / std::abs(Number);
        Fixed = Rtol <= MaxExpectedRtol;
        if (Fixed)
          E.Rtol = std::max(E.Rtol, std::nextafter(Rtol, 1.0));
      }
      if (!Fixed) {
        E.Any.resize(Buffer.count());
        E.Any[I] = true;
      }
    }
    E.Data = Bytes(std::move(Data));
  }
  return All;
}

} // namespace culprit::interp
