// What python/culprit_capture.py calls through ctypes. It describes the launch; the memory and the
// talk with culprit are here.
#include "Driver.h"

using namespace culprit::capture;

namespace {

struct Pending {
  std::unique_ptr<Conversation> Talk;
  Message Launch;
  std::optional<Driver> Device;
};

} // namespace

/// Null if the launch is skipped. Otherwise `culpritClose` must follow, on this thread.
CULPRIT_EXPORT void *culpritAsk(const char *Front, const char *Kernel, const char *Identity,
                                Counter **Skipped) {
  Pending *P = nullptr;
  guarded([&] {
    if (!Conversation::isOpen())
      if (auto Talk = Conversation::ask(Front, Kernel, Identity, *Skipped))
        P = new Pending{std::move(Talk)};
  });
  return P;
}

CULPRIT_EXPORT void culpritAdd(Pending *P, const char *Key, const char *Value, size_t Size) {
  guarded([&] { P->Launch.add(Key, {Value, Size}); });
}

CULPRIT_EXPORT void culpritRefuse(Pending *P, const char *Reason) {
  guarded([&] { P->Talk->refuse(Reason); });
}

/// True if `culpritAfter` is wanted.
CULPRIT_EXPORT int culpritBefore(Pending *P, int IsHip, Handle Stream) {
  bool Wanted = false;
  guarded([&] {
    P->Device.emplace(IsHip ? Driver::Api::Hip : Driver::Api::Cuda);
    if (std::string Obstacle = P->Device->settle(Stream); !Obstacle.empty())
      P->Talk->refuse(Obstacle);
    else
      Wanted = P->Talk->tell(P->Launch, *P->Device);
  });
  return Wanted;
}

/// `Raised` is the exception that the launch ended with, or null.
CULPRIT_EXPORT void culpritAfter(Pending *P, const char *Raised) {
  guarded([&] {
    Message End;
    if (std::string Failure = Raised ? Raised : P->Device->finish(); !Failure.empty())
      End.add("failure", Failure);
    P->Talk->tell(End, *P->Device);
  });
}

CULPRIT_EXPORT void culpritClose(Pending *P) { delete P; }

CULPRIT_EXPORT void culpritNote(const char *Text) {
  guarded([&] { Conversation::note(Text); });
}
