#include "Runs.h"

#include "culprit/support/Wire.h"
#include "culprit/support/WorkerPool.h"

namespace culprit::blame {

Answer answerOf(const Observation &Seen) {
  if (isBug(Seen.Result))
    return Answer::Bad;
  return Seen.Result == Verdict::Match ? Answer::Good : Answer::CannotTell;
}

std::string outputOf(const Observation &Seen, Stage Of) {
  const oracle::StageOutput *Output = oracle::findOutput(Seen, Of);
  return Output ? Output->Data : std::string();
}

std::string logOf(const Observation &Seen, Stage Of) {
  std::string Log;
  for (const oracle::StageOutput &Output : Seen.Stages)
    if (Output.Of == Of)
      Log += Output.Log;
  return Log;
}

Observation notRun(Verdict Result, Diagnostic Why) {
  Observation Nothing;
  Nothing.Result = Result;
  Nothing.Why = std::move(Why);
  return Nothing;
}

std::vector<Observation> observeEach(oracle::Oracle &O, size_t Count, unsigned Jobs,
                                     const std::function<Observation(size_t)> &Observe,
                                     uint64_t &WorkerRuns) {
  std::vector<Observation> All;
  All.reserve(Count);
  if (Jobs < 2 || Count < 2) {
    for (size_t Index = 0; Index < Count; ++Index)
      All.push_back(Observe(Index));
    return All;
  }
  WorkerPool Pool(Jobs, [&](std::string_view Request) {
    uint64_t Before = O.runs();
    Observation Seen = Observe(decode<uint64_t>(Request));
    return encode(Seen, O.runs() - Before);
  });
  std::vector<std::string> Requests;
  Requests.reserve(Count);
  for (uint64_t Index = 0; Index < Count; ++Index)
    Requests.push_back(encode(Index));
  for (const WorkerPool::Reply &Reply : Pool.map(std::move(Requests))) {
    if (Reply.Death) {
      All.push_back(
          notRun(Verdict::Inconclusive, {"worker-died", "a worker " + Reply.Death->describe()}));
      continue;
    }
    auto [Seen, Runs] = decode<std::pair<Observation, uint64_t>>(Reply.Data);
    All.push_back(std::move(Seen));
    WorkerRuns += Runs;
  }
  return All;
}

} // namespace culprit::blame
