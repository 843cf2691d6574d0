#include "culprit/support/Heartbeat.h"

#include <unistd.h>
#include <utility>

namespace culprit {

static Heartbeat *Innermost = nullptr;

Heartbeat::Heartbeat(Progress &P, std::string Text)
    : P(P), Text(std::move(Text)), Owner(::getpid()), Outer(std::exchange(Innermost, this)) {
  beat();
}

Heartbeat::~Heartbeat() { Innermost = Outer; }

void Heartbeat::beat(std::string_view Detail) {
  if (Innermost && Innermost->Owner == ::getpid())
    Innermost->P.status(Innermost->Text + (Detail.empty() ? "" : ": ") + std::string(Detail));
}

} // namespace culprit
