#include "Console.h"

#include "culprit/report/Record.h"
#include "culprit/report/Run.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <sys/ioctl.h>
#include <unistd.h>

using namespace std::chrono_literals;

namespace culprit::cli {
namespace {

std::string_view environment(const char *Name) {
  const char *Value = std::getenv(Name);
  return Value ? Value : "";
}

bool isTerminal(int Fd) { return ::isatty(Fd) && environment("TERM") != "dumb"; }

/// A pipe gets whole lines, unless COLUMNS asks for a width.
report::TerminalOptions optionsFor(int Fd, bool Verbose = false) {
  report::TerminalOptions Options{.Verbose = Verbose};
  if (winsize Size{}; isTerminal(Fd) && ::ioctl(Fd, TIOCGWINSZ, &Size) == 0) {
    Options.Color = environment("NO_COLOR").empty();
    Options.Width = Size.ws_col ? Size.ws_col : 80U;
  } else {
    std::string_view Columns = environment("COLUMNS");
    std::from_chars(Columns.data(), Columns.data() + Columns.size(), Options.Width);
  }
  return Options;
}

void toStandardError(std::string_view Text) { std::fwrite(Text.data(), 1, Text.size(), stderr); }

} // namespace

Console::Console(bool WantsJson) : WantsJson(WantsJson) {}

Console::~Console() { clearStatus(); }

void Console::write(std::string_view Text) {
  clearStatus();
  // A reader that has seen enough, such as `head`, is no failure.
  if ((std::fwrite(Text.data(), 1, Text.size(), stdout) != Text.size() ||
       std::fflush(stdout) != 0) &&
      errno != EPIPE)
    throw systemError("cannot write to standard output");
}

void Console::print(const Json &Object) { write(formatJson(Object)); }

void Console::print(const report::Document &D) {
  write(toTerminal(D, optionsFor(STDOUT_FILENO, Verbose)));
}

void Console::writeDocument(const std::string &Key, const std::string &Text) {
  WantsJson ? print(Json{{"schema", report::Schema}, {Key, Text}}) : write(Text);
}

void Console::show(const report::Record &R) {
  for (const report::VariantResult &V : R.Variants)
    // What a variant that matched warns of is by then the answer.
    if (R.verdict() != Verdict::Invalid || V.Obs.Result == Verdict::Invalid)
      for (const std::string &Warning : V.Obs.Warnings)
        warn(Warning);
  WantsJson ? print(toJson(R)) : print(summary(R));
}

void Console::show(const report::RunRecord &R) { WantsJson ? print(toJson(R)) : print(summary(R)); }

void Console::error(const report::Document &D) {
  clearStatus();
  toStandardError(toTerminal(D, optionsFor(STDERR_FILENO, Verbose)));
}

void Console::clearStatus() {
  if (std::exchange(StatusShown, false))
    toStandardError("\r\x1b[K");
}

void Console::status(const std::string &Text) {
  static const bool Live = isTerminal(STDERR_FILENO);
  Clock::time_point Now = Clock::now();
  // A log gets a line now and then; a terminal gets one line that is rewritten.
  if (Now - LastStatus < (Live ? 100ms : LastStatus == Started ? 2s : 10s))
    return;
  LastStatus = Now;
  std::string Shown = fmt::format(
      "[{}] {}", formatDuration(std::chrono::floor<std::chrono::seconds>(Now - Started + 999ms)),
      replaceAll(report::printable(Text), "\n", " "));
  clearStatus();
  toStandardError(Live ? Shown.substr(0, optionsFor(STDERR_FILENO).Width - 1) : Shown + "\n");
  StatusShown = Live;
}

void Console::note(const std::string &Text) { error({{report::dim("note: "), Text}}); }

void Console::warn(const std::string &Text) {
  if (Warned.insert(Text).second)
    error({{{"warning", report::Style::Unsure}, ": " + Text}});
}

} // namespace culprit::cli
