// The input is laid over a well-formed frame, so that zeros are a seed that stays right
// when the protocol changes.
#include "Fuzz.h"
#include "culprit/launch/Protocol.h"

using namespace culprit;
using namespace culprit::launch;

namespace {

template <class Message> std::string frameOf(bool (*Send)(const SendFrame &, Message), Message M) {
  std::string Frames;
  Send([&](std::string_view Frame) { return Frames += Frame, true; }, std::move(M));
  return Frames;
}

ReceiveFrame overlaid(std::string Frame, std::string_view Input) {
  Frame.resize(std::max(Frame.size(), Input.size()));
  for (size_t I = 0; I < Input.size(); ++I)
    Frame[I] = char(Frame[I] ^ Input[I]);
  return [Next = std::optional(Frame)]() mutable { return std::exchange(Next, std::nullopt); };
}

void fuzzJob(std::string_view Input) {
  Job Sample{.Image = Bytes("image")};
  Sample.Launch.Buffers = {{"b", ElementType::U64, Bytes("12345678"), {{0, "b", 0}}}};
  Sample.Launch.Dispatches = {
      {.Kernel = "k", .Args = {{.Data = "12345678", .Pointers = {{0, "b"}}}}}};
  if (auto J = receiveJob(overlaid(frameOf(sendJob, Sample), Input)))
    for (const Buffer &B : J->Launch.Buffers)
      test::mustHold("a buffer has a type", [&] { return B.Type <= ElementType::F64; });
}

void fuzzReport(std::string_view Input) {
  Report Sample;
  Sample.Result.Outputs = {{"b", Bytes("12345678")}};
  Sample.Result.Libraries = {"libdriver.so"};
  if (auto R = receiveReport(overlaid(frameOf(sendReport, Sample), Input)))
    test::mustHold("a report has a status",
                   [&] { return R->Result.How <= RunResult::Status::TimedOut; });
}

} // namespace

void test::fuzz(std::string_view Input) {
  if (Input.empty())
    return;
  if (Input[0] % 3 == 0)
    fuzzJob(Input.substr(1));
  else if (Input[0] % 3 == 1)
    fuzzReport(Input.substr(1));
  else
    decode<Opened>(*overlaid(encode(Opened{DeviceInfo()}), Input.substr(1))());
}
