// The schedule of a campaign.
//
// A failure is first screened against the findings so far, which takes a few runs. What that does
// not explain waits for a reduction. Reductions get a third of the time, the least explored symptom
// first, and all of it near the end. The index changes only when a job is complete, so a campaign
// that is killed repeats the jobs that it had in hand and loses nothing.
#include "HangGuard.h"
#include "RouteSchedule.h"
#include "TritonJobs.h"
#include "Workers.h"

#include "culprit/backend/Session.h"

#include <fmt/format.h>

#include <algorithm>

namespace culprit::campaign {
namespace {

using namespace std::chrono_literals;
using Stop = Result::Stop;

/// With the other caps, this keeps the index, and so memory and disk use, from growing.
constexpr size_t MaxWaitingPerSymptom = 200;
/// In its place, when examining is left to a later run.
constexpr size_t MaxSavedPerSymptom = 10'000;
/// Kernels after which a campaign in which none could run gives up.
constexpr uint64_t Patience = 32;
constexpr Duration Tick = 200ms, CheckpointInterval = 2s, PublishInterval = 30s;
/// When examinations have held every worker for so long, one more tests beside them.
constexpr Duration SlowExamination = 2s;

bool sameRun(const Failure &A, const Failure &B) {
  return A.Seeds == B.Seeds && A.Variant == B.Variant;
}

/// The failure was real, whatever killed its examination. Only a reduction saves the kernel.
Examination afterDeath(const ExamineJob &Examine) {
  if (!Examine.MayReduce)
    return Unexplained{};
  Finding Kept{.Reason = *parseSignature(Examine.Subject.Symptom),
               .Summary =
                   "culprit itself died while it examined this failure, so nobody is blamed"};
  Kept.Reason.Message += " (not examined)";
  return Kept;
}

std::vector<std::string> oraclesOf(const Options &Opts) {
  std::vector<std::string> Oracles(Opts.Variants.size());
  std::ranges::transform(Opts.Variants, Oracles.begin(), &oracle::Variant::Oracle);
  return Oracles;
}

class Campaign {
public:
  Campaign(const Options &Opts, Progress &P)
      : Opts(Opts), P(P), Dir(Opts.Directory), State(openIndex(Opts)), Seeds(State.Shares.front()),
        Alarm(Dir.scratch("device") / "hung"), KernelsBefore(State.Kernels),
        SecondsBefore(State.Seconds) {
    for (const oracle::Variant &V : Opts.Variants)
      Labels.push_back(labelOf(V));
  }

  Result run() {
    if (State.Kernels > 0)
      P.note(fmt::format("going on after {}", plural(State.Kernels, "kernel")));
    markKnown(State, Opts.Known);
    Stop Stopped = Stop::Finished;
    try {
      do {
        Stopped = work();
        if (std::optional<Failure> Hung = HangGuard::raised(Alarm)) {
          recordHang(*Hung);
          Stopped = Stop::DeviceHang;
        }
      } while (Stopped == Stop::DeviceHang && Opts.ContinueAfterHang);
    } catch (const Error &) {
      if (State.Kernels > KernelsBefore)
        Dir.checkpoint(State);
      throw;
    }
    publish();
    return {State, Stopped, State.Kernels - KernelsBefore,
            std::chrono::duration_cast<Duration>(Clock::now() - Started)};
  }

private:
  double elapsed() const { return std::chrono::duration<double>(Clock::now() - Started).count(); }
  std::optional<double> secondsLeft() const {
    if (!Opts.Time)
      return std::nullopt;
    return std::chrono::duration<double>(*Opts.Time).count() - elapsed();
  }

  Stop work() {
    Repeats = Seeds.Unfinished;
    Schedule.emplace(oraclesOf(Opts));
    Workers Pool(Opts, Alarm);
    for (;;) {
      if (interrupted())
        return Stop::Interrupted;
      if (secondsLeft().value_or(1) <= 0)
        return Stop::OutOfTime;
      if (State.Kernels >= Patience && !anyJudged(State.Verdicts))
        return Stop::NothingRuns;
      while (Pool.busy() < Opts.Jobs && (startExamination(Pool) || startTest(Pool))) {
      }
      if (Pool.busy() == 0)
        return Stop::Finished;
      if (Pool.busy() == Opts.Jobs && Pool.onlyExaminesSince(SlowExamination) && !windingDown())
        startTest(Pool);
      std::optional<Completion> Done = Pool.next(Tick);
      // Since the alarm, the oracle has refused to run anything.
      if (HangGuard::raised(Alarm))
        return Stop::DeviceHang;
      // A batch system signals the workers too, which may have cut this job short.
      if (Done && !interrupted())
        take(*Done);
      saveIfDue();
      showStatus();
    }
  }

  bool inRange(uint64_t Number) const {
    return !Opts.Count || Seeds.seed(Number) - Seeds.FirstSeed < *Opts.Count;
  }
  bool seedsRemain() const { return !Repeats.empty() || inRange(Seeds.Next); }

  /// A module that fails is compiled again kernel by kernel, so at most one in four should. Wrong
  /// values count less, since they mostly tell which kernel it was.
  uint64_t batchSize(std::optional<uint64_t> Route) const {
    auto Own = Route ? State.Variants.find(Labels[*Route]) : State.Variants.end();
    if (Route && Own == State.Variants.end())
      return 1;
    uint64_t Kernels = 0, Others = 0;
    for (auto [Result, Count] : Route ? Own->second : State.Verdicts) {
      Kernels += Count;
      // An inconclusive kernel is mostly one that was kept from a GPU, and so out of the module.
      if (Result != Verdict::Match && Result != Verdict::Inconclusive)
        Others += Result == Verdict::Mismatch ? Count / 4 : Count;
    }
    return std::clamp<uint64_t>((Kernels + 16) / (4 * (Others + 1)), 1, Opts.Batch);
  }

  bool startTest(Workers &Pool) {
    if (!seedsRemain())
      return false;
    TestJob Test;
    if (Opts.Spread)
      Test.Route = Schedule->startJob();
    for (uint64_t Size = batchSize(Test.Route); Test.Seeds.size() < Size && seedsRemain();) {
      uint64_t Seed =
          Repeats.empty() ? Seeds.seed(Seeds.Next++) : Repeats.extract(Repeats.begin()).value();
      Seeds.Unfinished.insert(Seed);
      Test.Seeds.push_back(Seed);
    }
    Pool.start(std::move(Test));
    return true;
  }

  /// Whether only examining the failures in hand is still worth while.
  bool windingDown() const {
    if (!seedsRemain())
      return true;
    if (!Opts.Time)
      return false;
    double Each = Reductions ? ReductionSeconds / Reductions : 5;
    double Needed = Each * (1 + static_cast<double>(State.Waiting.size()) / Opts.Jobs);
    return *secondsLeft() < std::min(Needed, (*secondsLeft() + elapsed()) / 5);
  }

  bool startExamination(Workers &Pool) {
    if (!Opts.Examine)
      return false;
    std::vector<const ExamineJob *> InHand = Pool.examining();
    bool Free = windingDown();
    bool HasTime = 2 * ExaminationSeconds <= TestSeconds;
    if (!Free && InHand.size() >= std::max(1U, Opts.Jobs / 3))
      return false;

    // Screening first, then the symptom with the fewest reductions on its route, so that one
    // route's noisy bug does not take them all. A new symptom never waits.
    auto Rank = [&](const Failure &F) {
      auto Tried = Attempts.find(F.Symptom);
      if (Tried == Attempts.end())
        return std::pair(0, size_t(0));
      return std::pair(F.Screened ? 2 : 1, Tried->second.count(F.Variant));
    };
    auto MustWait = [&](const Failure &F) {
      // The reduction that is under way may explain it, and that of a crash is sure to.
      bool Sure = F.Result == Verdict::Crash || !findingWith(F.Symptom);
      return std::ranges::any_of(InHand, [&](const ExamineJob *Other) {
        return sameRun(Other->Subject, F) || (Sure && Other->Subject.Symptom == F.Symptom);
      });
    };
    const Failure *Best = nullptr;
    for (const Failure &F : State.Waiting)
      if ((!Best || Rank(F) < Rank(*Best)) && !MustWait(F) && routeOf(F))
        Best = &F;
    if (!Best || (!Free && !HasTime && Rank(*Best).first == 2))
      return false;

    ExamineJob Examine{*Best, State.Findings, Rank(*Best).first != 1};
    if (Examine.MayReduce) {
      Attempts[Best->Symptom].insert(Best->Variant);
      Examine.Scratch = Dir.scratch(std::to_string(Examinations++));
      // Blame and the reports come after the reduction.
      Examine.Time = std::min(
          Opts.TriageTime,
          Duration(static_cast<int64_t>(std::max(secondsLeft().value_or(1e9), 2.0) * 500)));
    }
    Pool.start(std::move(Examine));
    return true;
  }

  /// Nothing if a spread campaign goes on where the failure's route does not work.
  std::optional<size_t> routeOf(const Failure &F) const {
    auto Found = std::ranges::find(Labels, F.Variant);
    return Found == Labels.end() ? std::nullopt : std::optional<size_t>(Found - Labels.begin());
  }

  Finding *findingWith(const std::string &Symptom) {
    auto Found = std::ranges::find_if(
        State.Findings, [&](const Finding &F) { return F.Symptoms.contains(Symptom); });
    return Found == State.Findings.end() ? nullptr : &*Found;
  }

  Finding *findingLike(const Cause &C) {
    auto Found = std::ranges::find_if(State.Findings,
                                      [&](const Finding &F) { return sameCause(F.Reason, C); });
    return Found == State.Findings.end() ? nullptr : &*Found;
  }

  void take(const Completion &Done) {
    const auto *Death = std::get_if<std::string>(&Done.Answer);
    if (const auto *Test = std::get_if<TestJob>(&Done.Asked)) {
      TestSeconds += Done.Seconds;
      if (Death)
        P.warn(fmt::format("a worker {} on seed {} or one after it; that is a bug in culprit",
                           *Death, Test->Seeds.front()));
      Index Tally = Death ? unjudged(Test->Seeds.size(), "inconclusive: worker-died", Test->Route)
                          : std::get<Index>(Done.Answer);
      if (Test->Route)
        Schedule->endJob(*Test->Route, Done.Seconds, anyJudged(Tally.Verdicts));
      takeTest(Test->Seeds, Tally);
      return;
    }
    const auto &Examine = std::get<ExamineJob>(Done.Asked);
    ExaminationSeconds += Done.Seconds;
    if (Death)
      P.warn(fmt::format("a worker {} while examining seed {}; that is a bug in culprit", *Death,
                         Examine.Subject.Seeds.front()));
    takeExamination(Examine, Death ? afterDeath(Examine) : std::get<Examination>(Done.Answer),
                    Done.Seconds);
  }

  Index unjudged(uint64_t Kernels, const std::string &Reason, std::optional<size_t> Route) const {
    Index Tally;
    Tally.Kernels = Tally.Verdicts[Verdict::Inconclusive] = Tally.Skipped[Reason] = Kernels;
    for (const std::string &Label : Opts.Spread ? std::vector{Labels[*Route]} : Labels)
      Tally.Variants[Label] = Tally.Verdicts;
    return Tally;
  }

  void takeTest(const std::vector<uint64_t> &Tested, const Index &Tally) {
    for (uint64_t Seed : Tested)
      Seeds.Unfinished.erase(Seed);
    addCounts(State, Tally);
    for (const Failure &F : Tally.Waiting) {
      size_t Alike = std::ranges::count(State.Waiting, F.Symptom, &Failure::Symptom);
      if (Finding *Crash = findingLike(*parseSignature(F.Symptom)))
        record(*Crash, F);
      else if (Alike < (Opts.Examine ? MaxWaitingPerSymptom : MaxSavedPerSymptom))
        State.Waiting.push_back(F);
      else
        ++State.Unexamined[F.Symptom];
      // One that comes and goes might not show again if its seed were repeated.
      Urgent |= Alike == 0 && !findingWith(F.Symptom);
    }
  }

  void takeExamination(const ExamineJob &Examine, const Examination &Outcome, double Seconds) {
    auto Subject = std::ranges::find_if(
        State.Waiting, [&](const Failure &F) { return sameRun(F, Examine.Subject); });
    const auto *Explanation = std::get_if<Explained>(&Outcome);
    Finding *Old = Explanation ? findingLike(Explanation->By) : nullptr;
    const auto *New = std::get_if<Finding>(&Outcome);
    if (!New && !Examine.Scratch.empty())
      Folder::discard(Examine.Scratch);
    if (!Old && !New && !std::holds_alternative<DidNotRepeat>(Outcome)) {
      Subject->Screened = true;
      return;
    }
    State.Waiting.erase(Subject);
    if (Old) {
      record(*Old, Examine.Subject);
    } else if (New) {
      ++Reductions;
      ReductionSeconds += Seconds;
      add(*New, Examine.Subject, Examine.Scratch);
    } else {
      ++State.Unexamined[Examine.Subject.Symptom];
    }
  }

  void add(Finding New, const Failure &Hit, const fs::path &Files) {
    record(New, Hit);
    std::optional<Folder::Added> Added = Dir.add(State, std::move(New), Files);
    markKnown(State, Opts.Known);
    publish();
    if (!Added)
      return;
    if (Opts.Triton)
      markSourcesAsOwn(Dir.path() / pathOf(Added->Now));
    if (Added->Replaced.empty() && !findingLike(Added->Now.Reason)->Known)
      Schedule->rewardFinding(*routeOf(Hit));
    std::string Path = (Dir.path() / pathOf(Added->Now)).string();
    P.note(Added->Replaced.empty() ? fmt::format("found {}: {}", Path, Added->Now.Summary)
                                   : fmt::format("{} has a plainer reproducer, and replaces {}",
                                                 Path, join(Added->Replaced, ", ")));
  }

  /// The kernels that hung are never launched again, not even by a later run.
  void recordHang(const Failure &Hung) {
    bool WasTest = Seeds.Unfinished.contains(Hung.Seeds.front());
    if (WasTest) {
      Index Tally = unjudged(Hung.Seeds.size(), "inconclusive: device-hung", routeOf(Hung));
      for (VerdictCounts *Counts : {&Tally.Verdicts, &Tally.Variants[Hung.Variant]}) {
        (*Counts)[Verdict::Hang] = 1;
        if (--(*Counts)[Verdict::Inconclusive] == 0)
          Counts->erase(Verdict::Inconclusive);
      }
      Tally.Skipped.clear();
      takeTest(Hung.Seeds, Tally);
    }
    std::erase_if(State.Waiting, [&](const Failure &F) { return sameRun(F, Hung); });
    Finding New{.Reason = *parseSignature(Hung.Symptom)};
    // One that stops the campaign is a finding of its own, so that its kernel is kept.
    if (!Opts.ContinueAfterHang)
      New.Reason.Message += fmt::format(" (seed {})", Hung.Seeds.front());
    New.Summary = fmt::format("{} hung the device, and was not run again",
                              !WasTest                ? "a smaller form of a failing kernel"
                              : Hung.Seeds.size() > 1 ? "one of these kernels"
                                                      : "this kernel");
    add(New, Hung, HangGuard::evidence(Alarm));
    Folder::discard(Alarm);
    backend::Session::setGpuHasHung(!Opts.ContinueAfterHang);
  }

  void publish() {
    State.Seconds = SecondsBefore + elapsed();
    Dir.publish(State);
    Published = Saved = Clock::now();
  }

  void saveIfDue() {
    if (Clock::now() - Published >= PublishInterval) {
      publish();
    } else if (std::exchange(Urgent, false) || Clock::now() - Saved >= CheckpointInterval) {
      State.Seconds = SecondsBefore + elapsed();
      Dir.checkpoint(State);
      Saved = Clock::now();
    }
  }

  void showStatus() {
    P.status(fmt::format("{}, {}; {}; {} to examine", plural(State.Kernels, "kernel"),
                         formatRate(State.Kernels - KernelsBefore, elapsed()),
                         plural(State.Findings.size(), "finding"), State.Waiting.size()));
  }

  const Options &Opts;
  Progress &P;
  Folder Dir;
  Index State;
  Share &Seeds;
  std::vector<std::string> Labels; ///< Of `Opts.Variants`.
  std::optional<RouteSchedule> Schedule;
  fs::path Alarm;
  uint64_t KernelsBefore;
  double SecondsBefore;
  std::set<uint64_t> Repeats; ///< Seeds that earlier workers left unfinished.
  Clock::time_point Started = Clock::now(), Saved = Started, Published = Started;
  bool Urgent = false;

  /// By symptom, the route of each reduction that was started.
  std::map<std::string, std::multiset<std::string>> Attempts;
  unsigned Examinations = 0, Reductions = 0;
  double TestSeconds = 0, ExaminationSeconds = 0, ReductionSeconds = 0;
};

} // namespace

std::string formatRate(uint64_t Kernels, double Seconds) {
  double Rate = static_cast<double>(Kernels) / Seconds;
  return Rate < 10 ? fmt::format("{:.0f} a minute", 60 * Rate)
                   : fmt::format("{:.0f} a second", Rate);
}

Result run(const Options &Opts, Progress &P) {
  generate::validate(Opts.Kernels);
  return Campaign(Opts, P).run();
}

} // namespace culprit::campaign
