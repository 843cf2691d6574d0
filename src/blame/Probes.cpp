#include "Probes.h"

#include "culprit/ir/Bind.h"
#include "culprit/ir/Module.h"
#include "culprit/rewrite/Signature.h"
#include "culprit/target/Target.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>

#include <fmt/format.h>

using namespace llvm;
using culprit::launch::ElementType;
using culprit::target::Family;

namespace culprit::blame {
namespace {

constexpr uint64_t MaxEntries = uint64_t(1) << 22;
constexpr char Untouched = '\xa5';

std::string logName(ElementType Type) { return fmt::format("culprit.log.{}", toString(Type)); }

/// How an element of the value is logged. Narrow integers are widened, and an i128 is two i64.
std::optional<ElementType> loggedAs(const Type *T) {
  const Type *Scalar = T->getScalarType();
  if (Scalar->is16bitFPTy())
    return Scalar->isHalfTy() ? ElementType::F16 : ElementType::BF16;
  if (Scalar->isFloatTy() || Scalar->isDoubleTy())
    return Scalar->isFloatTy() ? ElementType::F32 : ElementType::F64;
  if (T->isIntegerTy(128))
    return ElementType::I64;
  for (ElementType Wide : {ElementType::I8, ElementType::I16, ElementType::I32, ElementType::I64})
    if (Scalar->isIntegerTy() && Scalar->getIntegerBitWidth() <= 8 * sizeOf(Wide))
      return Wide;
  return std::nullopt;
}

unsigned lanesOf(const Type *T) {
  auto *Vector = dyn_cast<FixedVectorType>(T);
  return Vector ? Vector->getNumElements() : T->isIntegerTy(128) ? 2 : 1;
}

Value *inLoggedForm(IRBuilderBase &B, Value *V, ElementType Logged) {
  return isFloat(Logged) || V->getType()->isIntegerTy(128)
             ? V
             : B.CreateZExt(V, V->getType()->getWithNewBitWidth(8 * sizeOf(Logged)));
}

constexpr std::string_view AirPosition = "thread_position_in_grid";

/// Metal wants all positions and sizes to have the same number of dimensions.
Type *airPositionType(const Function &Kernel, const launch::Dispatch &D) {
  for (auto [Described, Parameter] : zip(target::airParameters(Kernel), Kernel.args()))
    if (StringRef(Described.Kind).contains("_position_in_") ||
        StringRef(Described.Kind).ends_with("_per_grid") ||
        Described.Kind == "threads_per_threadgroup")
      return Parameter.getType()->getWithNewBitWidth(32);
  Type *Word = Type::getInt32Ty(Kernel.getContext());
  bool IsFlat =
      launch::volume(D.Grid) * launch::volume(D.Block) == uint64_t(D.Grid[0]) * D.Block[0];
  return IsFlat ? Word : FixedVectorType::get(Word, 3);
}

Argument *findAirPosition(Function &Kernel) {
  for (auto [Described, Parameter] : zip(target::airParameters(Kernel), Kernel.args()))
    if (Described.Kind == AirPosition)
      return &Parameter;
  return nullptr;
}

/// The thread's place in the whole grid, in one dimension.
Value *position(IRBuilderBase &B, Function &Kernel, const launch::Dispatch &D, unsigned Dimension) {
  Module &M = *Kernel.getParent();
  auto Read = [&](std::string_view Stem) {
    std::string Name = fmt::format("llvm.{}.{}", Stem, "xyz"[Dimension]);
    return B.CreateCall(M.getOrInsertFunction(Name, B.getInt32Ty()));
  };
  auto FromIds = [&](std::string_view Group, std::string_view Thread) {
    Value *Start = B.CreateMul(Read(Group), B.getInt32(D.Block[Dimension]));
    return B.CreateAdd(Start, Read(Thread));
  };
  switch (target::targetOf(M).Id) {
  case Family::Nvptx:
    return FromIds("nvvm.read.ptx.sreg.ctaid", "nvvm.read.ptx.sreg.tid");
  case Family::Amdgpu:
    for (const char *Id : {"workitem", "workgroup", "cluster"})
      Kernel.removeFnAttr(fmt::format("amdgpu-no-{}-id-{}", Id, "xyz"[Dimension]));
    return FromIds("amdgcn.workgroup.id", "amdgcn.workitem.id");
  case Family::Spir: {
    FunctionCallee Id = M.getOrInsertFunction(
        "_Z13get_global_idj", M.getDataLayout().getIntPtrType(M.getContext()), B.getInt32Ty());
    cast<Function>(Id.getCallee())->setCallingConv(CallingConv::SPIR_FUNC);
    CallInst *Call = B.CreateCall(Id, B.getInt32(Dimension));
    Call->setCallingConv(CallingConv::SPIR_FUNC);
    return Call;
  }
  case Family::Air: {
    Value *All = findAirPosition(Kernel);
    auto *Vector = dyn_cast<FixedVectorType>(All->getType());
    if (Dimension >= (Vector ? Vector->getNumElements() : 1))
      break;
    return Vector ? B.CreateExtractElement(All, Dimension) : All;
  }
  case Family::Host:
    break;
  }
  throw unsupportedError("no-thread-id", "the kernel's threads cannot be told apart");
}

Value *emitThreadNumber(IRBuilderBase &B, Function &Kernel, const launch::Dispatch &D) {
  Value *Number = B.getInt32(0);
  for (unsigned Dimension : {2, 1, 0})
    if (uint32_t Extent = D.Grid[Dimension] * D.Block[Dimension]; Extent > 1) {
      Value *Place = B.CreateZExtOrTrunc(position(B, Kernel, D, Dimension), B.getInt32Ty());
      Number = B.CreateAdd(Place, B.CreateMul(Number, B.getInt32(Extent)));
    }
  return Number;
}

/// Adds an entry to the kernel's list in `!air.kernel`.
void describeForAir(Function &Kernel, unsigned Parameter, std::string_view Kind,
                    std::optional<unsigned> Slot) {
  MDBuilder Make(Kernel.getContext());
  auto Number = [&](unsigned N) {
    return Make.createConstant(ConstantInt::get(Type::getInt32Ty(Kernel.getContext()), N));
  };
  SmallVector<Metadata *> Entry{Number(Parameter), Make.createString("air." + std::string(Kind))};
  std::string TypeName = Slot ? "uchar" : "uint";
  if (Slot)
    Entry.append({Make.createString("air.location_index"), Number(*Slot), Number(1),
                  Make.createString("air.read_write"), Make.createString("air.address_space"),
                  Number(1), Make.createString("air.arg_type_size"), Number(1),
                  Make.createString("air.arg_type_align_size"), Number(1)});
  else if (unsigned Lanes = lanesOf(Kernel.getArg(Parameter)->getType()); Lanes > 1)
    TypeName += std::to_string(Lanes);
  Entry.append({Make.createString("air.arg_type_name"), Make.createString(TypeName),
                Make.createString("air.arg_name"),
                Make.createString(fmt::format("culprit{}", Parameter))});
  for (MDNode *Node : Kernel.getParent()->getNamedMetadata("air.kernel")->operands())
    if (mdconst::dyn_extract_or_null<Function>(Node->getOperand(0)) == &Kernel) {
      SmallVector<Metadata *> List(cast<MDNode>(Node->getOperand(2))->operands());
      List.push_back(MDNode::get(Kernel.getContext(), Entry));
      Node->replaceOperandWith(2, MDNode::get(Kernel.getContext(), List));
    }
}

/// The kernel with that many more pointers after its own parameters.
Function &withLogParameters(Function &Old, unsigned Count, const launch::Dispatch &D) {
  const target::Target &T = target::targetOf(*Old.getParent());
  std::vector<target::AirParameter> Described = target::airParameters(Old);
  if (any_of(Old.users(), IsaPred<CallBase>) || (T.Id == Family::Air && Described.empty()))
    throw unsupportedError("fixed-signature", "the kernel cannot take more parameters");
  unsigned Own = Old.arg_size();
  SmallVector<Type *> Types(Old.getFunctionType()->params());
  Types.append(Count, PointerType::get(Old.getContext(), T.GlobalSpace));
  if (T.Id == Family::Air && !findAirPosition(Old))
    Types.push_back(airPositionType(Old, D));

  Function &New = rewrite::moveToSignature(Old, Types);
  for (auto [From, To] : zip(Old.args(), New.args()))
    From.replaceAllUsesWith(&To);
  Old.eraseFromParent();
  New.removeFnAttr(Attribute::Memory);
  // These list the parameters, and OpenCL does without them.
  for (const char *Kind : {"addr_space", "access_qual", "type", "base_type", "type_qual", "name"})
    New.setMetadata(fmt::format("kernel_arg_{}", Kind), nullptr);

  unsigned Slot = 0;
  for (const target::AirParameter &P : Described)
    Slot = std::max(Slot, P.Slot + 1);
  for (unsigned Index = Own; T.Id == Family::Air && Index < New.arg_size(); ++Index)
    if (Index < Own + Count)
      describeForAir(New, Index, "buffer", Slot++);
    else
      describeForAir(New, Index, AirPosition, std::nullopt);
  return New;
}

/// How often the thread has been here before, but at most `Times`.
Value *emitTime(IRBuilderBase &B, IRBuilderBase &AtEntry, uint64_t Times) {
  if (Times == 1)
    return B.getInt32(0);
  BasicBlock &Entry = *AtEntry.GetInsertBlock();
  Value *Counter = IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(B.getInt32Ty());
  AtEntry.CreateStore(B.getInt32(0), Counter);
  Value *Time = B.CreateLoad(B.getInt32Ty(), Counter);
  Value *Step = B.CreateZExt(B.CreateICmpULT(Time, B.getInt32(Times)), B.getInt32Ty());
  B.CreateStore(B.CreateAdd(Time, Step), Counter);
  return Time;
}

} // namespace

uint64_t threadNumber(const launch::Dispatch &D, const interp::ThreadId &Id) {
  uint64_t Number = 0;
  for (unsigned Dimension : {2, 1, 0})
    Number = (Number * D.Grid[Dimension] + Id.Group[Dimension]) * D.Block[Dimension] +
             Id.Thread[Dimension];
  return Number;
}

bool canProbe(const Instruction &I) {
  return loggedAs(I.getType()) && !I.getType()->isScalableTy() && !I.isTerminator();
}

ProbedCase::ProbedCase(const ir::Case &C, const std::vector<Probe> &Probes, unsigned LlvmMajor)
    : Probed(C), Threads(launch::volume(C.Launch.Main.Grid) * launch::volume(C.Launch.Main.Block)) {
  ir::OwnedModule M = ir::parse(C.Ir);
  launch::Dispatch &Main = Probed.Launch.Main;
  Function &Original = ir::findKernel(*M, Main.Kernel);
  Main.Kernel = Original.getName();
  if (any_of(C.Launch.Before,
             [&](const auto &D) { return D.Kernel.empty() || D.Kernel == Main.Kernel; }))
    throw unsupportedError("fixed-signature", "the kernel is launched more than once");
  SmallVector<Instruction *> Code(make_pointer_range(instructions(Original)));

  std::map<ElementType, uint64_t> Lengths;
  uint64_t Total = 0;
  for (const Probe &P : Probes) {
    Type *T = Code[P.Instruction]->getType();
    Stretch &S = Stretches.emplace_back(P, *loggedAs(T), lanesOf(T));
    S.Start = Lengths[S.Type];
    uint64_t Length = SaturatingMultiply(Threads, S.rowLength());
    Total = SaturatingAdd(Total, Length);
    if (Total > MaxEntries)
      throw unsupportedError("log-too-large", "the launch is too large to log its values");
    Lengths[S.Type] += Length;
  }
  unsigned Parameter = Original.arg_size();
  Function &Kernel = withLogParameters(Original, Lengths.size(), Main);
  std::map<ElementType, Value *> Logs;
  for (const auto &[Type, Length] : Lengths) {
    Logs[Type] = Kernel.getArg(Parameter++);
    Probed.Launch.Buffers.push_back(
        {logName(Type), Type, Bytes(std::string(Length * sizeOf(Type), Untouched))});
    Main.Args.push_back({launch::Arg::Address{logName(Type)}});
  }

  IRBuilder<> AtEntry(&*Kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value *Thread = emitThreadNumber(AtEntry, Kernel, Main);
  for (const Stretch &S : Stretches) {
    Instruction *I = Code[S.Of.Instruction];
    IRBuilder<> B(I->getParent(), *I->getInsertionPointAfterDef());
    Value *Time = emitTime(B, AtEntry, S.Of.Times);
    Value *Place = B.CreateAdd(B.CreateMul(Thread, B.getInt32(S.Of.Times + 1)), Time);
    Value *Entry = B.CreateAdd(B.CreateMul(Place, B.getInt32(S.Lanes)), B.getInt32(S.Start));
    Value *Address = B.CreateGEP(B.getIntNTy(8 * sizeOf(S.Type)), Logs[S.Type], Entry);
    B.CreateAlignedStore(inLoggedForm(B, I, S.Type), Address, Align(sizeOf(S.Type)));
  }
  if (std::optional<std::string> Problem = ir::verify(*M))
    throw unsupportedError("cannot-probe", "the kernel cannot take probes: " + *Problem);
  Probed.Ir = ir::print(*M, LlvmMajor);
}

std::optional<ProbedCase::Entry> ProbedCase::locate(const interp::Difference &D) const {
  for (const Stretch &S : Stretches) {
    uint64_t Offset = D.Index - S.Start;
    if (D.Buffer != logName(S.Type) || Offset >= Threads * S.rowLength())
      continue;
    uint64_t Pattern = launch::loadElement(std::string(8, Untouched), S.Type, 0);
    return Entry{{S.Of.Instruction, Offset / S.rowLength(), Offset % S.rowLength() / S.Lanes},
                 S.Lanes > 1 ? std::optional<unsigned>(Offset % S.Lanes) : std::nullopt,
                 D.GotInstead.empty() && D.Got == Pattern};
  }
  return std::nullopt;
}

} // namespace culprit::blame
