#include "Child.h"

#include "Janitor.h"
#include "culprit/support/Diagnostic.h"
#include "culprit/support/Files.h"
#include "culprit/support/Heartbeat.h"
#include "culprit/support/Platform.h"
#include "culprit/support/Progress.h"

#include <cerrno>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>

using namespace std::chrono_literals;

namespace culprit {
namespace {

/// How often a quiet child is looked at: its pipes may outlive it in a process that it started.
constexpr Duration Glance = 25ms;

/// A time limit that leaves out waiting for a processor, so that a busy machine does not turn a
/// correct compiler into one that hangs.
class Deadline {
public:
  Deadline(pid_t Process, std::optional<Duration> Limit) : Process(Process), Limit(Limit) {}

  bool passed() {
    auto Elapsed = Clock::now() - Start;
    // Most exchanges are over before it is worth asking the system.
    if (!Limit || Elapsed < std::min(*Limit, Glance))
      return false;
    if (!WaitedBefore)
      WaitedBefore = platform::timeWaitedForProcessor(Process);
    return Elapsed >= *Limit &&
           Elapsed - (platform::timeWaitedForProcessor(Process) - *WaitedBefore) >= *Limit;
  }

private:
  pid_t Process;
  std::optional<Duration> Limit, WaitedBefore;
  Clock::time_point Start = Clock::now();
};

void setLimit(int Resource, uint64_t Value) {
  rlimit Limit{};
  ::getrlimit(Resource, &Limit);
  Limit.rlim_cur = std::min<rlim_t>(Value, Limit.rlim_cur);
  ::setrlimit(Resource, &Limit);
}

/// Reads a bounded amount, so that a child that never stops printing still runs out of time.
void readAvailable(Descriptor &From, std::string &Into) {
  char Chunk[1 << 16];
  for (int Round = 0; From && Round < 64; ++Round) {
    ssize_t Count = ::read(From.get(), Chunk, sizeof(Chunk));
    if (Count > 0)
      Into.append(Chunk, Count);
    else if (Count < 0 && (errno == EAGAIN || errno == EINTR))
      return;
    else
      From.close();
  }
}

/// The start of a log tells what went wrong first, and its end how the child died.
void dropMiddle(std::string &Log) {
  constexpr size_t Kept = size_t(16) << 20;
  if (Log.size() > 3 * Kept)
    Log.replace(Kept, Log.size() - 2 * Kept, "\n[...]\n");
}

} // namespace

struct Child::Pipes {
  Pipe In, Out, Err, ExecFailure;
};

/// True in the new child.
bool Child::fork(Pipes &P) {
  std::signal(SIGPIPE, SIG_IGN);
  std::fflush(nullptr);
  Parent = ::getpid();
  Pid = ::fork();
  if (Pid < 0)
    throw systemError("cannot start a process");
  // On both sides, since either may run first.
  ::setpgid(Pid, Pid);
  if (Pid == 0) {
    platform::dieWithParent();
    if (::getppid() != Parent)
      ::_exit(1);
    std::signal(SIGINT, SIG_DFL);
    std::signal(SIGTERM, SIG_DFL);
    setLimit(RLIMIT_CORE, 0);
    Descriptor::closeInherited({&P.In.Read, &P.Out.Write, &P.Err.Write, &P.ExecFailure.Write});
    ::dup2(P.Err.Write.get(), STDERR_FILENO);
    return true;
  }
  janitor::adopt(Pid);
  In = std::move(P.In.Write);
  Out = std::move(P.Out.Read);
  Err = std::move(P.Err.Read);
  for (const Descriptor *End : {&In, &Out, &Err})
    ::fcntl(End->get(), F_SETFL, O_NONBLOCK);
  return false;
}

Child::Child(const Command &C, std::optional<uint64_t> MemoryBytes) {
  std::string Name = C.Arguments.empty() ? "" : C.Arguments[0];
  std::optional<fs::path> Program = findProgram(Name);
  if (!Program)
    throw unsupportedError("missing-program", "cannot find the program '" + Name + "'");
  janitor::start();
  Pipes P;
  if (fork(P)) {
    ::dup2(P.In.Read.get(), STDIN_FILENO);
    ::dup2(P.Out.Write.get(), STDOUT_FILENO);
    std::signal(SIGPIPE, SIG_DFL);
    for (const auto &[Key, Value] : C.Env)
      ::setenv(Key.c_str(), Value.c_str(), 1);
    std::vector<char *> Argv(C.Arguments.size() + 1);
    for (size_t I = 0; I < C.Arguments.size(); ++I)
      Argv[I] = const_cast<char *>(C.Arguments[I].c_str());
    if (MemoryBytes)
      setLimit(RLIMIT_AS, *MemoryBytes);
    if (C.Directory.empty() || ::chdir(C.Directory.c_str()) == 0)
      ::execv(Program->c_str(), Argv.data());
    int Cause = errno;
    writeAll(P.ExecFailure.Write.get(), {reinterpret_cast<char *>(&Cause), sizeof(Cause)});
    ::_exit(127);
  }
  P.ExecFailure.Write.close();
  int Cause = 0;
  if (::read(P.ExecFailure.Read.get(), &Cause, sizeof(Cause)) > 0) {
    finish();
    throw unsupportedError("missing-program",
                           "cannot start '" + Name + "': " + std::strerror(Cause));
  }
}

Child::Child(const std::function<void(const Channel &)> &Body,
             std::optional<uint64_t> MemoryBytes) {
  janitor::start();
  Pipes P;
  if (!fork(P))
    return;
  P.ExecFailure.Write.close();
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  ::dup2(Descriptor(::open("/dev/null", O_RDONLY)).get(), STDIN_FILENO);
  if (MemoryBytes)
    setLimit(RLIMIT_AS, platform::addressSpaceInUse() + *MemoryBytes);
  int Code = 0;
  // Nothing may unwind into the frames that were copied from the parent.
  try {
    Body(Channel(P.In.Read.get(), P.Out.Write.get()));
  } catch (const std::exception &E) {
    writeAll(STDERR_FILENO, E.what());
    Code = 1;
  }
  std::fflush(nullptr);
  ::_exit(Code);
}

Child::~Child() { finish(); }

bool Child::isOurs() const { return !Ended && Parent == ::getpid(); }

bool Child::hasEnded() const {
  siginfo_t Info{};
  return !isOurs() || ::waitid(P_PID, Pid, &Info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         Info.si_pid == Pid;
}

void Child::drain() {
  readAvailable(Out, Output);
  readAvailable(Err, Errors);
  dropMiddle(Errors);
}

bool Child::exchange(std::string_view &Input, std::optional<Duration> Timeout,
                     const std::function<bool()> &Done) {
  Deadline Limit(Pid, Timeout);
  platform::widenPipe(In.get(), Input.size());
  std::chrono::microseconds Pause = 20us;
  while (!Done()) {
    if (mustStopWaiting()) {
      finish();
      throw interruptedError();
    }
    Heartbeat::beat();
    pollfd Watched[] = {{Input.empty() ? -1 : In.get(), POLLOUT, 0},
                        {Out.get(), POLLIN, 0},
                        {Err.get(), POLLIN, 0}};
    bool Active = false;
    if (Out || Err) {
      Active = ::poll(Watched, 3, std::min(Timeout.value_or(Glance), Glance).count()) > 0;
    } else if (!hasEnded()) {
      // Its pipes close a moment before it can be waited for.
      ::usleep(Pause.count());
      Pause = std::min<std::chrono::microseconds>(2 * Pause, Glance);
    }
    if (Watched[0].revents) {
      ssize_t Written = ::write(In.get(), Input.data(), std::min<size_t>(Input.size(), 1 << 20));
      if (Written >= 0)
        Input.remove_prefix(Written);
      else if (errno != EAGAIN && errno != EINTR)
        In.close();
    }
    bool Gone = !Active && hasEnded();
    drain();
    if (Done())
      break;
    if (Gone)
      return false;
    TimedOut = Limit.passed();
    if (TimedOut)
      return false;
  }
  TimedOut = false;
  return true;
}

std::string Child::takeErrors() {
  drain();
  return std::exchange(Errors, {});
}

ProcessResult Child::finish() {
  if (isOurs()) {
    janitor::killTree(Pid);
    ::kill(Pid, SIGKILL);
    int Status = 0;
    while (::waitpid(Pid, &Status, 0) < 0 && errno == EINTR) {
    }
    Ended.emplace();
    Ended->Elapsed = std::chrono::duration_cast<Duration>(Clock::now() - Started);
    Ended->How = TimedOut              ? Ending::TimedOut
                 : WIFSIGNALED(Status) ? Ending::Signalled
                                       : Ending::Exited;
    Ended->Code = WIFSIGNALED(Status) ? WTERMSIG(Status) : WEXITSTATUS(Status);
    Ended->Errors = takeErrors();
    for (Descriptor *End : {&In, &Out, &Err})
      End->close();
  }
  return Ended.value_or(ProcessResult{Ending::Signalled, SIGKILL});
}

} // namespace culprit
