#pragma once

#include "culprit/support/Progress.h"

#include <string>
#include <string_view>
#include <sys/types.h>

namespace culprit {

/// Keeps a status on the screen during one long step, whose work is too deep to be handed a
/// `Progress`. The innermost speaks, and only in the process that made it.
class Heartbeat {
public:
  Heartbeat(Progress &P, std::string Text);
  ~Heartbeat();
  Heartbeat(const Heartbeat &) = delete;
  Heartbeat &operator=(const Heartbeat &) = delete;

  /// Long work calls this many times a second, with how far it has come if it can tell.
  static void beat(std::string_view Detail = {});

private:
  Progress &P;
  std::string Text;
  pid_t Owner;
  Heartbeat *Outer;
};

} // namespace culprit
