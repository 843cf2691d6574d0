// AMDGPU's raw buffer accesses, which Triton uses in place of masked loads and stores.
#include "builtins/Families.h"
#include "builtins/library/Library.h"

using namespace llvm;

namespace culprit::interp {

namespace {

/// A resource is wider than a slot, which therefore holds its place among the thread's, from 1.
struct Resource {
  Value Base;
  unsigned Space = 0;
  uint64_t Bytes = 0;
  bool operator==(const Resource &) const = default;
};
using Resources = std::vector<Resource>;

void bindResource(Site &S) {
  // The flags' bits that add the lane's number to the offset, or turn the range check off.
  constexpr uint64_t AddsLane = 1 << 23, RangeShift = 28, Unchecked = 2;
  S.step([To = S.result(), Base = Spot::of(S.arg(0)), Stride = S.arg(1), Bytes = S.arg(2),
          Flags = S.arg(3)](Lane &L) {
    uint64_t Bits = L.number(Flags);
    if (L.number(Stride) || Bits & AddsLane || (Bits >> RangeShift & 3) == Unchecked)
      L.context().unsupported("unsupported-operation", "only plain buffer resources are supported");
    auto &All = L.threadState<Resources>();
    Resource Made{L[Base.Pointer], Base.Space, L.number(Bytes)};
    size_t Index = find(All, Made) - All.begin();
    if (Index == All.size())
      All.push_back(Made);
    L[To] = exact(Index + 1);
  });
}

/// The address, or nothing if the access is out of range.
std::optional<Address> locate(Lane &L, Reg Of, Reg Offset, Reg Extra, uint64_t Bytes) {
  const auto &All = L.threadState<Resources>();
  if (!L[Of].isExact() || L[Of].Bits - 1 >= All.size())
    L.context().unsupported("unsupported-operation",
                            "a buffer resource that the kernel did not make is not supported");
  const Resource &In = All[L[Of].Bits - 1];
  uint64_t First = L.number(Offset), Whole = First + L.number(Extra);
  if (First >= In.Bytes)
    return std::nullopt;
  // Generations differ in whether the second offset counts, and in what is left of a vector.
  if (Whole + Bytes > In.Bytes)
    L.context().unsupported("unsupported-operation",
                            "an access at the edge of a buffer resource is not supported");
  return Address{In.Base, In.Space, 1, Whole};
}

} // namespace

bool bindAmdgcnBuffer(Site &S, StringRef Name) {
  if (Name.starts_with("make.buffer.rsrc.p8")) {
    bindResource(S);
    return true;
  }
  Intrinsic::ID Id = S.call().getIntrinsicID();
  Name = Id ? Intrinsic::getBaseName(Id) : "";
  bool Stores = Name == "llvm.amdgcn.raw.ptr.buffer.store";
  if (!Stores && Name != "llvm.amdgcn.raw.ptr.buffer.load")
    return false;
  Reg Data = Stores ? S.arg(0) : S.result();
  S.step([=, Of = S.arg(Stores), Offset = S.arg(Stores + 1), Extra = S.arg(Stores + 2)](Lane &L) {
    std::optional<Address> At =
        locate(L, Of, Offset, Extra, L.machine().DL.getTypeStoreSize(Data.Type));
    if (At && Stores)
      L.memory().store(*At, Data.Type, &L[Data]);
    else if (At)
      L.memory().load(*At, Data.Type, &L[Data]);
    else if (!Stores)
      std::fill_n(&L[Data], slotCount(Data.Type), exact(0));
  });
  return true;
}

} // namespace culprit::interp
