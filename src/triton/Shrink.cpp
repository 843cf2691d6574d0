// Shrinks the Python kernel. Python lists and applies the edits; the reducer's schedule picks them.
//
// It removes statements, loops, operands and parameters, and shrinks the grid, constants and
// buffers.
#include "Investigation.h"
#include "culprit/backend/Failure.h"
#include "culprit/reduce/Schedule.h"

#include <fmt/format.h>

namespace culprit::triton {
namespace {

using Stop = reduce::Result::Stop;

struct EditKind {
  const char *Name; ///< In python/culprit/triton_reductions.py.
  bool Combines;    ///< Otherwise the edits are alternatives, and are tried one by one.
};
/// Smaller sizes make all later tests quicker. Then come those that take most away.
constexpr EditKind EditKinds[] = {
    {"dead-code", true},    {"sizes", false},    {"effects", true},       {"statements", true},
    {"blocks", false},      {"values", false},   {"inner-values", false}, {"keywords", true},
    {"temporaries", false}, {"constants", false}};

/// Element `I` is `I % Period`.
Bytes repeatingRamp(const launch::Buffer &B, uint64_t Period) {
  std::string Data(B.Data.size(), 0);
  for (uint64_t I = 0; I < B.count(); ++I)
    launch::storeElement(Data, B.Type, I,
                         isFloat(B.Type) ? launch::fromDouble(B.Type, double(I % Period))
                                         : I % Period);
  return Bytes(std::move(Data));
}

uint64_t fingerprint(const Case &C) {
  std::string Text = formatJson(C.Spec);
  for (const launch::Buffer &B : C.Buffers)
    Text += std::to_string(stableHash(B.Data.view()));
  return stableHash(Text);
}

class SourceReducer {
public:
  SourceReducer(Worker &Python, Case Start, const Tests &Keeps, const reduce::Options &Options,
                Reduction &Result, Progress &P)
      : Python(Python), Keeps(Keeps), Options(Options), Result(Result), P(P),
        Best(std::move(Start)) {
    Result.LinesBefore = Result.LinesAfter = linesOf(Best);
  }

  Case run() {
    for (uint64_t Before = UINT64_MAX; std::exchange(Before, Accepted) != Accepted && !stopped();)
      for (const EditKind &Kind : EditKinds)
        takeStep([&] { sweep(Kind); });
    takeStep([&] {
      for (size_t Buffer = 0; Buffer < Best.Buffers.size(); ++Buffer)
        simplify(Buffer);
    });
    Result.Elapsed = elapsed();
    return Best;
  }

private:
  Duration elapsed() const { return std::chrono::duration_cast<Duration>(Clock::now() - Start); }

  size_t linesOf(const Case &C) const {
    return Python.edit(C, "effects", 0, 0).Details.value("kernel_lines", 0);
  }

  bool stopped() {
    if (interrupted())
      Result.Stopped = Stop::Interrupted;
    else if ((Options.Time && elapsed() > *Options.Time) ||
             (Options.MaxOracleRuns && Result.Candidates >= *Options.MaxOracleRuns))
      Result.Stopped = Stop::Budget;
    return Result.Stopped != Stop::FixedPoint;
  }

  bool passes(const Case &C, bool Fully) {
    bool Passed = false;
    backend::attempt([&] { Passed = Fully ? Keeps.Fully(C) : Keeps.Quickly(C); });
    return Passed;
  }

  bool attempt(const Case &C) {
    uint64_t Key = fingerprint(C);
    if (stopped() || Key == fingerprint(Best) || Rejected.contains(Key))
      return false;
    P.status(fmt::format("reducing: {}, after {}", plural(Result.LinesAfter, "line"),
                         plural(Result.Candidates++, "candidate")));
    if (!passes(C, IsStrict)) {
      Rejected.insert(Key);
      return false;
    }
    Best = C;
    Result.LinesAfter = linesOf(Best);
    ++Accepted;
    return true;
  }

  /// Takes the step on quick tests, and again on full ones if what it ends with fails those.
  void takeStep(const std::function<void()> &Step) {
    Case Before = Best;
    uint64_t AcceptedBefore = Accepted;
    IsStrict = !Keeps.Quickly;
    Step();
    if (IsStrict || Accepted == AcceptedBefore || passes(Best, /*Fully=*/true))
      return;
    Best = std::move(Before);
    Result.LinesAfter = linesOf(Best);
    Accepted = AcceptedBefore;
    IsStrict = true;
    Step();
  }

  void sweep(const EditKind &Kind) {
    auto Count = [&] { return Python.edit(Best, Kind.Name, 0, 0).Count; };
    reduce::Sweep Plan =
        Kind.Combines ? reduce::Sweep(Count(), 1) : reduce::Sweep::oneByOne(Count());
    // Edits that were refused stay at the head of the next list.
    size_t Refused = 0;
    while (std::optional<reduce::Range> Next = stopped() ? std::nullopt : Plan.next()) {
      Edited E = Python.edit(Best, Kind.Name, Refused + Next->Begin, Refused + Next->End);
      bool Kept = E.Result && attempt(*E.Result);
      Plan.tell(Kept ? reduce::Answer::Reproduces : reduce::Answer::DoesNot);
      if (!Kept)
        continue;
      size_t Left = Count();
      Refused = std::min(Refused + Next->Begin, Left);
      Plan.resume(Left - Refused);
    }
  }

  void simplify(size_t Buffer) {
    auto Try = [&](Bytes Data) {
      Case Changed = Best;
      Changed.Buffers[Buffer].Data = std::move(Data);
      return Changed.Buffers[Buffer].Data == Best.Buffers[Buffer].Data || attempt(Changed);
    };
    auto Now = [&]() -> const launch::Buffer & { return Best.Buffers[Buffer]; };
    if (!Now().Pointers.empty())
      return;
    // PyTorch gives a view with no elements a null pointer, so each tensor keeps one.
    uint64_t Fewest = Best.furthestOffset(Now().Name) / sizeOf(Now().Type) + 1;
    while (Now().count() > Fewest &&
           Try(Now().Data.slice(0, std::max(Fewest, Now().count() / 2) * sizeOf(Now().Type))))
      ;
    for (uint64_t Period : {1, 7, 101})
      if (Try(repeatingRamp(Now(), Period)))
        break;
  }

  Worker &Python;
  const Tests &Keeps;
  const reduce::Options &Options;
  Reduction &Result;
  Progress &P;
  Case Best;
  std::set<uint64_t> Rejected;
  bool IsStrict = true;
  uint64_t Accepted = 0;
  Clock::time_point Start = Clock::now();
};

} // namespace

Case shrink(Worker &Python, Case Start, const Tests &Keeps, const reduce::Options &Options,
            Reduction &Result, Progress &P) {
  return SourceReducer(Python, std::move(Start), Keeps, Options, Result, P).run();
}

} // namespace culprit::triton
