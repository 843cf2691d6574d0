#include "result/Samples.h"

#include <cmath>

using namespace llvm;

namespace culprit::interp {

namespace {

using Kind = Element::Kind;

/// Such an element is exact if every schedule gives the same.
bool awaitsSchedules(const Outcome &O) {
  return O.How == State::Free && O.Source == Cause::Schedule;
}

bool isFixed(const Outcome &O, uint64_t All) { return O.Allowed.Mask == All || awaitsSchedules(O); }

/// Of a float: the least and the greatest number that it may be, if it has them.
std::optional<std::pair<double, double>> endsOf(launch::ElementType Type, const Outcome &O) {
  if (O.Allowed.How == Kind::Bounded)
    return std::pair(O.Allowed.Low, O.Allowed.High);
  if (!isFixed(O, lowBits(launch::sizeOf(Type) * 8)))
    return std::nullopt;
  double Number = launch::toDouble(Type, O.Allowed.Bits);
  return std::pair(Number, Number);
}

/// With the sample of `A`.
Outcome hullOf(const Outcome &A, std::pair<double, double> P, const Outcome &B,
               std::pair<double, double> Q) {
  auto Less = [](double L, double R) { return std::strong_order(L, R) < 0; };
  return {{Kind::Bounded, A.Allowed.Bits, 0, std::min(P.first, Q.first, Less),
           std::max(P.second, Q.second, Less)},
          State::Range,
          Cause::Rounding,
          A.Loose || B.Loose};
}

/// Nothing if the two disagree.
std::optional<Outcome> common(launch::ElementType Type, Outcome A, const Outcome &B) {
  Element &X = A.Allowed;
  const Element &Y = B.Allowed;
  uint64_t All = lowBits(launch::sizeOf(Type) * 8);
  if (A.PointsAt != B.PointsAt)
    A.PointsAt = 0;
  if (isFixed(A, All) && isFixed(B, All))
    return X.Bits == Y.Bits ? std::optional(A) : std::nullopt;
  if (X.How != Kind::Bounded && Y.How != Kind::Bounded) {
    if ((X.Bits ^ Y.Bits) & X.Mask & Y.Mask)
      return std::nullopt;
    X.Mask &= Y.Mask;
    X.How = X.Mask ? Kind::Exact : Kind::Free;
    A.Source = std::max({A.Source, B.Source, Cause::Choice});
    return A;
  }
  auto P = endsOf(Type, A), Q = endsOf(Type, B);
  if (!P || !Q)
    return Outcome{{Kind::Free, X.Bits}};
  if (std::isnan(P->first) && std::isnan(Q->first))
    return X.How == Kind::Bounded ? A : B;
  if (!(P->first <= Q->second && Q->first <= P->second))
    return std::nullopt;
  return hullOf(A, *P, B, *Q);
}

/// `A`, made to allow `B` too. Nothing if it does already, or `B` is no number with bounds.
std::optional<Outcome> either(launch::ElementType Type, Outcome A, const Outcome &B) {
  Element &X = A.Allowed;
  const Element &Y = B.Allowed;
  if (X.How == Kind::Free || Y.How == Kind::Free ||
      (X.Mask && X.Mask == Y.Mask && !((X.Bits ^ Y.Bits) & X.Mask)))
    return std::nullopt;
  if (launch::isFloat(Type)) {
    auto P = endsOf(Type, A), Q = endsOf(Type, B);
    if (!P || !Q || std::isnan(P->first) || std::isnan(Q->first))
      return std::nullopt;
    return hullOf(A, *P, B, *Q);
  }
  X.Mask &= Y.Mask & ~lowBits(std::bit_width(X.Bits ^ Y.Bits));
  return Outcome{{X.Mask ? Kind::Exact : Kind::Free, X.Bits, X.Mask}, State::Free, Cause::Rounding};
}

/// Calls `Visit` for the elements of each page in which the two may differ.
void visitUnlike(const Contents &One, const Contents &Other, function_ref<void(uint64_t)> Visit) {
  for (uint64_t Number = 0; Number < One.Parts.size(); ++Number) {
    const Contents::Part *A = One.Parts[Number].get(), *B = Other.Parts[Number].get();
    if ((!A && !B) ||
        (A && B && A->Outcomes.empty() && B->Outcomes.empty() && A->Bytes == B->Bytes))
      continue;
    for_each(seq(Number * One.perPart(), std::min((Number + 1) * One.perPart(), One.count())),
             Visit);
  }
}

} // namespace

void Samples::merge(Contents &Into, const Contents &Other, uint64_t Index) {
  Outcome Mine = Into.at(Index), Theirs = Other.at(Index);
  std::optional<Outcome> Both = common(Into.Type, Mine, Theirs);
  uint64_t Number = Index / Into.perPart(), I = Index % Into.perPart();
  if (Into.isWritten(Index) != Other.isWritten(Index) && !Both)
    UnstableBuffers.insert(&Into);
  if (!Both) {
    Differ = true;
    UnstableStores.insert(Into.part(Number).Stores[I]);
    if (Other.Parts[Number])
      UnstableStores.insert(Other.Parts[Number]->Stores[I]);
  }
  Into.set(Index, Both.value_or(Outcome{{Kind::Free, Mine.Allowed.Bits}}));
}

void Samples::add(const std::vector<Contents> &Other) {
  for (auto [Into, From] : zip(Agreed, Other))
    visitUnlike(Into, From, [&](uint64_t Index) { merge(Into, From, Index); });
}

std::vector<Contents> Samples::finish(bool FreeWholeStores) && {
  UnstableStores.erase(nullptr);
  for (Contents &Buffer : Agreed) {
    Buffer.UnwrittenIsOpen |= UnstableBuffers.contains(&Buffer);
    for (auto [Number, Part] : enumerate(Buffer.Parts)) {
      if (!Part || (Part->Outcomes.empty() && !Differ))
        continue;
      for (auto [I, Store] : enumerate(Part->Stores)) {
        uint64_t Index = Number * Buffer.perPart() + I;
        Outcome O = Buffer.at(Index);
        if (FreeWholeStores && UnstableStores.contains(Store))
          Buffer.set(Index, {{Kind::Free, O.Allowed.Bits}});
        else if (awaitsSchedules(O))
          Buffer.set(Index, plainOutcome(Buffer.Type, O.Allowed.Bits, true));
      }
    }
  }
  return std::move(Agreed);
}

void widenToHold(std::vector<Contents> &Buffers, const std::vector<Contents> &Other) {
  for (auto [Into, From] : zip(Buffers, Other))
    visitUnlike(Into, From, [&](uint64_t Index) {
      if (Into.isWritten(Index) && From.isWritten(Index))
        if (std::optional<Outcome> Both = either(Into.Type, Into.at(Index), From.at(Index)))
          Into.set(Index, *Both);
    });
}

} // namespace culprit::interp
