#include "Serve.h"
#include "culprit/launch/Protocol.h"

#include <fmt/format.h>

#include <cstdio>
#include <unistd.h>

using namespace culprit;

namespace {

constexpr std::string_view Usage = R"(usage: culprit-runner [--list | --version | --help]

Runs compiled kernels on a device for culprit, which starts it and speaks to it on standard input
and output. For a device on another machine, give culprit --runner "ssh HOST culprit-runner".

  --list      say which devices work on this machine
  --version   print the version of the protocol
)";

void listDevices() {
  launch::RunnerClient Client;
  for (const std::string &Api : runner::apiNames()) {
    try {
      const launch::DeviceInfo &Device = Client.probe({.Api = Api});
      fmt::print("{:8}{} ({})\n", Api, Device.Name, Device.Driver);
    } catch (const Error &E) {
      fmt::print("{:8}none: {}\n", Api, E.what());
    }
  }
}

int run(const std::vector<std::string> &Arguments) {
  std::string Only = Arguments.size() == 1 ? Arguments[0] : "";
  if (Arguments.empty() && !::isatty(STDIN_FILENO)) {
    runner::supervise(Channel(STDIN_FILENO, STDOUT_FILENO));
  } else if (Arguments.size() == 2 && Arguments[0] == "--worker") {
    runner::work(Arguments[1]);
  } else if (Only == "--list") {
    listDevices();
  } else if (Only == "--version") {
    fmt::print("{}\n", launch::greeting());
  } else {
    fmt::print(Only == "--help" ? stdout : stderr, "{}", Usage);
    return Only == "--help" ? 0 : 2;
  }
  return 0;
}

} // namespace

int main(int Count, char **Arguments) {
  try {
    return run({Arguments + 1, Arguments + Count});
  } catch (const std::exception &E) {
    std::fprintf(stderr, "culprit-runner: %s\n", E.what());
    return 2;
  }
}
