// What an oracle file can name: kinds of stage, and executors. A new one is a file in stages/ or
// executors/, a declaration here and a row in Table.cpp.
#pragma once

#include "Description.h"
#include "culprit/launch/RunnerClient.h"
#include "culprit/oracle/Variant.h"

#include <span>

namespace culprit::oracle {

class Route;
struct Tools;

struct StageKind {
  std::string_view Name;
  Stage Part;
  std::string_view Output; ///< The usual name of what it makes.
  /// Turns the route's code into the next form, or does nothing if it has no part to play.
  void (*Run)(Route &, const StageSpec &);
  /// The data layout that it will go by, if it will run and has one. May be null.
  std::optional<std::string> (*Layout)(Route &, const StageSpec &) = nullptr;
};

struct Executor {
  std::string_view Name;
  /// Runs the route's code. Null for the interpreter, which yields no single result.
  launch::RunResult (*Launch)(Route &, const launch::BoundLaunch &) = nullptr;
  /// The device, where it is not always there. Throws an unsupported error if it is not.
  launch::DeviceInfo (*Probe)(Tools &, const Description &, const Variant &) = nullptr;
  /// Whether it can run code for this CPU. Null: any.
  bool (*RunsCpu)(const launch::DeviceInfo &, const std::string &Cpu) = nullptr;
  /// It has a compiler of its own, which a launch with no dispatch puts to work.
  bool Compiles = false;
  /// The same launch may end differently from run to run.
  bool Varies = false;
  /// It runs nothing, and has only those results that the launch file holds.
  bool Replays = false;
  bool Emulates = false;
  /// Adds to the diagnostic of a launch that went wrong how it came to. May be null.
  void (*Explain)(Route &) = nullptr;
};

std::span<const StageKind> stageKinds();
std::span<const Executor> executors();

void runOpt(Route &R, const StageSpec &S);
std::optional<std::string> optLayout(Route &R, const StageSpec &S);
void runLlc(Route &R, const StageSpec &S);
std::optional<std::string> llcLayout(Route &R, const StageSpec &S);
void linkLibdevice(Route &R, const StageSpec &S);
void emitPtx(Route &R, const StageSpec &S);
std::optional<std::string> ptxLayout(Route &R, const StageSpec &S);
void runPtxas(Route &R, const StageSpec &S);
void emitAmdgpu(Route &R, const StageSpec &S);
void runLld(Route &R, const StageSpec &S);
void emitForOpencl(Route &R, const StageSpec &S);
void emitMetallib(Route &R, const StageSpec &S);
/// For a compiler that takes every module to have its family's usual layout.
std::optional<std::string> familyLayout(Route &R, const StageSpec &S);
void runCommandStage(Route &R, const StageSpec &S);

launch::RunResult launchOnHost(Route &R, const launch::BoundLaunch &L);
launch::DeviceInfo probeHost(Tools &T, const Description &D, const Variant &V);
bool hostRunsCpu(const launch::DeviceInfo &Device, const std::string &Cpu);
launch::RunResult launchOnDevice(Route &R, const launch::BoundLaunch &L);
launch::DeviceInfo probeDevice(Tools &T, const Description &D, const Variant &V);
bool deviceRunsCpu(const launch::DeviceInfo &Device, const std::string &Cpu);
launch::RunResult launchInEmulator(Route &R, const launch::BoundLaunch &L);
void explainEmulation(Route &R);
launch::RunResult launchByCommand(Route &R, const launch::BoundLaunch &L);
launch::RunResult replayRecording(Route &R, const launch::BoundLaunch &L);

} // namespace culprit::oracle
