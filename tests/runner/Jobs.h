// Jobs for the mock driver (standalone/MockKernels.h) and for real runtimes.
#pragma once

#include "Paths.h"
#include "culprit/launch/RunnerClient.h"
#include "culprit/support/Diagnostic.h"
#include "culprit/support/Wire.h"

#include <gmock/gmock.h>

#include <cstring>

namespace culprit::test {

using launch::BoundArg;
using launch::ImageKind;
using launch::Job;
using launch::JobResult;
using Status = launch::RunResult::Status;
using Words = std::vector<int32_t>;

inline launch::DeviceChoice mockDevice(const std::string &Api = "cuda") {
  return {.Api = Api, .Settings = {{"library", buildDir() / "tests/libmock_driver.so"}}};
}

inline launch::Buffer buffer(const std::string &Name, const Words &Values) {
  return {Name, launch::ElementType::I32,
          Bytes(std::string(reinterpret_cast<const char *>(Values.data()), 4 * Values.size()))};
}

inline Words words(const launch::Output &O) {
  Words Values(O.Data.size() / 4);
  std::memcpy(Values.data(), O.Data.data(), O.Data.size());
  return Values;
}

inline BoundArg pointer(const std::string &Buffer, int64_t Offset = 0) {
  return {BoundArg::Kind::Pointer, std::string(8, 0), 8, {{0, Buffer, Offset}}};
}
inline BoundArg value(int32_t Number) { return {BoundArg::Kind::Value, encode(Number), 4}; }

inline launch::BoundDispatch dispatch(const std::string &Kernel, std::vector<BoundArg> Args = {},
                                      uint32_t Threads = 1) {
  for (size_t I = 0; I < Args.size(); ++I)
    Args[I].Slot = I;
  return {.Kernel = Kernel, .Block = {Threads, 1, 1}, .Args = std::move(Args)};
}

/// One dispatch on the buffer "a", which holds 1 to 8.
inline Job job(launch::BoundDispatch D, std::string Image = "fine") {
  return {
      .Image = Bytes(std::move(Image)),
      .Launch = {.Dispatches = {std::move(D)}, .Buffers = {buffer("a", {1, 2, 3, 4, 5, 6, 7, 8})}}};
}

MATCHER_P2(Ends, How, Text, "") {
  *result_listener << "status " << static_cast<int>(arg.How) << ": " << arg.Message << "\n"
                   << arg.Log;
  return arg.How == How && (arg.Message + arg.Log).find(Text) != std::string::npos;
}
inline auto finishes() { return Ends(Status::Finished, ""); }

/// What `probe` throws.
inline Error refusal(const launch::DeviceChoice &Choice) {
  try {
    launch::RunnerClient().probe(Choice);
  } catch (const Error &E) {
    return E;
  }
  return {Verdict::Ok, {}};
}

} // namespace culprit::test
