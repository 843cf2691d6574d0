#include "PassLog.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace culprit::blame {
namespace {

constexpr StringLiteral RunMarker = "BISECT: running pass (";

} // namespace

std::vector<PassRun> bisectedRuns(std::string_view Log) {
  std::vector<PassRun> Runs;
  for (StringRef Line : llvm::split(Log, '\n'))
    if (Line.consume_front(RunMarker)) {
      auto [Pass, Unit] = Line.split(") ").second.split(" on ");
      Runs.push_back({Pass.str(), Unit.str()});
    }
  return Runs;
}

std::vector<Dump> dumps(std::string_view Log) {
  std::vector<Dump> All;
  size_t Runs = 0;
  bool Open = false;
  for (StringRef Line : llvm::split(Log, '\n')) {
    StringRef Banner = Line;
    bool IsMachineCode = Banner.consume_front("# ");
    Banner.consume_front("; ");
    if (Line.starts_with("BISECT: ") || Banner.starts_with("*** IR ")) {
      Runs += Line.starts_with(RunMarker);
      Open = Banner.consume_front("*** IR Dump After ");
      if (Open)
        All.push_back({Banner.split(" ***").first.str(), "", IsMachineCode, Runs});
    } else if (Open) {
      All.back().Ir.append(Line).push_back('\n');
    }
  }
  return All;
}

std::string afterLast(std::string_view Log, std::string_view Marker) {
  size_t At = Log.rfind(Marker);
  if (At == std::string_view::npos)
    return {};
  return StringRef(Log).substr(At + Marker.size()).split('\n').first.str();
}

std::string crashedPass(std::string_view Log) {
  std::string Line = afterLast(Log, ".\tRunning pass ");
  if (Line.empty())
    return {};
  return Line.substr(1, Line.find(Line.front() + std::string(" on ")) - 1);
}

std::string bisectLimit(long Limit) { return "-opt-bisect-limit=" + std::to_string(Limit); }

} // namespace culprit::blame
