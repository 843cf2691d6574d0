#include "culprit/support/Diagnostic.h"

#include <array>
#include <cerrno>
#include <cstring>

namespace culprit {

constexpr std::array<std::string_view, 10> VerdictNames = {
    "ok",    "match",   "mismatch",    "crash",        "hang",
    "fault", "invalid", "unsupported", "inconclusive", "error"};

std::string_view toString(Verdict V) { return VerdictNames.at(static_cast<size_t>(V)); }

std::optional<Verdict> parseVerdict(std::string_view Name) {
  for (size_t I = 0; I < VerdictNames.size(); ++I)
    if (VerdictNames[I] == Name)
      return static_cast<Verdict>(I);
  return std::nullopt;
}

Diagnostic &Diagnostic::add(std::string Label, std::string Text) {
  Details.push_back({std::move(Label), std::move(Text)});
  return *this;
}

std::string Diagnostic::str() const {
  std::string Text = Message;
  for (const Detail &D : Details)
    Text += "\n  " + D.Label + ": " + D.Text;
  return Text;
}

Error inputError(std::string Kind, std::string Message) {
  return {Verdict::Error, {std::move(Kind), std::move(Message)}};
}

Error unsupportedError(std::string Kind, std::string Message) {
  return {Verdict::Unsupported, {std::move(Kind), std::move(Message)}};
}

Error systemError(const std::string &What) {
  const char *Cause = std::strerror(errno);
  return inputError("system", What + ": " + Cause);
}

} // namespace culprit
