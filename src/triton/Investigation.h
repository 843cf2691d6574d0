// The steps that follow a verdict against Triton.
#pragma once

#include "Judge.h"
#include "culprit/triton/Triton.h"

namespace culprit::triton {

struct Investigation {
  Worker &Python;
  const Case &Source;
  const backend::Variant &Asked;
  Judge &Verdicts; ///< It has judged the case.
  Progress &P;
};

struct GuiltyPass {
  Cause Found;
  /// The shortest wrong prefix, and the name in Python of its last pass. 0 if there is no such
  /// pass.
  size_t Length = 0;
  std::string Step;
  std::string Signature; ///< Of the way in which that prefix is wrong.
  bool IsInLlvm = false;
};

GuiltyPass findGuiltyPass(const Investigation &I);
/// Sets the pass's name and the IR around it, as they are for this case.
void showPass(Worker &Python, const Case &C, GuiltyPass &Guilty);
/// Whether two MLIR modules compute the same, and differ in which threads hold the elements.
bool differOnlyInLayouts(const std::string &Before, const std::string &After);

std::vector<Cure> findCures(const Investigation &I);

/// Whether a candidate still shows the bug. They may throw an unsupported error to say no.
struct Tests {
  std::function<bool(const Case &)> Fully;
  std::function<bool(const Case &)> Quickly; ///< Optional. What passes it may still fail `Fully`.
};
/// Sets all of `Result` but its script and its observation.
Case shrink(Worker &Python, Case Start, const Tests &Keeps, const reduce::Options &Options,
            Reduction &Result, Progress &P);
/// The smallest valid case that it finds with the same cause. Sets all of `Result` but its script.
Case reduceCase(const Investigation &I, const GuiltyPass &Guilty, const reduce::Options &Options,
                Reduction &Result);

/// Sets the source, script and inputs. A kernel on which the compiler crashes has no `Reference`.
void writeScript(const Case &C, const interp::Reference *Reference, const Cause &Found,
                 Reduction &Into);

void writeReports(Finding &F);

} // namespace culprit::triton
