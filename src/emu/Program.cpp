#include "Program.h"

#include <fmt/format.h>
#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/Endian.h>

using namespace llvm;

namespace culprit::emu {
namespace {

constexpr const char *TripleName = "amdgcn-amd-amdhsa";

LLVMDisasmContextRef createDisassembler(const std::string &Cpu, unsigned WaveSize) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUDisassembler();
  // Given a processor that it does not know, the disassembler ends the process.
  const Triple Amdgcn(TripleName);
  std::string Reason;
  const std::unique_ptr<MCSubtargetInfo> Known(
      TargetRegistry::lookupTarget(Amdgcn, Reason)->createMCSubtargetInfo(Amdgcn, "", ""));
  if (!Known->isCPUStringValid(Cpu))
    throw unsupported(fmt::format("LLVM's disassembler does not know '{}'", Cpu));
  const std::string Features = fmt::format("+wavefrontsize{}", WaveSize);
  return LLVMCreateDisasmCPUFeatures(TripleName, Cpu.c_str(), Features.c_str(), nullptr, 0, nullptr,
                                     nullptr);
}

/// Making one costs more than emulating a small kernel, so they last as long as the process.
LLVMDisasmContextRef disassemblerFor(const std::string &Cpu, unsigned WaveSize) {
  using Owner = std::unique_ptr<void, decltype(&LLVMDisasmDispose)>;
  static std::map<std::pair<std::string, unsigned>, Owner> Made;
  auto Found = Made.find({Cpu, WaveSize});
  if (Found == Made.end())
    Found = Made.emplace(std::pair(Cpu, WaveSize),
                         Owner(createDisassembler(Cpu, WaveSize), LLVMDisasmDispose))
                .first;
  return Found->second.get();
}

/// Bits that the hardware ignores, which older LLVM wrote in a way that today's disassembler
/// refuses.
struct IgnoredBits {
  StringLiteral Mnemonic;
  uint64_t Mask, Accepted;
};
constexpr IgnoredBits Repairs[] = {
    // The destination of the long form, which was left zero up to LLVM 15.
    {"v_cmpx_", 0xff, reg::Exec},
    // `abs`, `neg` and the result's `op_sel`, which came with either flag up to LLVM 16.
    {"v_permlane", 0xe000'0000'0000'6700, 0},
};

} // namespace

Program::Program(const CodeObject &Object, Memory &Global, unsigned WaveSize)
    : Object(Object), Global(Global), WaveSize(WaveSize), Decoded(Object.Code.Size / 4) {}

const Instruction &Program::decodeAt(uint64_t Address) {
  const uint64_t Offset = Address - Object.Code.Address;
  if (Offset % 4 || Offset / 4 >= Decoded.size())
    throw fault(fmt::format("a jump to {:#x}, which is not code", Address));
  const uint64_t Left = Object.Code.Size - Offset;
  char *Bytes = Global.at(Address, Left);
  char Text[512];
  const auto Disassemble = [&](char *From, uint64_t Count) {
    return LLVMDisasmInstruction(disassemblerFor(Object.Target.Cpu, WaveSize),
                                 reinterpret_cast<uint8_t *>(From), Count, Address, Text,
                                 sizeof Text);
  };
  size_t Size = Disassemble(Bytes, Left);
  for (const IgnoredBits &Repair : Repairs) {
    if (Size || Left < sizeof Repair.Mask)
      break;
    std::string Patched(Bytes, std::min<uint64_t>(Left, 12));
    support::endian::write64le(Patched.data(),
                               (support::endian::read64le(Bytes) & ~Repair.Mask) | Repair.Accepted);
    Size = Disassemble(Patched.data(), Patched.size());
    Size = Size && StringRef(Text).ltrim().starts_with(Repair.Mnemonic) ? Size : 0;
  }
  if (!Size)
    throw unsupported("LLVM cannot disassemble the instruction at " + Object.placeOf(Address));
  auto New = std::make_unique<Instruction>(
      decode(StringRef(Text).trim().str(), StringRef(Bytes, Size), Object.Target));
  New->Address = Address;
  return *(Decoded[Offset / 4] = std::move(New));
}

} // namespace culprit::emu
