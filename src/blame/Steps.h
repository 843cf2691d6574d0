// The steps of an inquiry. Each adds to `Inquiry::Found`.
#pragma once

#include "Inquiry.h"

namespace culprit::blame {

/// Sets the stage, if the evidence gives one.
void findStage(Inquiry &Q);
void compareOpenclRoutes(Inquiry &Q);

/// For a failure in the IR passes: the pass, the IR round it and, if asked, the shortest pipeline.
void findIrPass(Inquiry &Q, bool Shorten);
/// Whether the first wrong output is that of a run of this pass. It asks only about those runs.
bool isIrPassAtFault(Inquiry &Q, const std::string &Pass);

/// For a failure after the IR passes. Sets the pass, and the stage with it, only on proof. Unless
/// the stage is sure to be the code generator, changes to the code that merely cure are not tried.
void findCodegenPass(Inquiry &Q);

/// Tries the rewrites alone and then together, and narrows the cures.
void findCures(Inquiry &Q);
/// Whether the trial's rewrites, at all their sites, cure the case.
bool cures(Inquiry &Q, const Trial &T);

/// Tries changes that remove no shape, to tell how much a cure says.
void runControls(Inquiry &Q);

void findFirstWrongValue(Inquiry &Q);

} // namespace culprit::blame
