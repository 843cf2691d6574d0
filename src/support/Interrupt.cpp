#include "culprit/support/Progress.h"

#include <csignal>

namespace culprit {

static volatile std::sig_atomic_t Interrupted = 0;

static void onInterrupt(int /*Signal*/) {
  Interrupted = 1;
  std::signal(SIGINT, SIG_DFL);
  std::signal(SIGTERM, SIG_DFL);
}

void catchInterrupts() {
  if (Interrupted)
    return;
  struct sigaction Action{};
  Action.sa_handler = onInterrupt;
  Action.sa_flags = SA_RESTART;
  ::sigaction(SIGINT, &Action, nullptr);
  ::sigaction(SIGTERM, &Action, nullptr);
}

bool interrupted() { return Interrupted != 0; }

} // namespace culprit
