// A worker's jobs in a campaign of Triton kernels.
#pragma once

#include "Jobs.h"
#include "culprit/triton/Triton.h"

namespace culprit::campaign {

/// It keeps its Python from one job to the next.
class TritonJobs {
public:
  explicit TritonJobs(const Options &Opts) : Opts(Opts), Triton(Opts.Variants.front(), Silent) {}

  Index test(const TestJob &Job);
  Examination examine(const ExamineJob &Job);

private:
  Examination examineCrash(const ExamineJob &Job, const triton::RandomKernel &K);
  std::optional<Cause> screen(const ExamineJob &Job, const fs::path &Case);
  Examination reduce(const ExamineJob &Job, const fs::path &Case);

  const Options &Opts;
  Progress Silent;
  triton::Checker Triton;
};

/// For a finding that has been moved out of its scratch folder, so that commands run its sources.
void markSourcesAsOwn(const fs::path &Finding);

} // namespace culprit::campaign
