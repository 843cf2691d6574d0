// The runner is two processes. The supervisor holds the connection and the clocks. The worker holds
// the driver, so it is the one that crashes and hangs, and it is replaced with the connection kept.
//
// They speak launch/Protocol.h to each other, except that the worker sends no greeting, and sends a
// frame of one byte whenever its `Phase` changes.
#pragma once

#include "culprit/launch/RunnerClient.h"

namespace culprit::runner {

/// Serves one client until it hangs up.
void supervise(const Channel &Client);
/// Serves a supervisor on standard input and output.
void work(const std::filesystem::path &Scratch);

/// What the user asked for, and what the chosen driver needs of the dynamic loader.
Environment workerEnvironment(const launch::DeviceChoice &Choice);

/// The values that `DeviceChoice::Api` takes.
std::vector<std::string> apiNames();

} // namespace culprit::runner
