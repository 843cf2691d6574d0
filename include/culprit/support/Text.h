#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace culprit {

using Duration = std::chrono::milliseconds;
using Clock = std::chrono::steady_clock;

std::string_view trim(std::string_view Text);
/// Keeps empty pieces, but an empty text has none.
std::vector<std::string> split(std::string_view Text, char Separator);
std::string join(const std::vector<std::string> &Pieces, std::string_view Separator);
std::string replaceAll(std::string Text, std::string_view From, std::string_view To);
/// "1 site", "1,200 sites".
std::string plural(uint64_t Count, std::string_view Noun);

/// UTF-8 without a byte-order mark and with LF line ends, from that, CRLF or UTF-16.
std::string decodeText(std::string_view Raw);

/// "; did you mean 'X'?" for the candidate nearest to `Name`, or nothing if none is near.
std::string suggestion(std::string_view Name, const std::vector<std::string> &Candidates);

/// Reads "500ms", "10s", "1.5m", "8h" or "1h30m". A bare number is seconds.
std::optional<Duration> parseDuration(std::string_view Text);
std::string formatDuration(Duration D);

/// Splits a command at white space, with the shell's quotes and backslashes but no expansion.
std::vector<std::string> splitCommand(std::string_view Command);
/// A line that a POSIX shell splits into exactly these arguments.
std::string quoteCommand(const std::vector<std::string> &Arguments);

/// A hash that is the same on every machine and in every release. Not for security.
uint64_t stableHash(std::string_view Data);

} // namespace culprit
