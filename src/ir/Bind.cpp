#include "culprit/ir/Bind.h"

#include "Pack.h"
#include "Parse.h"
#include "Ptx.h"
#include "culprit/ir/CarryOver.h"
#include "culprit/ir/Results.h"
#include "culprit/launch/Symbols.h"
#include "culprit/ptx/Lift.h"
#include "culprit/support/Text.h"
#include "culprit/target/Target.h"

#include <fmt/format.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

using namespace llvm;
using culprit::launch::Arg;
using culprit::launch::BoundArg;

namespace culprit::ir {
namespace {

using Functions = std::vector<Function *>;

template <class Test> Functions definitions(const Module &M, Test Wanted) {
  Functions Found;
  for (Function &F : const_cast<Module &>(M))
    if (!F.isDeclaration() && Wanted(F))
      Found.push_back(&F);
  return Found;
}

std::vector<std::string> namesOf(const Functions &All) {
  std::vector<std::string> Names;
  for (const Function *F : All)
    Names.push_back(F->getName().str());
  return Names;
}

std::string listed(const Functions &All) {
  constexpr size_t Most = 8;
  std::vector<std::string> Names = namesOf(All);
  if (Names.size() > Most) {
    Names.resize(Most);
    Names.emplace_back("...");
  }
  return join(Names, ", ");
}

/// Whether `Name` is what the source called a function whose name is mangled.
bool hasSourceName(const Function &F, const std::string &Name) {
  std::string Plain;
  nonMicrosoftDemangle(F.getName(), Plain, /*CanHaveLeadingDot=*/true, /*ParseParams=*/false);
  return Plain == Name || Plain.starts_with(Name + "<") || Plain.ends_with("::" + Name);
}

bool isCalledByAnother(const Function &F) {
  return any_of(F.users(), [&](const User *U) {
    auto *Call = dyn_cast<CallBase>(U);
    return Call && Call->getFunction() != &F;
  });
}

Functions entryPoints(const Module &M) {
  Functions Kernels = definitions(M, target::isKernel);
  return Kernels.empty() ? definitions(M, std::not_fn(isCalledByAnother)) : Kernels;
}

std::string signatureOf(const Function &F, const std::vector<const Argument *> &Parameters) {
  std::vector<std::string> Shown;
  for (const Argument *P : Parameters) {
    raw_string_ostream Out(Shown.emplace_back());
    P->printAsOperand(Out);
  }
  return fmt::format("@{}({})", F.getName().str(), join(Shown, ", "));
}

/// Leaves zeros in place of poison and undef, and says which lanes they were in.
std::vector<launch::Definedness> takeUndefinedLanes(Arg &A, const Type &T) {
  auto *Vector = dyn_cast<FixedVectorType>(&T);
  auto *List = Vector ? std::get_if<Arg::List>(&A.Value) : nullptr;
  size_t Count = List ? List->Items.size() : Vector ? Vector->getNumElements() : 1;
  std::vector<launch::Definedness> Lanes;
  if (auto *Whole = std::get_if<Arg::Undefined>(&A.Value); Whole && !T.isAggregateType()) {
    Lanes.assign(Count, Whole->Kind);
    A = {};
  }
  for (size_t I = 0; List && I < Count; ++I)
    if (auto *Lane = std::get_if<Arg::Undefined>(&List->Items[I].Value)) {
      Lanes.resize(Count);
      Lanes[I] = Lane->Kind;
      List->Items[I] = {};
    }
  return Lanes;
}

BoundArg bindArgument(Packer &Values, const Arg &A, const Argument &P, const std::string &Place) {
  if (ptx::isLifted(*P.getParent()->getParent()))
    return bindPtxArgument(Values, A, P, Place);
  Type &T = *P.getType();
  if (Type *Pointee = P.hasByRefAttr() ? P.getParamByRefType() : P.getParamByValType()) {
    // A list stands for the value pointed to, even where that is one scalar.
    auto *List = std::get_if<Arg::List>(&A.Value);
    bool Wrapped =
        List && List->Items.size() == 1 && !Pointee->isAggregateType() && !Pointee->isVectorTy();
    // One with a type of its own may hold what the parameter's does not show, such as an address.
    const auto *Typed = Pointee->isPointerTy() ? nullptr : std::get_if<Arg::Copy>(&A.Value);
    BoundArg Bound = Typed ? Values.pack(*Typed, Place)
                           : Values.pack(Wrapped ? List->Items[0] : A, *Pointee, Place);
    if (uint64_t Size = P.getParent()->getDataLayout().getTypeAllocSize(Pointee);
        Bound.Data.size() != Size)
      misfit(Place, fmt::format("the parameter takes {}, not {}", plural(Size, "byte"),
                                Bound.Data.size()));
    Bound.How = BoundArg::Kind::ByValue;
    Bound.Align = P.getParamAlign().value_or(Align(Bound.Align)).value();
    return Bound;
  }
  auto *Local = std::get_if<Arg::Local>(&A.Value);
  if (Local && isLocalPointer(*P.getParent()->getParent(), T))
    return {.How = BoundArg::Kind::Local,
            .Align = uint32_t(P.getParamAlign().valueOrOne().value()),
            .LocalBytes = Local->Size};
  Arg Defined = A;
  std::vector<launch::Definedness> Lanes = takeUndefinedLanes(Defined, T);
  BoundArg Bound = Values.pack(Defined, T, Place);
  Bound.Lanes = std::move(Lanes);
  Bound.How = T.isPointerTy() ? BoundArg::Kind::Pointer : BoundArg::Kind::Value;
  return Bound;
}

/// `Prefix` is the dispatch's place in the launch file: nothing, or "before[0].".
launch::BoundDispatch bindDispatch(const Module &M, const launch::Dispatch &D, Packer &Values,
                                   const std::string &Prefix) {
  const Function &Kernel = findKernel(M, D.Kernel);
  launch::BoundDispatch Bound{Kernel.getName().str(), D.Grid, D.Block, D.SharedBytes,
                              std::vector<BoundArg>(Kernel.arg_size())};
  std::vector<target::AirParameter> Air = target::airParameters(Kernel);
  std::vector<const Argument *> Given;
  for (const Argument &P : Kernel.args()) {
    unsigned I = P.getArgNo();
    if (I < Air.size() && !P.getType()->isPointerTy() && Air[I].Kind != "buffer")
      Bound.Args[I] = {.How = BoundArg::Kind::DeviceFilled, .Name = Air[I].Kind, .Slot = I};
    else if (I < Air.size() && !Air[I].Kind.empty() && !Air[I].Kind.ends_with("buffer"))
      throw unsupportedError("parameter-type", "a launch cannot give a Metal " + Air[I].Kind);
    else
      Given.push_back(&P);
  }
  if (Given.size() != D.Args.size())
    misfit(Prefix + "args",
           fmt::format("{} given, but {} takes {}", plural(D.Args.size(), "argument"),
                       signatureOf(Kernel, Given), Given.size()));

  for (auto [Index, P] : enumerate(Given)) {
    unsigned I = P->getArgNo();
    try {
      Bound.Args[I] =
          bindArgument(Values, D.Args[Index], *P, fmt::format("{}args[{}]", Prefix, Index));
    } catch (const Error &E) {
      Diagnostic Problem = E.diagnostic();
      Problem.Message +=
          fmt::format(" (parameter {} of @{})", P->getNameOrAsOperand(), Bound.Kernel);
      throw Error(E.verdict(), Problem);
    }
    Bound.Args[I].Slot = I < Air.size() ? Air[I].Slot : I;
  }
  return Bound;
}

void checkGlobal(const Module &M, const launch::Buffer &B, const launch::Launch &L) {
  std::string Place = "globals." + B.Name;
  const GlobalVariable *G = M.getNamedGlobal(B.Name);
  if (!G) {
    std::vector<std::string> Names;
    for (const GlobalVariable &Other : M.globals())
      Names.push_back(Other.getName().str());
    misfit(Place, "the module has no variable of this name" + suggestion(B.Name, Names));
  }
  if (isLocalPointer(M, *G->getType()))
    misfit(Place, "the host cannot reach a variable in work-group memory");
  if (B.KeepsInitializer && !G->hasInitializer())
    misfit(Place, "the variable has no initialiser to keep; give its contents");

  Type *T = G->getValueType();
  uint64_t Size = T->isSized() ? M.getDataLayout().getTypeAllocSize(T).getFixedValue() : 0;
  // A declaration such as `external global [0 x i32]` takes its size from the launch.
  if (G->isDeclaration() && !Size)
    return;
  auto Check = [&](const std::string &Where, uint64_t Given) {
    if (Given != Size)
      misfit(Where, fmt::format("holds {}, but @{} has {}", plural(Given, "byte"), B.Name, Size));
  };
  if (!B.KeepsInitializer)
    Check(Place, B.Data.size());
  else if (Size % sizeOf(B.Type))
    misfit(Place, fmt::format("the variable's {} are not a whole number of {} elements",
                              plural(Size, "byte"), toString(B.Type)));
  for (const launch::Expectation &E : L.Expect)
    if (E.Name == B.Name)
      Check("expect." + B.Name, E.Data.size());
}

} // namespace

Function &findKernel(const Module &M, const std::string &Name) {
  if (Function *F = M.getFunction(Name); F && !F->isDeclaration())
    return *F;
  Functions All = definitions(M, [](const Function &) { return true; });
  if (All.empty())
    throw inputError("no-kernel", "the module defines no function");
  Functions Entries = entryPoints(M), Found = Entries;
  if (!Name.empty())
    std::erase_if(Found, [&](const Function *F) { return !hasSourceName(*F, Name); });
  if (Found.size() == 1)
    return *Found[0];
  if (Name.empty() || !Found.empty())
    throw inputError("no-kernel",
                     "cannot tell which function to run of " + listed(Found.empty() ? All : Found));
  std::string Hint = suggestion(Name, namesOf(All));
  throw inputError(
      "no-kernel",
      fmt::format("the module defines no kernel '{}'{}", Name,
                  Hint.empty() ? "; it has " + listed(Entries.empty() ? All : Entries) : Hint));
}

std::vector<std::string> entryNames(const Module &M) { return namesOf(entryPoints(M)); }

launch::BoundLaunch bind(const Module &M, const launch::Launch &L) {
  if (M.getDataLayout().isBigEndian())
    throw unsupportedError("big-endian", "launches for big-endian targets are not supported");
  launch::BoundLaunch Bound{.Buffers = L.Buffers,
                            .Globals = L.Globals,
                            .SubgroupSize = L.SubgroupSize,
                            .CheckGroups = L.CheckGroups};
  std::erase_if(Bound.Buffers, [Unused = setUpMemory(M, L)](const launch::Buffer &B) {
    return Unused.contains(B.Name);
  });
  Packer Values(M, Bound.Copies);
  for (auto [Index, D] : enumerate(L.Before))
    if (const Function *F = M.getFunction(D.Kernel); !D.IfPresent || (F && !F->isDeclaration()))
      Bound.Dispatches.push_back(bindDispatch(M, D, Values, fmt::format("before[{}].", Index)));
  Bound.Dispatches.push_back(bindDispatch(M, L.Main, Values, ""));
  for (const launch::Buffer &Global : L.Globals)
    checkGlobal(M, Global, L);
  for (const std::string &Name : launch::symbolsOf(Bound))
    if (const GlobalValue *G = M.getNamedValue(Name); !G || isLocalPointer(M, *G->getType()))
      misfit("@" + Name, "the module has no function, or variable in device memory, of this name");
  addUnlistedResults(M, Bound);
  return Bound;
}

} // namespace culprit::ir
