#include "Recipe.h"

#include "Signature.h"
#include "culprit/ir/Results.h"
#include "culprit/support/Text.h"
#include "culprit/target/Target.h"

#include <fmt/format.h>
#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MathExtras.h>

using namespace culprit::launch;

namespace culprit::infer {
namespace {

constexpr uint64_t TrialSharedBytes = 128 << 10, UnsizedVariableBytes = 4096;
constexpr int64_t Sizes[] = {16, 64, 8, 4, 32, 256, 1, 2, 3, 5, 100};
/// Launches can share a compile only if their variables agree, so there are few settings. A pair
/// needs no compile.
constexpr unsigned VariableSettings = 4, VariableSettingsOfPair = 32;
constexpr Draw VariableDraws[] = {Draw::Small, Draw::Mixed, Draw::Known, Draw::Wide};
constexpr unsigned MostBitsToEnumerate = 8;

Draw anyDraw(Random &Rng) {
  return static_cast<Draw>(Rng.below(static_cast<uint64_t>(Draw::Count)));
}

bool hasDynamicShared(const llvm::Module &M) {
  return llvm::any_of(M.globals(), [&](const llvm::GlobalVariable &G) {
    return G.isDeclaration() &&
           target::targetOf(M).space(G.getAddressSpace()) == target::Space::Shared;
  });
}

const llvm::Type &irTypeOf(ElementType Type, llvm::LLVMContext &Context) {
  switch (Type) {
  case ElementType::F16:
    return *llvm::Type::getHalfTy(Context);
  case ElementType::BF16:
    return *llvm::Type::getBFloatTy(Context);
  case ElementType::F32:
    return *llvm::Type::getFloatTy(Context);
  case ElementType::F64:
    return *llvm::Type::getDoubleTy(Context);
  default:
    return *llvm::Type::getIntNTy(Context, 8 * sizeOf(Type));
  }
}

/// As a number where a launch file can hold it exactly, and else as bits.
Arg asArgument(const llvm::Type &T, const llvm::APInt &Bits) {
  if (T.isFloatingPointTy()) {
    llvm::APFloat Number(T.getFltSemantics(), Bits);
    bool Inexact = false;
    Number.convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmNearestTiesToEven, &Inexact);
    if (!Inexact && !Number.isNaN())
      return {Number.convertToDouble()};
  } else if (Bits.getBitWidth() == 1 || (!Bits.isNegative() && Bits.isIntN(64))) {
    return {Bits.getZExtValue()};
  } else if (Bits.isSignedIntN(64)) {
    return {Bits.getSExtValue()};
  }
  return {Arg::Bits{llvm::toString(Bits, 16, /*Signed=*/false)}};
}

} // namespace

bool Recipe::hasVariedContents() const {
  return isVaried(Contents) && llvm::all_of(llvm::make_second_range(Content), isVaried);
}

LaunchMaker::LaunchMaker(const llvm::Function &Kernel, const Options &O)
    : Shapes(blockShapes(Kernel, O.Hinted)),
      IsCallee(!target::isKernel(Kernel) && !isMain(Kernel) && !readsThreadIds(Kernel)),
      Kernel(Kernel), IsPair(O.Changed != nullptr), Variables(inputVariables(Kernel)),
      SubgroupSize(guessedSubgroupSize(Kernel)) {
  Source.addConstants(*Kernel.getParent());
  if (O.Changed)
    Source.addConstants(*O.Changed);
  for (uint64_t Value : O.Hinted.Integers)
    Source.addInteger(Value);
}

Bytes LaunchMaker::drawContents(const Buffer &B, uint64_t Size, Draw Kind, int64_t Given,
                                Random Rng) const {
  // Drawing is slower than the trial itself, so a long buffer repeats its start.
  constexpr uint64_t ShortPeriod = 67, LongPeriod = 1021;
  auto Layout = Known.find(B.Name);
  bool Short = Layout != Known.end() && Layout->second.MostUsed <= ShortPeriod * sizeOf(B.Type);
  uint64_t Drawn = std::min(Size, (Short ? ShortPeriod : LongPeriod) * sizeOf(B.Type));
  const llvm::Type &T = irTypeOf(B.Type, Kernel.getContext());
  std::string Data(Size, 0);
  for (uint64_t I = 0; I < Drawn / sizeOf(B.Type); ++I)
    storeElement(Data, B.Type, I,
                 Source.draw(T, Kind, Kind == Draw::Index ? I : Given, Rng).getZExtValue());
  for (uint64_t At = Drawn; At < Size; At *= 2)
    std::copy_n(Data.begin(), std::min(At, Size - At), Data.begin() + At);
  return Bytes(std::move(Data));
}

void LaunchMaker::addBuffer(Launch &L, const std::string &Name, const Recipe &R,
                            const Watch *Trial) {
  const Layout &Shape = Known[Name];
  Buffer B{Name,
           Shape.Addresses.empty() ? Shape.Type.value_or(ElementType::I32) : ElementType::I64};
  Watch::Use Used{.End = Shape.Lead + Shape.Room, .Read = true};
  if (Trial)
    Used = Trial->Uses.contains(Name) ? Trial->Uses.at(Name) : Watch::Use();
  uint64_t LastAddress = Shape.Addresses.empty() ? 0 : *Shape.Addresses.rbegin() + 8;
  uint64_t Size = llvm::alignTo(
      std::max({Used.End, Shape.Lead + std::max<uint64_t>(Shape.LeastBytes, 1), LastAddress}),
      sizeOf(B.Type));
  // A buffer that holds addresses describes an array, so its other fields are lengths.
  Draw Kind = R.Content.contains(Name)  ? R.Content.at(Name)
              : Shape.Addresses.empty() ? R.Contents
                                        : Draw::Size;
  // What is only written starts as zeros, unless a store of zero could then go missing unseen.
  B.Data = Used.Read || Size <= sizeof(uint64_t)
               ? drawContents(B, Size, Kind, R.Size, Random(R.Seed * 1000 + L.Buffers.size()))
               : Bytes(std::string(Size, 0));
  for (uint64_t At : Shape.Addresses) {
    std::string Inner = fmt::format("{}_at{}", Name, At - std::min(At, Shape.Lead));
    if (std::ranges::count(B.Pointers, Inner, &Pointer::Buffer) == 0)
      B.Pointers.push_back({At, Inner, static_cast<int64_t>(Known[Inner].Lead)});
  }
  L.Buffers.push_back(B);
  BufferNames.push_back(Name);
  for (const Pointer &P : B.Pointers)
    addBuffer(L, P.Buffer, R, Trial);
}

void LaunchMaker::addVariable(Launch &L, const llvm::GlobalVariable &G, const Recipe &R) const {
  if (G.hasInitializer() && !R.Variables)
    return;
  llvm::Type &T = *G.getValueType();
  uint64_t Size = T.isSized() ? G.getDataLayout().getTypeAllocSize(&T).getFixedValue() : 0;
  Buffer B{G.getName().str(), ir::elementTypeOf(T, *G.getParent())};
  B.Data = drawContents(B, Size ? Size : UnsizedVariableBytes,
                        VariableDraws[R.Variables % std::size(VariableDraws)], 0,
                        Random(stableHash(B.Name) + R.Variables));
  // With a setting beyond the usual ones, an address may be null or misaligned.
  uint64_t Oddity =
      R.Variables < VariableSettings ? 0 : Random(stableHash(B.Name) + R.Variables).below(4);
  if (T.isPointerTy() && Oddity == 3) {
    B.Data = Bytes(std::string(Size, 0));
  } else if (T.isPointerTy() && Size == sizeof(uint64_t)) {
    // Launches that share a compile share this buffer too, so it follows no recipe.
    Buffer Pointee{B.Name + "_at0", ElementType::I32};
    Pointee.Data = drawContents(Pointee, UnsizedVariableBytes / 4, Draw::Small, 0, Random(Size));
    B.Pointers.push_back({0, Pointee.Name, static_cast<int64_t>(Oddity)});
    L.Buffers.push_back(std::move(Pointee));
  }
  L.Globals.push_back(std::move(B));
}

llvm::APInt LaunchMaker::scalar(const Recipe &R, size_t Index) const {
  if (R.Scalar.contains(Index))
    return R.Scalar.at(Index);
  Random Rng(Random(R.Seed).next() + Index * Index);
  return Source.draw(*ScalarTypes[Index], R.Scalars, R.Scalars == Draw::Index ? Index : R.Size,
                     Rng);
}

Launch LaunchMaker::prepare(const Recipe &R, const Watch *Trial, uint64_t Slack) {
  Launch L{.Main = {Kernel.getName().str(), {R.Groups, 1, 1}, R.Block}, .Inferred = true};
  L.SubgroupSize = SubgroupSize;
  uint64_t Shared =
      Trial ? llvm::alignTo(std::max<uint64_t>(Trial->SharedEnd, 1), 16) : TrialSharedBytes;
  if (hasDynamicShared(*Kernel.getParent()))
    L.Main.SharedBytes = Shared;
  ScalarTypes.clear();
  BufferNames.clear();
  PointerNames.clear();
  auto Number = [&](const llvm::Type &T, bool MayBeUndefined) -> Arg {
    size_t Index = ScalarTypes.size();
    ScalarTypes.push_back(&T);
    if (MayBeUndefined && R.Undefined.contains(Index))
      return {Arg::Undefined{R.Undefined.at(Index)}};
    return asArgument(T, scalar(R, Index));
  };
  auto Address = [&](const std::string &Name, uint64_t LeastBytes) -> Arg {
    Known[Name].LeastBytes = LeastBytes + Slack;
    addBuffer(L, Name, R, Trial);
    PointerNames.push_back(Name);
    Placement To = R.Pointer.contains(Name) ? R.Pointer.at(Name) : Placement{Name};
    if (To.Buffer.empty())
      return {};
    return {Arg::Address{To.Buffer, static_cast<int64_t>(Known[To.Buffer].Lead) + To.Offset}};
  };
  L.Main.Args = makeArguments(
      Kernel, {Number, Address, [&]() -> Arg { return {Arg::Local{Shared}}; }, IsPair});
  if (R.Example)
    for (auto [Own, Given] : llvm::zip(L.Main.Args, *R.Example))
      if (!std::holds_alternative<Arg::Address>(Given.Value))
        Own = Given;
  for (const llvm::GlobalVariable *G : Variables)
    addVariable(L, *G, R);
  return L;
}

bool LaunchMaker::hasInputs() const {
  return !ScalarTypes.empty() || !BufferNames.empty() || !Variables.empty() || Shapes.size() > 1;
}

std::vector<Recipe> LaunchMaker::allRecipes() const {
  unsigned Bits = 0;
  for (const llvm::Type *T : ScalarTypes)
    Bits += T->getScalarSizeInBits();
  std::vector<Recipe> All;
  for (unsigned Value = 0; Bits && Bits <= MostBitsToEnumerate && Value < 1U << Bits; ++Value) {
    Recipe &R = All.emplace_back(Shapes.front());
    for (unsigned Low = 0; const auto &[Index, T] : llvm::enumerate(ScalarTypes)) {
      R.Scalar[Index] = llvm::APInt(Bits, Value).extractBits(T->getScalarSizeInBits(), Low);
      Low += T->getScalarSizeInBits();
    }
  }
  return All;
}

Recipe LaunchMaker::randomRecipe(Random &Rng) const {
  Recipe R{.Block = pick(Shapes, Rng),
           .Size = pick(Sizes, Rng),
           .Scalars = Rng.below(3) ? anyDraw(Rng) : Draw::Mixed,
           .Contents = anyDraw(Rng),
           .Seed = Rng.next()};
  R.Groups = Shapes.size() > 1 ? 1 + Rng.below(2) : 1;
  if (!Variables.empty())
    R.Variables = Rng.below(IsPair ? VariableSettingsOfPair : VariableSettings);
  return R;
}

void LaunchMaker::varyScalar(Recipe &R, Random &Rng) const {
  size_t Which = Rng.below(ScalarTypes.size()), Other = Rng.below(ScalarTypes.size());
  const llvm::Type &T = *ScalarTypes[Which];
  uint64_t Choice = Rng.below(8);
  if (Choice == 0 && IsCallee) {
    R.Undefined[Which] = IsPair && Rng.below(2) ? Definedness::Undef : Definedness::Poison;
  } else if (Choice == 1) {
    // Equal operands, in every lane.
    for (auto [Index, Each] : llvm::enumerate(ScalarTypes))
      if (Each == &T)
        R.Scalar[Index] = scalar(R, Which);
  } else if (Choice <= 3 && ScalarTypes[Other] == &T && Other != Which) {
    llvm::APInt Same = scalar(R, Other);
    R.Scalar[Which] = T.isFloatingPointTy()
                          ? pick(std::array{Same, Same ^ Same.getSignMask(Same.getBitWidth())}, Rng)
                          : pick(std::array{Same, Same, Same + 1, Same - 1, -Same, ~Same}, Rng);
  } else {
    R.Scalar[Which] =
        Source.draw(T, Rng.below(2) ? anyDraw(Rng) : Draw::Known, pick(Sizes, Rng), Rng);
  }
}

void LaunchMaker::varyPointer(Recipe &R, Random &Rng) const {
  std::string Which = pick(PointerNames, Rng);
  R.Pointer[Which] = Rng.below(6) ? Placement{pick(PointerNames, Rng),
                                              pick(std::array{0, 0, 0, 1, 2, 4, 4, 8, 16}, Rng)}
                                  : Placement();
}

Recipe LaunchMaker::vary(Recipe R, Random &Rng) const {
  R.Example = nullptr;
  uint64_t Choice = Rng.below(12);
  if (Choice == 0 && Shapes.size() > 1)
    R.Block = pick(Shapes, Rng);
  else if (Choice == 1 && R.Scalars == Draw::Size)
    R.Size = pick(Sizes, Rng);
  else if (Choice <= 3 && IsCallee && !PointerNames.empty())
    varyPointer(R, Rng);
  else if (!ScalarTypes.empty() && (Choice <= 8 || BufferNames.empty()))
    varyScalar(R, Rng);
  else if (std::string Which = BufferNames.empty() || Choice > 10 ? "" : pick(BufferNames, Rng);
           !Which.empty())
    R.Content[Which] = anyDraw(Rng);
  else
    R.Seed = Rng.next();
  return R;
}

} // namespace culprit::infer
