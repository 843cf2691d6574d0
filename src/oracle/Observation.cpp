#include "culprit/launch/Wire.h"
#include "culprit/oracle/Oracle.h"

#include <cmath>

using namespace std::chrono_literals;

namespace culprit::interp {

template <class Io> static void fields(Io &Visit, ThreadId &T) { Visit(T.Group, T.Thread); }
template <class Io> static void fields(Io &Visit, Difference &D) {
  Visit(D.Buffer, D.Type, D.Index, D.Expected.How, D.Expected.Bits, D.Expected.Mask, D.Expected.Low,
        D.Expected.High, D.Got, D.GotInstead, D.Writer);
}

} // namespace culprit::interp

namespace culprit::oracle {

template <class Io> static void fields(Io &Visit, StageOutput &S) {
  Visit(S.Of, S.FileName, S.Data, S.Log, S.Command);
}

namespace {

template <class Io> void observationFields(Io &Visit, Observation &O) {
  Visit(O.Result, O.Why, O.Signature, O.LastStage, O.Differences, O.DifferenceCount, O.Counts.Exact,
        O.Counts.Bounded, O.Counts.Free, O.Sampled, O.ValidityChecked, O.Runs, O.FailedRuns,
        O.Stages, O.RewriteSites, O.Outputs, O.CompileTime, O.RunTime, O.Notes, O.Warnings);
  Visit(O.Grid.UncheckedGroups, O.Grid.DisputedGroups, O.Grid.MayRace, O.Grid.OutputsHash);
  Visit(O.FailedThread);
  Setup &S = O.Used;
  Visit(S.Oracle, S.Llvm, S.Passes, S.Cpu, S.Assembler, S.Device, S.Libraries, S.Emulated,
        S.SharedDevice);
}

template <class Io> void variantFields(Io &Visit, Variant &V) {
  Visit(V.Oracle, V.Llvm, V.Passes, V.Plugins, V.OptFlags, V.Rewrites, V.LateRewrites, V.Against,
        V.Cpu, V.LlcFlags, V.Ptxas, V.PtxasFlags, V.Nvvm, V.SpirvTranslator, V.OpenclIcd, V.Image,
        V.Runner, V.Env, V.Variables, V.KeepFiles, V.CompileTimeout, V.RunTimeout, V.Repeat,
        V.Examine, V.Tolerance.Relative, V.Tolerance.Absolute, V.Limits.Steps, V.Limits.ThreadSteps,
        V.Limits.CallDepth, V.Limits.MemoryBytes, V.Limits.Threads, V.Seed, V.Reference);
}

/// Enough runs that a failure of this rate is missed about once in a hundred times.
unsigned runsToSee(const Observation &Seen) {
  constexpr double Missed = 0.01;
  constexpr unsigned MostRuns = 200;
  if (Seen.FailedRuns == 0 || Seen.FailedRuns >= Seen.Runs)
    return 1;
  double Rate = double(Seen.FailedRuns) / Seen.Runs;
  return std::min<double>(MostRuns, std::ceil(std::log(Missed) / std::log1p(-Rate)));
}

} // namespace

std::string_view toString(Stage S) {
  constexpr std::string_view Names[] = {"reference", "parser", "rewrites", "passes",
                                        "codegen",   "driver", "run"};
  return Names[static_cast<size_t>(S)];
}

const StageOutput *findOutput(const Observation &O, Stage Of) {
  auto Found = std::ranges::find(O.Stages.rbegin(), O.Stages.rend(), Of, &StageOutput::Of);
  return Found == O.Stages.rend() ? nullptr : &*Found;
}

bool sameFailure(const Observation &A, const Observation &B) {
  return isBug(A.Result) && A.Result == B.Result && A.Signature == B.Signature;
}

bool hungSharedDevice(const Observation &Seen) {
  bool Blamed = Seen.Result == Verdict::Hang && Seen.LastStage == Stage::Run;
  return Seen.Used.SharedDevice &&
         (Blamed || Seen.Why.Kind == "run-timeout" || Seen.Why.Kind == "reference-timeout");
}

Variant forSearch(Variant V, const Observation &Seen) {
  constexpr int Multiple = 10;
  // Where the bug is a hang, each candidate that keeps it costs the whole limit.
  bool CompilerHung = Seen.Result == Verdict::Hang && Seen.LastStage != Stage::Run;
  bool KernelHung = Seen.Result == Verdict::Hang && Seen.LastStage == Stage::Run;
  if (!V.CompileTimeout)
    V.CompileTimeout = std::max<Duration>(CompilerHung ? 2s : 10s, Multiple * Seen.CompileTime);
  if (!V.RunTimeout)
    V.RunTimeout = std::max<Duration>(KernelHung ? 500ms : 2s, Multiple * Seen.RunTime);
  V.Repeat = std::max(V.Repeat, runsToSee(Seen));
  V.Examine = false;
  V.KeepFiles.clear();
  // An image is the code of one case, and says nothing of any other.
  V.Image.clear();
  return V;
}

void fields(WireWriter &Visit, Observation &O) { observationFields(Visit, O); }
void fields(WireReader &Visit, Observation &O) { observationFields(Visit, O); }
void fields(WireWriter &Visit, Variant &V) { variantFields(Visit, V); }
void fields(WireReader &Visit, Variant &V) { variantFields(Visit, V); }

} // namespace culprit::oracle
