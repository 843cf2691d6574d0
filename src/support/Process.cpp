#include "culprit/support/Process.h"

#include "Child.h"
#include "Reply.h"
#include "culprit/support/Platform.h"

#include <fmt/format.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <poll.h>
#include <unistd.h>
#include <utility>

namespace culprit {
namespace {

constexpr size_t HeaderSize = sizeof(uint64_t);

std::string headerFor(std::string_view Message) { return encode(uint64_t(Message.size())); }

/// The bytes that the first message takes up, once all of them are there.
std::optional<size_t> wholeMessage(std::string_view Stream) {
  if (Stream.size() < HeaderSize)
    return std::nullopt;
  auto Size = decode<uint64_t>(Stream);
  return Size <= Stream.size() - HeaderSize ? std::optional(HeaderSize + Size) : std::nullopt;
}

std::string takeMessage(std::string &Stream) {
  size_t End = *wholeMessage(Stream);
  // A stream of frames keeps its memory from one to the next; a huge message takes it along.
  if (constexpr size_t Huge = size_t(16) << 20; End < Huge) {
    std::string Message = Stream.substr(HeaderSize, End - HeaderSize);
    Stream.erase(0, End);
    return Message;
  }
  std::string Message = std::exchange(Stream, Stream.substr(End));
  Message.resize(End);
  Message.erase(0, HeaderSize);
  return Message;
}

/// Grows `Into` only as bytes arrive, since a garbled length can be anything.
bool readExactly(int Fd, uint64_t Size, std::string &Into) {
  Into.reserve(std::min<uint64_t>(Size, uint64_t(1) << 30));
  char Chunk[1 << 16];
  while (Into.size() < Size) {
    ssize_t Count = ::read(Fd, Chunk, std::min<uint64_t>(sizeof(Chunk), Size - Into.size()));
    if (Count > 0)
      Into.append(Chunk, Count);
    else if (Count == 0 || errno != EINTR)
      return false;
  }
  return true;
}

std::string signalName(int Signal) {
  static const std::map<int, std::string> Names = {
      {SIGABRT, "SIGABRT"}, {SIGBUS, "SIGBUS"}, {SIGFPE, "SIGFPE"},   {SIGHUP, "SIGHUP"},
      {SIGILL, "SIGILL"},   {SIGINT, "SIGINT"}, {SIGKILL, "SIGKILL"}, {SIGPIPE, "SIGPIPE"},
      {SIGSEGV, "SIGSEGV"}, {SIGSYS, "SIGSYS"}, {SIGTERM, "SIGTERM"}, {SIGTRAP, "SIGTRAP"}};
  auto Found = Names.find(Signal);
  return Found != Names.end() ? Found->second : fmt::format("signal {}", Signal);
}

bool never() { return false; }

} // namespace

std::string ProcessResult::describe() const {
  if (How == Ending::TimedOut)
    return "ran out of time after " + formatDuration(Elapsed);
  return How == Ending::Signalled ? "was killed by " + signalName(Code)
                                  : fmt::format("exited with code {}", Code);
}

ProcessResult runCommand(const Command &C, const Limits &L) {
  Child Running(C, L.MemoryBytes);
  std::string_view Input = C.Input;
  Running.exchange(Input, L.Time, [&] {
    if (Input.empty())
      Running.closeInput();
    return false;
  });
  ProcessResult Result = Running.finish();
  Result.Output = std::move(Running.Output);
  return Result;
}

ProcessResult runForked(const std::function<std::string()> &Work, const Limits &L) {
  Child Running([&](const Channel &Parent) { Parent.send(makeReply(Work)); }, L.MemoryBytes);
  std::string_view Nothing;
  Running.exchange(Nothing, L.Time, never);
  ProcessResult Result = Running.finish();
  if (Result.succeeded() && wholeMessage(Running.Output))
    Result.Output = openReply(takeMessage(Running.Output));
  return Result;
}

bool Channel::send(std::string_view Message) const {
  platform::widenPipe(WriteFd, Message.size());
  return writeAll(WriteFd, headerFor(Message)) && writeAll(WriteFd, Message);
}

std::optional<std::string> Channel::receive() const {
  std::string Header, Message;
  if (readExactly(ReadFd, HeaderSize, Header) &&
      readExactly(ReadFd, decode<uint64_t>(Header), Message))
    return Message;
  return std::nullopt;
}

struct Server::State : Child {
  using Child::Child;
};

Server::Server(const Command &C, std::optional<uint64_t> MemoryBytes)
    : S(std::make_unique<State>(C, MemoryBytes)) {}

Server::Server(const std::function<void(const Channel &)> &Serve,
               std::optional<uint64_t> MemoryBytes)
    : S(std::make_unique<State>(Serve, MemoryBytes)) {}

Server::~Server() = default;

bool Server::send(std::string_view Message, std::optional<Duration> Timeout) {
  std::string Header = headerFor(Message);
  for (std::string_view Rest : {std::string_view(Header), Message}) {
    while (size_t Left = Rest.size())
      if (!S->exchange(Rest, Timeout, [&] { return Rest.size() < Left; }))
        return false;
  }
  return true;
}

std::optional<std::string> Server::receive(std::optional<Duration> Timeout) {
  std::string_view Nothing;
  if (!S->exchange(Nothing, Timeout, [&] { return wholeMessage(S->Output).has_value(); }))
    return std::nullopt;
  return takeMessage(S->Output);
}

std::string Server::takeErrors() { return S->takeErrors(); }

ProcessResult Server::finish() { return S->finish(); }

std::optional<size_t> Server::waitForAny(const std::vector<Server *> &Servers,
                                         std::optional<Duration> Timeout) {
  Clock::time_point Start = Clock::now();
  while (true) {
    std::vector<pollfd> Watched;
    for (size_t I = 0; I < Servers.size(); ++I) {
      Child &Running = *Servers[I]->S;
      if (wholeMessage(Running.Output) || Running.outputs()[0] < 0)
        return I;
      for (int Fd : Running.outputs())
        Watched.push_back({Fd, POLLIN, 0});
    }
    int Left = -1;
    if (Timeout)
      Left = std::clamp<int64_t>(
          std::chrono::ceil<Duration>(Start + *Timeout - Clock::now()).count(), 0, INT32_MAX);
    if (::poll(Watched.data(), Watched.size(), Left) <= 0)
      return std::nullopt;
    for (size_t I = 0; I < Watched.size(); ++I)
      if (Watched[I].revents)
        Servers[I / 2]->S->drain();
  }
}

} // namespace culprit
