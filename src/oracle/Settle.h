// The beginning and the end of an observation.
#pragma once

#include "Route.h"

namespace culprit::oracle {

/// Turns whatever ends a route early into the verdict. Only bad usage gets through.
template <class Work> void settle(Observation &Seen, Work Do) {
  try {
    Do();
  } catch (Bug &Found) {
    Seen.Result = Found.Result;
    Seen.Why = std::move(Found.Why);
    Seen.Signature = std::move(Found.Signature);
  } catch (const Error &Failure) {
    if (Failure.verdict() == Verdict::Error)
      throw;
    Seen.Result = Failure.verdict();
    Seen.Why = Failure.diagnostic();
    Seen.Signature.clear();
  }
}

inline Observation startObservation(const Variant &V) {
  const Description &D = findOracle(V.Oracle);
  return {.Used = {.Oracle = D.Name, .Passes = *V.Passes, .Emulated = D.Runner.Kind->Emulates}};
}

} // namespace culprit::oracle
