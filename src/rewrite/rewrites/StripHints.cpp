// A site is one family of hints on one instruction or function. What the ABI needs stays, and so do
// `convergent`, the marks of a kernel and the attributes of intrinsics.
#include "Table.h"

#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace culprit::rewrite {
namespace {

struct Family {
  std::string_view Part;
  std::vector<StringRef> Metadata;
  std::vector<StringRef> Attributes;
  std::vector<Intrinsic::ID> Calls;
};

const Family Families[] = {
    {"alias",
     {"tbaa", "tbaa.struct", "alias.scope", "noalias", "noalias.addrspace"},
     {"noalias"},
     {Intrinsic::experimental_noalias_scope_decl}},
    {"invariance",
     {"invariant.load", "invariant.group", "amdgpu.noclobber"},
     {},
     {Intrinsic::invariant_end, Intrinsic::invariant_start}},
    {"memory",
     {},
     {"memory", "readnone", "readonly", "writeonly", "captures", "initializes", "writable",
      "dead_on_unwind", "dead_on_return"}},
    {"range",
     {"range", "nonnull", "noundef", "align", "dereferenceable", "dereferenceable_or_null",
      "nofpclass"},
     {"range", "nonnull", "noundef", "dereferenceable", "dereferenceable_or_null", "nofpclass"}},
    {"assume", {}, {}, {Intrinsic::assume}},
    {"fast-math",
     {"fpmath"},
     {"unsafe-fp-math", "no-infs-fp-math", "no-nans-fp-math", "no-signed-zeros-fp-math",
      "approx-func-fp-math", "less-precise-fpmad"}}};

AttributeList without(AttributeList List, const Family &Hints, LLVMContext &Context) {
  AttributeMask Mask;
  for (StringRef Name : Hints.Attributes)
    if (Attribute::isExistingAttribute(Name))
      Mask.addAttribute(Attribute::getAttrKindFromName(Name));
    else
      Mask.addAttribute(Name);
  for (unsigned Index : List.indexes())
    List = List.removeAttributesAtIndex(Context, Index, Mask);
  return List;
}

template <class T> bool hasAttributes(const T &Holder, const Family &Hints) {
  return without(Holder.getAttributes(), Hints, Holder.getContext()) != Holder.getAttributes();
}

template <class T> void stripAttributes(T &Holder, const Family &Hints) {
  Holder.setAttributes(without(Holder.getAttributes(), Hints, Holder.getContext()));
}

bool hasFastMath(const Instruction &I, const Family &Hints) {
  return Hints.Part == "fast-math" && isa<FPMathOperator>(I) && I.getFastMathFlags().any();
}

bool isHintCall(const Instruction &I, const Family &Hints) {
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && is_contained(Hints.Calls, Call->getIntrinsicID());
}

bool has(const Instruction &I, const Family &Hints) {
  auto *Call = dyn_cast<CallBase>(&I);
  return isHintCall(I, Hints) || hasFastMath(I, Hints) || (Call && hasAttributes(*Call, Hints)) ||
         any_of(Hints.Metadata, [&](StringRef Kind) { return I.hasMetadata(Kind); });
}

void strip(Instruction &I, const Family &Hints) {
  if (isHintCall(I, Hints)) {
    for (User *End : make_early_inc_range(I.users()))
      if (isHintCall(*cast<Instruction>(End), Hints))
        cast<Instruction>(End)->eraseFromParent();
    if (I.use_empty())
      I.eraseFromParent();
    return;
  }
  for (StringRef Kind : Hints.Metadata)
    I.setMetadata(Kind, nullptr);
  if (hasFastMath(I, Hints))
    I.copyFastMathFlags(FastMathFlags());
  if (auto *Call = dyn_cast<CallBase>(&I))
    stripAttributes(*Call, Hints);
}

/// Without `align` an access would have its natural alignment. An atomic one needs that.
bool isAlignedAccess(const Instruction &I) {
  return isa<LoadInst, StoreInst>(I) && !I.isAtomic() && !I.isVolatile() &&
         getLoadStoreAlignment(&I) > 1;
}

void label(Edit &E, std::string_view Part, std::string Text) {
  E.Part = Part;
  E.Label = std::move(Text);
}

} // namespace

void findHints(Module &M, EditList &Edits) {
  // By family, so that halving the sites soon leaves one family.
  for (const Family &Hints : Families) {
    for (Function &F : M)
      if (!F.empty() && hasAttributes(F, Hints))
        label(Edits.add(F, [&Hints](Function &G) { stripAttributes(G, Hints); }), Hints.Part,
              "its attributes");
    for (Instruction &I : all(M))
      if (has(I, Hints))
        Edits.add(I, [&Hints](Instruction &J) { strip(J, Hints); }).Part = Hints.Part;
  }
  for (Instruction &I : all(M))
    if (!isa<FPMathOperator>(I) && I.hasPoisonGeneratingFlags())
      Edits.add(I, [](Instruction &J) { J.dropPoisonGeneratingFlags(); }).Part = "wrap";
  for (Instruction &I : all(M))
    if (isAlignedAccess(I))
      Edits.add(I, [](Instruction &J) { setLoadStoreAlignment(&J, Align(1)); }).Part = "align";
  auto Described = find_if(M, [](const Function &F) { return F.getSubprogram(); });
  if (Described != M.end())
    label(Edits.add(*Described, [](Function &F) { StripDebugInfo(*F.getParent()); }), "debug",
          "the information of the whole module");
}

} // namespace culprit::rewrite
