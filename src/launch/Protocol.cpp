#include "culprit/launch/Protocol.h"

#include <algorithm>

namespace culprit::launch {
namespace {

constexpr uint64_t FrameSize = 1 << 20;

std::vector<Bytes *> buffersOf(Job &J) {
  std::vector<Bytes *> All;
  for (auto *Group : {&J.Launch.Buffers, &J.Launch.Copies, &J.Launch.Globals})
    for (Buffer &B : *Group)
      All.push_back(&B.Data);
  return All;
}

std::vector<Bytes *> buffersOf(Report &R) {
  std::vector<Bytes *> All;
  All.reserve(R.Result.Outputs.size());
  for (Output &O : R.Result.Outputs)
    All.push_back(&O.Data);
  return All;
}

template <class Message> bool send(const SendFrame &Send, Message Body) {
  Head<Message> First{std::move(Body), {}};
  std::vector<Bytes> Large;
  for (Bytes *Data : buffersOf(First.Body)) {
    First.Following.push_back(Data->size() > FrameSize ? Data->size() : 0);
    if (First.Following.back())
      Large.push_back(std::exchange(*Data, {}));
  }
  if (!Send(encode(First)))
    return false;
  for (const Bytes &Data : Large)
    for (size_t At = 0; At < Data.size(); At += FrameSize)
      if (!Send(Data.view().substr(At, FrameSize)))
        return false;
  return true;
}

void require(bool Holds) {
  if (!Holds)
    throw unsupportedError("bad-message", "the parts of a message do not fit together");
}

/// The reader takes any number for an enumerator, and these ones index tables.
bool isInRange(const Job &J) {
  return std::ranges::all_of(
      std::array{&J.Launch.Buffers, &J.Launch.Copies, &J.Launch.Globals}, [](const auto *Group) {
        return std::ranges::all_of(*Group,
                                   [](const Buffer &B) { return B.Type <= ElementType::F64; });
      });
}
bool isInRange(const Report &R) { return R.Result.How <= RunResult::Status::TimedOut; }

template <class Message> std::optional<Message> receive(const ReceiveFrame &Receive) {
  std::optional<std::string> Frame = Receive();
  if (!Frame)
    return std::nullopt;
  auto First = decode<Head<Message>>(*Frame);
  std::vector<Bytes *> Buffers = buffersOf(First.Body);
  require(isInRange(First.Body) && Buffers.size() == First.Following.size());
  for (size_t I = 0; I < Buffers.size(); ++I) {
    uint64_t Size = First.Following[I];
    std::string Data;
    while (Data.size() < Size) {
      Frame = Receive();
      if (!Frame)
        return std::nullopt;
      require(Frame->size() == std::min(FrameSize, Size - Data.size()));
      // Only now, and within bounds, since a garbled size can be anything.
      if (Data.empty())
        Data.reserve(std::min(Size, uint64_t(1) << 32));
      Data += *Frame;
    }
    if (Size)
      *Buffers[I] = Bytes(std::move(Data));
  }
  return std::move(First.Body);
}

} // namespace

uint64_t countFrames(const std::vector<uint64_t> &Following) {
  uint64_t Count = 0;
  for (uint64_t Size : Following)
    Count += (Size + FrameSize - 1) / FrameSize;
  return Count;
}

bool sendJob(const SendFrame &Send, Job J) { return send(Send, std::move(J)); }
bool sendReport(const SendFrame &Send, Report R) { return send(Send, std::move(R)); }
std::optional<Job> receiveJob(const ReceiveFrame &Receive) { return receive<Job>(Receive); }
std::optional<Report> receiveReport(const ReceiveFrame &Receive) {
  return receive<Report>(Receive);
}

} // namespace culprit::launch
