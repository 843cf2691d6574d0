#include "Janitor.h"

#include "Descriptor.h"
#include "culprit/support/Diagnostic.h"
#include "culprit/support/Files.h"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fcntl.h>
#include <span>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace culprit::janitor {
namespace {

struct Entry {
  std::atomic<pid_t> Parent;
  std::atomic<pid_t> Child;
};

struct State {
  pid_t Owner = ::getpid();
  pid_t Janitor = 0;
  std::span<Entry> Children; ///< In memory that all forked copies share.
  fs::path Root;
  std::optional<Error> RootError;
};

constexpr size_t MaxChildren = 2048;
State *Current = nullptr;

void cleanUp() {
  for (Entry &E : Current->Children)
    if (pid_t Child = E.Child)
      killTree(Child);
  std::error_code Ignored;
  if (!Current->RootError)
    fs::remove_all(Current->Root, Ignored);
}

void cleanUpAtExit() {
  if (::getpid() != Current->Owner)
    return;
  cleanUp();
  ::kill(Current->Janitor, SIGKILL);
  ::waitpid(Current->Janitor, nullptr, 0);
}

[[noreturn]] void serve(Descriptor &Lifeline) {
  Descriptor::closeInherited({&Lifeline});
  ::setsid();
  for (int Signal : {SIGINT, SIGTERM, SIGHUP})
    std::signal(Signal, SIG_IGN);
  // Whoever reads the command's output must not wait for us.
  for (int Fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    ::close(Fd);
  char Byte = 0;
  while (::read(Lifeline.get(), &Byte, 1) < 0 && errno == EINTR) {
  }
  cleanUp();
  ::_exit(0);
}

} // namespace

void start() {
  if (Current)
    return;
  void *Shared = ::mmap(nullptr, MaxChildren * sizeof(Entry), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANON, -1, 0);
  if (Shared == MAP_FAILED)
    throw systemError("cannot map memory");
  Pipe Lifeline;
  Current = new State;
  Current->Children = {static_cast<Entry *>(Shared), MaxChildren};

  const char *Base = std::getenv("TMPDIR");
  fs::path Parent = fs::absolute(Base && *Base ? Base : "/tmp");
  std::string Root = Parent / "culprit-XXXXXX";
  if (!::mkdtemp(Root.data()))
    Current->RootError = systemError("cannot make a scratch folder in " + Parent.string());
  Current->Root = Root;

  Current->Janitor = ::fork();
  if (Current->Janitor < 0)
    throw systemError("cannot start a process");
  if (Current->Janitor == 0)
    serve(Lifeline.Read);
  // Forked copies close this end, so it lasts exactly as long as this process.
  static auto *Held = new Descriptor;
  *Held = std::move(Lifeline.Write);
  std::atexit(cleanUpAtExit);
}

const fs::path &scratchRoot() {
  start();
  if (Current->RootError)
    throw Error(*Current->RootError);
  return Current->Root;
}

void adopt(pid_t Child) {
  pid_t Self = ::getpid();
  for (Entry &E : Current->Children) {
    pid_t Free = 0;
    if (E.Parent.compare_exchange_strong(Free, Self)) {
      E.Child = Child;
      return;
    }
  }
}

void killTree(pid_t Child) {
  ::kill(-Child, SIGKILL);
  for (Entry &E : Current->Children) {
    pid_t Recorded = E.Child;
    if (Recorded == Child) {
      E.Child = 0;
      E.Parent = 0;
    } else if (Recorded && E.Parent == Child) {
      killTree(Recorded);
    }
  }
}

} // namespace culprit::janitor
