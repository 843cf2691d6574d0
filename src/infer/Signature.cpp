#include "Signature.h"

#include "culprit/ir/Results.h"
#include "culprit/ptx/Lift.h"
#include "culprit/support/Diagnostic.h"
#include "culprit/target/Target.h"

#include <fmt/format.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/ScopedPrinter.h>

#include <llvm/Support/Regex.h>

using namespace llvm;
using culprit::launch::Arg;
using culprit::launch::Dim3;

namespace culprit::infer {
namespace {

constexpr uint64_t MostFields = 4096, MostPromised = 256 << 20, MostVariable = 1 << 20;

bool becomesPointer(const Value &V, unsigned Depth) {
  return any_of(V.users(), [&](const User *U) {
    // Of a sum, the base usually comes first.
    auto *I = dyn_cast<Instruction>(U);
    return isa<IntToPtrInst>(U) || (Depth && I && I->getOpcode() == Instruction::Add &&
                                    I->getOperand(0) == &V && becomesPointer(*I, Depth - 1));
  });
}

Arg makeValue(Type &T, const std::string &Name, const Supplier &From, bool MayBeUndefined = false) {
  if (T.isPointerTy())
    return From.Buffer(Name, 0);
  if (T.isIntegerTy() || T.isFloatingPointTy())
    return From.Number(T, MayBeUndefined);
  auto *Vector = dyn_cast<FixedVectorType>(&T);
  uint64_t Count = Vector           ? Vector->getNumElements()
                   : T.isArrayTy()  ? T.getArrayNumElements()
                   : T.isStructTy() ? T.getStructNumElements()
                                    : 0;
  if (Count == 0 || Count > MostFields)
    return {};
  Arg::List Fields;
  for (uint64_t I = 0; I < Count; ++I)
    Fields.Items.push_back(makeValue(*T.getContainedType(T.isStructTy() ? I : 0),
                                     fmt::format("{}_{}", Name, I), From,
                                     MayBeUndefined && Vector));
  return {Fields};
}

/// A launch file would read a name such as "0x1" or "nan" as a number.
std::string bufferName(const Argument &P) {
  StringRef Name = P.getName();
  bool Plain = !Name.empty() && isAlpha(Name[0]) && all_of(Name, isAlnum) &&
               !is_contained({"nan", "inf", "poison", "undef"}, Name) &&
               !P.getParent()->getParent()->getNamedGlobal(Name);
  return Plain ? Name.str() : fmt::format("arg_{}", P.getArgNo());
}

uint64_t promisedBytes(const Argument &P) {
  if (!P.getType()->isPointerTy())
    return 0;
  uint64_t Bytes = std::max(P.getDereferenceableBytes(), P.getDereferenceableOrNullBytes());
  if (Bytes > MostPromised)
    throw unsupportedError(
        "no-launch", fmt::format("a parameter is dereferenceable({}), too much to guess", Bytes));
  return Bytes;
}

std::vector<uint32_t> numbersOf(const Function &Kernel, StringRef Attribute) {
  std::vector<uint32_t> Numbers;
  for (StringRef Text : llvm::split(Kernel.getFnAttribute(Attribute).getValueAsString(), ','))
    if (uint32_t Number = 0; to_integer(Text.trim(), Number))
      Numbers.push_back(Number);
  return Numbers;
}

std::optional<Dim3> requiredShape(const Function &Kernel) {
  std::vector<uint32_t> Sizes = numbersOf(Kernel, "nvvm.reqntid");
  if (const MDNode *Node = Kernel.getMetadata("reqd_work_group_size"))
    for (const MDOperand &Size : Node->operands())
      if (auto *Number = mdconst::dyn_extract_or_null<ConstantInt>(Size))
        Sizes.push_back(Number->getLimitedValue(UINT32_MAX));
  if (Sizes.empty() || is_contained(Sizes, 0U))
    return std::nullopt;
  Sizes.resize(3, 1);
  return Dim3{Sizes[0], Sizes[1], Sizes[2]};
}

/// Whether threads that do not know their ids can still do other than repeat each other's work.
bool threadsInteract(const Function &Kernel) {
  static const Regex Collective("group|ctaid|atom|BuiltIn", Regex::IgnoreCase);
  auto Interacts = [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return I.isAtomic() || (Call && Call->isInlineAsm());
  };
  const Module &M = *Kernel.getParent();
  return !target::airParameters(Kernel).empty() || ptx::isLifted(M) ||
         any_of(M.global_values(),
                [](const GlobalValue &G) {
                  return G.isDeclaration() && Collective.match(G.getName());
                }) ||
         any_of(M, [&](const Function &F) { return any_of(instructions(F), Interacts); });
}

} // namespace

bool isAddress(const Value &V) {
  if (auto Lifted = isa<Instruction>(V) ? ptx::originOf(cast<Instruction>(V)) : std::nullopt)
    return Lifted->Element && Lifted->Element->isPointerTy();
  return V.getType()->isPointerTy() || (V.getType()->isIntegerTy(64) && becomesPointer(V, 2));
}

std::vector<Arg> makeArguments(const Function &Kernel, const Supplier &From) {
  const target::Target &Target = target::targetOf(*Kernel.getParent());
  std::vector<target::AirParameter> Air = target::airParameters(Kernel);
  std::vector<Arg> Args;
  for (const Argument &P : Kernel.args()) {
    Type &T = *P.getType();
    if (P.getArgNo() < Air.size() && !T.isPointerTy() && Air[P.getArgNo()].Kind != "buffer")
      continue;
    // The fields of a struct in PTX are our guess, which a reduction can change.
    if (P.hasByValAttr() && ptx::isLifted(*Kernel.getParent()))
      Args.push_back({Arg::Copy{llvm::to_string(*P.getParamByValType()),
                                {makeValue(*P.getParamByValType(), bufferName(P), From)}}});
    else if (Type *Pointee = P.hasByRefAttr() ? P.getParamByRefType() : P.getParamByValType())
      Args.push_back(makeValue(*Pointee, bufferName(P), From));
    else if (T.isPointerTy() && Target.space(T.getPointerAddressSpace()) == target::Space::Shared)
      Args.push_back(From.Local());
    else if (P.use_empty() && !From.SuppliesUnused && !P.hasNonNullAttr() && !promisedBytes(P) &&
             !P.hasAttribute(Attribute::Range) && !P.hasAttribute(Attribute::NoFPClass))
      Args.emplace_back();
    else
      Args.push_back(isAddress(P) ? From.Buffer(bufferName(P), promisedBytes(P))
                                  : makeValue(T, bufferName(P), From, true));
  }
  return Args;
}

std::vector<Dim3> blockShapes(const Function &Kernel, const Hints &Hinted) {
  if (target::targetOf(*Kernel.getParent()).Id == target::Family::Host)
    return {{1, 1, 1}};
  if (std::optional<Dim3> Shape = requiredShape(Kernel))
    return {*Shape};
  uint64_t Least = 1, Most = 1024;
  if (std::vector<uint32_t> Range = numbersOf(Kernel, "amdgpu-flat-work-group-size");
      Range.size() == 2)
    std::tie(Least, Most) = std::pair(std::max(Range[0], 1U), Range[1]);
  if (std::vector<uint32_t> Sizes = numbersOf(Kernel, "nvvm.maxntid"); !Sizes.empty()) {
    Sizes.resize(3, 1);
    Most = launch::volume({Sizes[0], Sizes[1], Sizes[2]});
  }
  std::vector<Dim3> Shapes = {{32, 1, 1},  {64, 1, 1}, {4, 1, 1},   {8, 1, 1}, {128, 1, 1},
                              {256, 1, 1}, {1, 1, 1},  {16, 16, 1}, {8, 8, 1}, {32, 8, 1}};
  auto Fits = [&](const Dim3 &Shape) {
    return launch::volume(Shape) >= Least && launch::volume(Shape) <= Most;
  };
  for (const auto &[Name, Shape] : Hinted.Blocks)
    if (Fits(Shape) &&
        (Kernel.getName() == Name || Kernel.getName().contains(std::to_string(Name.size()) + Name)))
      return {Shape};
  bool Parallel = readsThreadIds(Kernel);
  if (!Parallel && !(target::isKernel(Kernel) && threadsInteract(Kernel)) && Least == 1 &&
      none_of(*Kernel.getParent(),
              [](const Function &F) { return F.isIntrinsic() && F.isConvergent(); }))
    return {{1, 1, 1}};
  std::erase_if(Shapes, [&](const Dim3 &Shape) {
    return !Fits(Shape) || (Parallel && launch::volume(Shape) == 1);
  });
  return Shapes.empty() ? std::vector<Dim3>{{static_cast<uint32_t>(Least), 1, 1}} : Shapes;
}

bool readsThreadIds(const Function &Kernel) {
  static const Regex Id("[.%]tid[.]|laneid|workitem[.]id|mbcnt|get_(global|local)_(linear_)?id|"
                        "sub_group_local_id|InvocationI|thread[.]id|thread_(position|index)_in");
  return any_of(Kernel.getParent()->global_values(),
                [](const GlobalValue &G) {
                  return G.isDeclaration() && !G.use_empty() && Id.match(G.getName());
                }) ||
         any_of(target::airParameters(Kernel),
                [](const target::AirParameter &P) { return Id.match(P.Kind); });
}

std::optional<unsigned> guessedSubgroupSize(const Function &Kernel) {
  static const Regex BuiltIn("sub_group|Subgroup|__spirv_Group");
  const Module &M = *Kernel.getParent();
  const target::Target &Target = target::targetOf(M);
  if (Target.Id != target::Family::Spir || target::fixedSubgroupSize(Kernel) ||
      none_of(M.global_values(), [](const GlobalValue &G) {
        return G.isDeclaration() && !G.use_empty() && BuiltIn.match(G.getName());
      }))
    return std::nullopt;
  return Target.SubgroupSize;
}

bool isMain(const Function &Kernel) { return Kernel.getName() == "main"; }

std::vector<const GlobalVariable *> inputVariables(const Function &Kernel) {
  const Module &M = *Kernel.getParent();
  bool OthersRanFirst = !isMain(Kernel) && target::targetOf(M).Id == target::Family::Host;
  std::vector<const GlobalVariable *> Inputs;
  for (const GlobalVariable &G : M.globals()) {
    Type *T = G.getValueType();
    if (G.use_empty() || !G.hasName() || G.isThreadLocal() ||
        (T->isSized() && M.getDataLayout().getTypeAllocSize(T).getKnownMinValue() > MostVariable))
      continue;
    // Names with two underscores are the runtime's, and weak ones stand for built-in variables.
    bool Open = G.isDeclaration() && !G.getName().starts_with("__") &&
                !G.hasExternalWeakLinkage() &&
                target::targetOf(M).space(G.getAddressSpace()) != target::Space::Shared;
    bool OnlyWritten = all_of(G.users(), [&](const User *U) {
      const auto *Store = dyn_cast<StoreInst>(U);
      return Store && Store->getValueOperand() != &G;
    });
    if (Open || (OthersRanFirst && ir::isVisibleResult(G) && !OnlyWritten &&
                 !G.getInitializer()->needsRelocation()))
      Inputs.push_back(&G);
  }
  return Inputs;
}

} // namespace culprit::infer
