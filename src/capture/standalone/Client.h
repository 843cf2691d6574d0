// The helper's side of Message.h. It runs inside the user's program, so it prints nothing, lets no
// exception out, and when culprit is gone it stands aside.
#pragma once

#include "../Message.h"

#include <atomic>
#include <memory>
#include <mutex>

#define CULPRIT_EXPORT extern "C" __attribute__((visibility("default")))

namespace culprit::capture {

struct Range {
  uint64_t Start = 0;
  uint64_t Size = 0; ///< Zero: there is none.
};

/// A device's memory, as one launch sees it.
class Memory {
public:
  virtual ~Memory() = default;
  virtual Range allocationAt(uint64_t Address) = 0;
  virtual bool read(Range From, char *Into) = 0;
  /// A variable of the kernel's module.
  virtual Range global(const std::string & /*Name*/) { return {}; }
};

using Counter = std::atomic<uint64_t>;

/// One launch that culprit wants. Only one exists at a time in a process.
class Conversation {
public:
  /// Nothing if this launch is skipped. If all later ones of the kernel are too, sets `Skipped`,
  /// which the caller raises for each in place of asking. Launches with the same name and
  /// `Identity` run the same code.
  static std::unique_ptr<Conversation> ask(const std::string &Front, const std::string &Kernel,
                                           const std::string &Identity, Counter *&Skipped);
  /// Whether this thread is inside one already, which another hook has opened.
  static bool isOpen();
  /// For the summary that the user sees.
  static void note(const std::string &Text);

  Conversation(const Conversation &) = delete;
  Conversation &operator=(const Conversation &) = delete;
  ~Conversation();

  /// The reason completes "skipped: ".
  void refuse(const std::string &Reason) const;
  /// Sends a launch, or how it ended, and answers culprit. True if it waits for the kernel to run.
  bool tell(const Message &M, Memory &Device) const;

private:
  explicit Conversation(int Socket);

  int Socket;
  std::unique_lock<std::mutex> Turn;
};

/// Runs our part of a call that the program made, which must go on whatever happens to ours.
template <class Work> void guarded(Work Do) noexcept {
  int Errno = errno;
  try {
    Do();
  } catch (const std::exception &) { // NOLINT(bugprone-empty-catch): culprit sees the hang-up.
  }
  errno = Errno;
}

/// State that is never destroyed: programs launch kernels from their static destructors.
template <class State> State &lasting() {
  static auto *Only = new State;
  return *Only;
}

} // namespace culprit::capture
