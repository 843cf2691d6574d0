#include "Table.h"

namespace culprit::oracle {

std::span<const StageKind> stageKinds() {
  static constexpr StageKind Kinds[] = {
      {"opt", Stage::Passes, "passes.ll", runOpt, optLayout},
      {"llc", Stage::Codegen, "kernel.s", runLlc, llcLayout},
      {"libdevice", Stage::Codegen, "linked.ll", linkLibdevice},
      {"ptx", Stage::Codegen, "kernel.ptx", emitPtx, ptxLayout},
      {"ptxas", Stage::Driver, "kernel.cubin", runPtxas},
      {"amdgpu", Stage::Codegen, "kernel.o", emitAmdgpu, llcLayout},
      {"lld", Stage::Codegen, "kernel.hsaco", runLld},
      {"spirv", Stage::Codegen, "kernel.spv", emitForOpencl, familyLayout},
      {"metallib", Stage::Codegen, "kernel.metallib", emitMetallib, familyLayout},
      {"command", Stage::Codegen, "", runCommandStage},
  };
  return Kinds;
}

std::span<const Executor> executors() {
  static constexpr Executor Kinds[] = {
      {.Name = "interp"},
      {.Name = "host", .Launch = launchOnHost, .Probe = probeHost, .RunsCpu = hostRunsCpu},
      {.Name = "device",
       .Launch = launchOnDevice,
       .Probe = probeDevice,
       .RunsCpu = deviceRunsCpu,
       .Compiles = true,
       .Varies = true},
      {.Name = "emulator",
       .Launch = launchInEmulator,
       .Emulates = true,
       .Explain = explainEmulation},
      {.Name = "command", .Launch = launchByCommand, .Varies = true},
      {.Name = "recording", .Launch = replayRecording, .Replays = true},
  };
  return Kinds;
}

} // namespace culprit::oracle
