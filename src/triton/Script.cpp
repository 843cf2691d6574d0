// The case as one script that needs only Triton and PyTorch.
#include "Investigation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace culprit::triton {
namespace {

using launch::ElementType;

constexpr uint64_t MostInlineElements = 64, MostCheckedElements = 8;

std::string torchType(ElementType Type) {
  constexpr std::array Names = {"int8",   "int16",  "int32",   "int64",    "uint8",   "uint16",
                                "uint32", "uint64", "float16", "bfloat16", "float32", "float64"};
  return Names.at(static_cast<size_t>(Type));
}

std::string pythonNumber(ElementType Type, uint64_t Bits) {
  std::string Text = launch::formatElement(Type, Bits);
  if (!isFloat(Type))
    return Text;
  double Value = launch::toDouble(Type, Bits);
  return std::isfinite(Value) ? Json(Value).dump() : "float('" + Text + "')";
}

/// The period, if the elements count up from 0 and start again.
std::optional<uint64_t> rampPeriod(const launch::Buffer &B) {
  auto Holds = [&](uint64_t Index, uint64_t Value) {
    return launch::loadElement(B.Data.view(), B.Type, Index) ==
           (isFloat(B.Type) ? launch::fromDouble(B.Type, double(Value)) : Value);
  };
  uint64_t Period = 0;
  while (Period < B.count() && Holds(Period, Period))
    ++Period;
  for (uint64_t Index = Period; Index < B.count(); ++Index)
    if (!Period || !Holds(Index, Index % Period))
      return std::nullopt;
  return Period;
}

class ScriptWriter {
public:
  ScriptWriter(const Case &C, Reduction &Into) : C(C), Into(Into) {}

  std::string buffers() {
    std::string Text;
    for (const launch::Buffer &B : C.Buffers)
      Text += fmt::format("{} = {}\n", variable(B.Name), contents(B));
    for (const launch::Buffer &B : C.Buffers)
      for (const launch::Pointer &Held : B.Pointers)
        Text += fmt::format("{}.view(torch.int64)[{}] = {}.data_ptr() + {}\n", variable(B.Name),
                            Held.At / sizeof(uint64_t), variable(Held.Buffer), Held.Offset);
    return Text;
  }

  /// A kernel that was reduced for a crash may not be valid, and so is only compiled.
  std::string launch(bool OnlyCompiles) {
    std::vector<std::string> Arguments;
    for (const Json &Argument : C.Spec.at("arguments"))
      Arguments.push_back(argument(Argument));
    for (const auto &[Name, Value] : C.Spec.at("options").items())
      Arguments.push_back(Name + "=" +
                          (Value.is_boolean() ? (Value ? "True" : "False") : Value.dump()));
    return fmt::format(
        fmt::runtime(OnlyCompiles ? "{0}.warmup({2}, grid=({1}))\n" : "{}[({})]({})\n"),
        C.Spec.at("kernel").get<std::string>(), fmt::join(C.grid(), ", "), join(Arguments, ", "));
  }

  /// Of the elements that were wrong or, where the code has undefined behaviour, of the first ones.
  std::string check(const interp::Reference &Reference) const {
    const std::vector<interp::Difference> &Wrong = Into.Obs.Differences;
    for (const interp::BufferState &B : Reference.Buffers) {
      std::vector<uint64_t> Indices = Wrong.empty() ? B.written() : std::vector<uint64_t>();
      for (const interp::Difference &D : Wrong)
        if (D.Buffer == B.name())
          Indices.push_back(D.Index);
      std::erase_if(Indices,
                    [&](uint64_t At) { return B.at(At).How == interp::Element::Kind::Free; });
      if (Indices.empty())
        continue;
      // From first to last, since those that differ most may lie anywhere.
      std::vector<uint64_t> Chosen;
      std::vector<std::string> Expected;
      for (uint64_t I = 0, Count = std::min<uint64_t>(Indices.size(), MostCheckedElements);
           I < Count; ++I) {
        Chosen.push_back(Indices[I * Indices.size() / Count]);
        Expected.push_back(pythonNumber(B.type(), B.at(Chosen.back()).Bits));
      }
      return fmt::format(
          "got = [{}[i].item() for i in [{}]]\n"
          "expected = [{}]\n"
          "print(\"expected\", expected)\n"
          "print(\"got     \", got)\n{}\n",
          variable(B.name()), fmt::join(Chosen, ", "), join(Expected, ", "),
          isFloat(B.type())
              ? fmt::format(
                    "torch.testing.assert_close(got, expected, rtol={}, atol=1e-6, equal_nan=True)",
                    sizeOf(B.type()) == 2 ? "2e-2" : "1e-3")
              : "assert got == expected");
    }
    return "torch.cuda.synchronize()\n";
  }

  std::string Imports;

private:
  /// It must hide nothing of the module, nor a name of the check.
  std::string variable(const std::string &Buffer) const {
    std::string Name = replaceAll(Buffer, ".", "_");
    std::string Source = "\n" + C.Spec.at("source").get<std::string>();
    bool Taken =
        Name == "got" || Name == "expected" || Name == "i" || Name == "torch" || Name == "os";
    for (const std::string &Use : {"def " + Name + "(", "\n" + Name + " =", " as " + Name + "\n"})
      Taken |= Source.find(Use) != std::string::npos;
    return Taken ? Name + "_tensor" : Name;
  }

  void needs(const std::string &Import) {
    if (Imports.find(Import) == std::string::npos)
      Imports += Import + "\n";
  }

  std::string contents(const launch::Buffer &B) {
    std::string Type = "torch." + torchType(B.Type);
    if (std::optional<uint64_t> Period = rampPeriod(B)) {
      if (Period == 1)
        return fmt::format("torch.zeros({}, dtype={}, device=\"cuda\")", B.count(), Type);
      return fmt::format(Period == B.count()
                             ? fmt::runtime("torch.arange({0}, device=\"cuda\").to({1})")
                             : fmt::runtime("(torch.arange({0}, device=\"cuda\") % {2}).to({1})"),
                         B.count(), Type, *Period);
    }
    if (B.count() <= MostInlineElements) {
      std::vector<std::string> Values;
      Values.reserve(B.count());
      for (uint64_t I = 0; I < B.count(); ++I)
        Values.push_back(pythonNumber(B.Type, launch::loadElement(B.Data.view(), B.Type, I)));
      return fmt::format("torch.tensor([{}], dtype={}, device=\"cuda\")", join(Values, ", "), Type);
    }
    std::string File = variable(B.Name) + ".bin";
    Into.Inputs[File] = B.Data.view();
    needs("from pathlib import Path");
    return fmt::format("torch.frombuffer(bytearray(Path(__file__).with_name(\"{}\").read_bytes()), "
                       "dtype={}).cuda()",
                       File, Type);
  }

  std::string tensor(const Json &Tensor) const {
    std::string Type = Tensor.at("dtype");
    auto B =
        std::ranges::find(C.Buffers, Tensor.at("buffer").get<std::string>(), &launch::Buffer::Name);
    if (B == C.Buffers.end())
      return fmt::format("torch.empty(0, dtype=torch.{}, device=\"cuda\")", Type);
    std::string Text = variable(B->Name);
    uint64_t Offset = Tensor.at("offset"), Size = sizeOf(B->Type);
    if (Offset)
      Text += Offset % Size ? fmt::format(".view(torch.uint8)[{}:]", Offset)
                            : fmt::format("[{}:]", Offset / Size);
    // Triton's own names are those of a tensor that was reinterpreted.
    if (Type.starts_with("fp") || Type == "bf16")
      return fmt::format("triton.reinterpret({}, tl.dtype(\"{}\"))", Text, Type);
    return Type == torchType(B->Type) && Offset % Size == 0 ? Text
                                                            : Text + ".view(torch." + Type + ")";
  }

  std::string argument(const Json &Argument) {
    if (Argument.contains("dtype"))
      return tensor(Argument);
    if (Argument.contains("descriptor")) {
      needs("from triton.tools.tensor_descriptor import TensorDescriptor");
      return fmt::format("TensorDescriptor({}, **{})", tensor(Argument.at("base")),
                         Argument["descriptor"].dump());
    }
    if (!Argument.contains("tuple"))
      return Argument.at("value");
    std::string Items;
    for (const Json &Item : Argument["tuple"])
      Items += argument(Item) + ", ";
    if (Argument.at("fields").empty())
      return "(" + Items + ")";
    needs("from collections import namedtuple");
    return fmt::format("namedtuple(\"Group\", {})({})", Argument["fields"].dump(), Items);
  }

  const Case &C;
  Reduction &Into;
};

std::string headOfScript(const Case &C, const Cause &Found, const oracle::Observation &Obs) {
  if (Obs.Result == Verdict::Crash)
    return fmt::format("# {} crashes on this kernel for {}.\n", Obs.Setup.Oracle, C.gpu());
  std::string Head = fmt::format("# {} compiles this kernel wrongly for {}{}.\n", Obs.Setup.Oracle,
                                 C.gpu(), Found.Pass ? ", from " + *Found.Pass + " on" : "");
  if (Obs.Differences.empty())
    Head += fmt::format("# A GPU may fault, or hide it: {}.\n",
                        replaceAll(Obs.Reason.Message, "\n", " "));
  return Head;
}

} // namespace

void writeScript(const Case &C, const interp::Reference *Reference, const Cause &Found,
                 Reduction &Into) {
  ScriptWriter Writer(C, Into);
  std::string Body = Writer.buffers();
  Body += Writer.launch(!Reference) + (Reference ? "\n" + Writer.check(*Reference) : "");
  std::string Head = headOfScript(C, Found, Into.Obs);
  if (!C.Spec.at("environment").empty())
    Head += fmt::format("import os\n\nos.environ.update({})\n\n", C.Spec["environment"].dump());
  Into.Source = C.Spec.at("source");
  Into.Script = fmt::format("{}{}import torch\n{}\n\n{}", Head, Writer.Imports, Into.Source, Body);
}

} // namespace culprit::triton
