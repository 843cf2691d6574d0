#include "StandIn.h"

#include "Binaries.h"
#include "culprit/support/Files.h"
#include "culprit/target/Target.h"

#include <fmt/format.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

namespace culprit::capture {
namespace {

constexpr const char *StandInFile = "libculprit-runtime.so";

std::string initialBytes(const llvm::GlobalVariable &G) {
  const llvm::DataLayout &Layout = G.getDataLayout();
  auto *Initial = const_cast<llvm::Constant *>(G.getInitializer());
  std::string Data(Layout.getTypeAllocSize(G.getValueType()), '\0');
  llvm::Type *Byte = llvm::Type::getInt8Ty(G.getContext());
  for (uint64_t At = 0; At < Data.size() && !Initial->isNullValue(); ++At)
    if (auto *Read = llvm::dyn_cast_or_null<llvm::ConstantInt>(
            ConstantFoldLoadFromConst(Initial, Byte, llvm::APInt(64, At), Layout)))
      Data[At] = static_cast<char>(Read->getZExtValue());
  return Data;
}

/// Those in a part of an initialiser that starts at byte `At`.
void addHeldAddresses(Message &Answer, const llvm::Constant &Part, uint64_t At,
                      const llvm::DataLayout &Layout) {
  if (!Part.needsRelocation())
    return;
  if (llvm::isa<llvm::ConstantAggregate>(Part)) {
    auto *Struct = llvm::dyn_cast<llvm::StructType>(Part.getType());
    for (auto [Index, Member] : llvm::enumerate(Part.operand_values()))
      addHeldAddresses(
          Answer, llvm::cast<llvm::Constant>(*Member),
          At + (Struct ? Layout.getStructLayout(Struct)->getElementOffset(Index).getFixedValue()
                       : Layout.getTypeAllocSize(Member->getType()).getFixedValue() * Index),
          Layout);
    return;
  }
  const auto *Cast = llvm::dyn_cast<llvm::PtrToIntOperator>(&Part);
  const llvm::Value *Address = Cast ? Cast->getPointerOperand() : &Part;
  llvm::APInt Offset(64, 0);
  if (Address->getType()->isPointerTy() && Layout.getTypeSizeInBits(Part.getType()) == 64)
    Address = Address->stripAndAccumulateConstantOffsets(Layout, Offset, true);
  if (!llvm::isa<llvm::GlobalObject>(Address))
    throw refusal("a variable starts with a number that is computed from an address");
  Answer.add(std::string(HeldAddressKey) + Address->getName().str(),
             pack({At, Offset.getZExtValue()}));
}

/// All that a kernel can leave the address of. A function gets a byte, for its address alone.
void addSymbols(Message &Answer, const llvm::Module &M) {
  for (const llvm::Function &F : M)
    if (F.hasAddressTaken())
      Answer.add(std::string(SymbolKey) + F.getName().str(), std::string(1, '\0'));
  for (const llvm::GlobalVariable &G : M.globals()) {
    if (!G.hasInitializer() || G.getName().starts_with("llvm.") ||
        target::targetOf(M).space(G.getAddressSpace()) == target::Space::Shared)
      continue;
    Answer.add(std::string(SymbolKey) + G.getName().str(), initialBytes(G));
    addHeldAddresses(Answer, *G.getInitializer(), 0, M.getDataLayout());
  }
}

Numbers parameterSizes(const llvm::Function &Kernel) {
  Numbers Sizes;
  for (const llvm::Argument &P : Kernel.args())
    Sizes.push_back(Kernel.getDataLayout().getTypeAllocSize(
        P.hasPointeeInMemoryValueAttr() ? P.getPointeeInMemoryValueType() : P.getType()));
  return Sizes;
}

} // namespace

bool wantsStandIn(const Options &O) {
  // A framework brings a runtime of its own, and needs more of it than the stand-in has.
  std::string Name = fs::path(O.Program.front()).filename();
  if (O.Simulate.empty() || Name.starts_with("python") || Name.starts_with("pytest") ||
      Name.ends_with(".py"))
    return false;
  if (auto Path = findProgram(O.Program.front());
      Path && readCudaProgram(*Path).LinksRuntimeStatically)
    throw inputError(
        "static-runtime",
        fmt::format("{} holds the CUDA runtime, so it cannot be simulated", O.Program.front()));
  return true;
}

void nameStandIn(const fs::path &Folder) {
  for (const char *Name :
       {"libcudart.so.12", "libcudart.so.13", "libamdhip64.so.5", "libamdhip64.so.6"})
    fs::create_symlink(StandInFile, Folder / Name);
}

Message describeModule(CodeFinder &Finder, const Message &Question, const std::string &Gpu) {
  const std::string &Binary = *Question.find("describe");
  Message Answer;
  try {
    bool IsCuda = Question.text("front") == "cuda";
    LoadedModule Loaded{.Image = IsCuda ? "" : codeObjectFor(Binary, Gpu)};
    Code *Ptx = IsCuda ? &Finder.read(ptxFor(Binary, Gpu)) : nullptr;
    for (const auto &[Key, Name] : Question.Fields) {
      if (Key != "kernel")
        continue;
      try {
        Code &Own = Ptx ? *Ptx : Finder.onlyCandidate(Name);
        if (!Own.kernel(Name))
          throw refusal("its PTX does not define it");
        Loaded.Kernels[Name] = &Own;
        Answer.add("kernel:" + Name, pack(parameterSizes(*Own.kernel(Name))));
      } catch (const Error &E) {
        Answer.add("lacking:" + Name, fmt::format("{} cannot run: {}", sourceName(Name), E.what()));
      }
    }
    llvm::SetVector<const Code *> Used(llvm::from_range, llvm::make_second_range(Loaded.Kernels));
    if (Ptx) {
      Used.insert(Ptx);
      llvm::StringRef Target = llvm::StringRef(Ptx->Text).split(".target sm_").second;
      uint64_t Number = 0;
      Target.consumeInteger(10, Number);
      Answer.add("target", pack({Number}));
    }
    for (const Code *Each : Used)
      addSymbols(Answer, *Each->Module);
    return Answer.add("module", Finder.add(Binary, std::move(Loaded)));
  } catch (const Error &E) {
    return Message().add("failure", E.what());
  }
}

} // namespace culprit::capture
