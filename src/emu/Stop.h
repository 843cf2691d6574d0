#pragma once

#include "culprit/launch/Bound.h"

namespace culprit::emu {

/// Thrown to end a launch early. It never leaves this folder.
struct Stop {
  launch::RunResult::Status How;
  std::string Message;
  std::optional<unsigned> Lane; ///< The one at fault, if it is not the whole wave.
};

inline Stop unsupported(std::string Message) {
  return {launch::RunResult::Status::Unsupported, std::move(Message), {}};
}

inline Stop fault(std::string Message, std::optional<unsigned> Lane = {}) {
  return {launch::RunResult::Status::Faulted, std::move(Message), Lane};
}

} // namespace culprit::emu
