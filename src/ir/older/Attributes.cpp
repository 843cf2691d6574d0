// Attributes that an older LLVM lacks are hints, so they can go. Those with an older spelling keep
// as much of their promise as that can make.
#include "Older.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace culprit::ir::older {
namespace {

constexpr std::pair<Attribute::AttrKind, unsigned> Since[] = {
    {Attribute::AllocAlign, 15},
    {Attribute::AllocKind, 15},
    {Attribute::AllocatedPointer, 15},
    {Attribute::FnRetThunkExtern, 15},
    {Attribute::NoSanitizeBounds, 15},
    {Attribute::PresplitCoroutine, 15},
    {Attribute::Memory, 16},
    {Attribute::SkipProfile, 16},
    {Attribute::NoFPClass, 17},
    {Attribute::CoroDestroyOnlyWhenComplete, 18},
    {Attribute::DeadOnUnwind, 18},
    {Attribute::OptimizeForDebugging, 18},
    {Attribute::Writable, 18},
    {Attribute::HybridPatchable, 19},
    {Attribute::Initializes, 19},
    {Attribute::Range, 19},
    {Attribute::SanitizeNumericalStability, 19},
    {Attribute::CoroElideSafe, 20},
    {Attribute::NoDivergenceSource, 20},
    {Attribute::NoExt, 20},
    {Attribute::SanitizeRealtime, 20},
    {Attribute::SanitizeRealtimeBlocking, 20},
    {Attribute::SanitizeType, 20},
    {Attribute::Captures, 21},
    {Attribute::DeadOnReturn, 21},
    {Attribute::NoCreateUndefOrPoison, 22},
    {Attribute::SanitizeAllocToken, 22},
};

void addKeyword(AttrBuilder &B, const char *Keyword) {
  B.addAttribute(std::string(KeywordMark) + Keyword);
}

/// Folds each newer kind of memory into the one that it was split from. A kind is not printed when
/// it is treated like `Other`.
MemoryEffects withOldLocations(MemoryEffects Effects, unsigned Major) {
  if (Major < 21)
    Effects |= MemoryEffects(IRMemLocation::Other, Effects.getModRef(IRMemLocation::ErrnoMem));
  ModRefInfo Other = Effects.getModRef(IRMemLocation::Other);
  for (IRMemLocation Newer : {IRMemLocation::TargetMem0, IRMemLocation::TargetMem1}) {
    Effects |= MemoryEffects::inaccessibleMemOnly(Effects.getModRef(Newer));
    Effects = Effects.getWithModRef(Newer, Other);
  }
  return Major < 21 ? Effects.getWithModRef(IRMemLocation::ErrnoMem, Other) : Effects;
}

void addMemoryKeywords(AttrBuilder &B, MemoryEffects Effects) {
  if (Effects.doesNotAccessMemory())
    return addKeyword(B, "readnone");
  if (Effects.onlyReadsMemory())
    addKeyword(B, "readonly");
  else if (Effects.onlyWritesMemory())
    addKeyword(B, "writeonly");
  if (Effects.onlyAccessesArgPointees())
    addKeyword(B, "argmemonly");
  else if (Effects.onlyAccessesInaccessibleMem())
    addKeyword(B, "inaccessiblememonly");
  else if (Effects.onlyAccessesInaccessibleOrArgMem())
    addKeyword(B, "inaccessiblemem_or_argmemonly");
}

AttributeSet lower(LLVMContext &Context, AttributeSet Set, unsigned Major) {
  if (!Set.hasAttributes())
    return Set;
  AttrBuilder B(Context, Set);
  if (Set.hasAttribute(Attribute::Memory)) {
    MemoryEffects Effects = withOldLocations(Set.getMemoryEffects(), Major);
    B.addMemoryAttr(Effects);
    if (Major < 16)
      addMemoryKeywords(B, Effects);
  }
  if (Major < 21 && capturesNothing(Set.getCaptureInfo()))
    addKeyword(B, "nocapture");
  if (Major < 15 && Set.hasAttribute(Attribute::UWTable))
    B.addUWTableAttr(UWTableKind::Default);
  StringRef Frames = Set.getAttribute("frame-pointer").getValueAsString();
  if (Frames == "non-leaf-no-reserve" || (Major < 19 && Frames == "reserved"))
    B.addAttribute("frame-pointer", "non-leaf");
  for (auto [Kind, First] : Since)
    if (Major < First)
      B.removeAttribute(Kind);
  return AttributeSet::get(Context, B);
}

template <class Holder> void lowerAll(Holder &H, unsigned Major) {
  LLVMContext &Context = H.getContext();
  AttributeList List = H.getAttributes();
  SmallVector<AttributeSet> Parameters;
  for (unsigned I = 0; I < H.arg_size(); ++I)
    Parameters.push_back(lower(Context, List.getParamAttrs(I), Major));
  H.setAttributes(AttributeList::get(Context, lower(Context, List.getFnAttrs(), Major),
                                     lower(Context, List.getRetAttrs(), Major), Parameters));
}

} // namespace

void lowerAttributes(Module &M, unsigned Major) {
  for (Function &F : M) {
    // Each LLVM gives the intrinsics that it knows its own attributes.
    if (F.getIntrinsicID() != Intrinsic::not_intrinsic)
      F.setAttributes({});
    lowerAll(F, Major);
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        lowerAll(*Call, Major);
  }
}

} // namespace culprit::ir::older
