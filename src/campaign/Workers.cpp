#include "Workers.h"

#include "HangGuard.h"
#include "TritonJobs.h"

namespace culprit {

void fields(WireWriter &Visit, campaign::Names &Set) { Visit(std::vector(Set.begin(), Set.end())); }
void fields(WireReader &Visit, campaign::Names &Set) {
  std::vector<std::string> List;
  Visit(List);
  Set = {List.begin(), List.end()};
}

} // namespace culprit

namespace culprit::campaign {

template <class Io> void fields(Io &Visit, Cause &C) {
  Visit(C.Result, C.Stage, C.Oracle, C.Pass, C.Message, C.Cures, C.Shape);
}
template <class Io> void fields(Io &Visit, Finding &F) {
  Visit(F.Reason, F.Summary, F.Command, F.Instructions, F.Lines, F.Count, F.Variants, F.Symptoms,
        F.Triggers);
}
template <class Io> void fields(Io &Visit, Index &I) {
  Visit(I.Kernels, I.Verdicts, I.Variants, I.Skipped, I.Waiting);
}
template <class Io> void fields(Io &Visit, TestJob &J) { Visit(J.Seeds, J.Route); }
template <class Io> void fields(Io &Visit, ExamineJob &J) {
  Visit(J.Subject, J.Findings, J.MayReduce, J.Scratch, J.Time);
}
template <class Io> void fields(Io &Visit, Explained &E) { Visit(E.By); }

namespace {

class Worker {
public:
  Worker(const Options &Opts, const fs::path &Alarm) : Opts(Opts), Alarm(Alarm) {}

  std::string operator()(std::string_view Request) {
    Job J = decode<Job>(Request);
    return Opts.Triton ? serveTriton(J) : serveIr(J);
  }

private:
  std::string serveTriton(const Job &J) {
    if (!Triton)
      Triton = std::make_shared<TritonJobs>(Opts);
    const auto *Test = std::get_if<TestJob>(&J);
    return Test ? encode(Triton->test(*Test)) : encode(Triton->examine(std::get<ExamineJob>(J)));
  }

  std::string serveIr(const Job &J) {
    if (!Guard)
      Guard = std::make_shared<HangGuard>(oracle::makeOracle(), Alarm);
    HangGuard &O = *Guard;
    auto WorkOn = [&](const Failure &Subject) { O.workOn(Subject); };
    if (const auto *Test = std::get_if<TestJob>(&J))
      return encode(test(O, Opts, *Test, WorkOn));
    WorkOn(std::get<ExamineJob>(J).Subject);
    return encode(examine(O, Opts, std::get<ExamineJob>(J)));
  }

  const Options &Opts;
  fs::path Alarm;

  std::shared_ptr<HangGuard> Guard;
  std::shared_ptr<TritonJobs> Triton;
};

} // namespace

Workers::Workers(const Options &Opts, const fs::path &Alarm)
    : Pool(Opts.Jobs + 1, Worker(Opts, Alarm)) {}

void Workers::start(Job J) {
  uint64_t Id = Pool.submit(encode(J));
  InHand.emplace(Id, std::pair(std::move(J), Clock::now()));
}

std::optional<Completion> Workers::next(Duration Timeout) {
  std::optional<WorkerPool::Reply> Reply = Pool.next(Timeout);
  if (!Reply)
    return std::nullopt;
  auto [Asked, Started] = std::move(InHand.extract(Reply->Id).mapped());
  Completion Done{std::move(Asked)};
  Done.Seconds = std::chrono::duration<double>(Clock::now() - Started).count();
  if (Reply->Death)
    Done.Answer = Reply->Death->describe();
  else if (std::holds_alternative<TestJob>(Done.Asked))
    Done.Answer = decode<Index>(Reply->Data);
  else
    Done.Answer = decode<Examination>(Reply->Data);
  return Done;
}

bool Workers::onlyExaminesSince(Duration Ago) const {
  return std::ranges::all_of(InHand, [&](const auto &Entry) {
    const auto &[Asked, Started] = Entry.second;
    return std::holds_alternative<ExamineJob>(Asked) && Clock::now() - Started >= Ago;
  });
}

std::vector<const ExamineJob *> Workers::examining() const {
  std::vector<const ExamineJob *> Jobs;
  for (const auto &[Id, Entry] : InHand)
    if (const auto *Examine = std::get_if<ExamineJob>(&Entry.first))
      Jobs.push_back(Examine);
  return Jobs;
}

} // namespace culprit::campaign
