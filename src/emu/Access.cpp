// Loads, stores and atomics: scalar, flat, global, scratch, buffer and LDS.
#include "Addressing.h"
#include "Atomics.h"
#include "Decode.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace culprit::emu {
namespace {

/// What a load or store moves for one lane.
struct Transfer {
  unsigned Bytes = 0;
  bool Signed = false;
  bool Half = false; ///< It fills half of a register and keeps the other.
  bool High = false;

  unsigned words() const { return (Bytes + 3) / 4; }
};

/// From the end of a mnemonic in any generation's spelling: "sbyte_d16_hi", "d16_hi_i8".
std::optional<Transfer> parseTransfer(StringRef Name) {
  Transfer T;
  for (StringRef Word : llvm::split(Name, '_')) {
    if (Word == "d16" || Word == "hi") {
      (Word == "hi" ? T.High : T.Half) = true;
      continue;
    }
    if (T.Bytes)
      return std::nullopt;
    T.Signed = Word == "sbyte" || Word == "sshort" || Word.starts_with("i");
    unsigned Count = 1;
    if (Word.ends_with("byte") || Word.ends_with("short"))
      T.Bytes = Word.ends_with("byte") ? 1 : 2;
    else if (Word == "dword" || (Word.consume_front("dwordx") && !Word.getAsInteger(10, Count)))
      T.Bytes = 4 * Count;
    else if (Word.find_first_of("bui") == 0 && !Word.drop_front().getAsInteger(10, Count))
      T.Bytes = Count / 8;
    else
      return std::nullopt;
  }
  return T.Bytes && T.Bytes <= LargestAccess ? std::optional(T) : std::nullopt;
}

/// Registers that move to or from the instruction's address plus `Offset`.
struct Piece {
  unsigned Reg;
  int64_t Offset = 0;
};
using Pieces = SmallVector<Piece, 2>;
constexpr unsigned MostWords = 4;

/// Calls `Move` for the bytes of a transfer that pass a buffer's range check, which goes by words.
void forBytesInRange(const Addresses &At, uint64_t Address, unsigned Bytes,
                     function_ref<void(unsigned Start, unsigned Count)> Move) {
  if (At.inRange(Address, Bytes))
    return Move(0, Bytes);
  for (unsigned Start = 0; Start + 4 <= Bytes; Start += 4)
    if (At.inRange(Address + Start, 4))
      Move(Start, 4);
}

void loadPiece(Wave &W, const Addresses &At, const Transfer &T, const Piece &P) {
  uint32_t Columns[MostWords][MaxLanes];
  const uint32_t *Old = T.Half ? W.vector(P.Reg) : nullptr;
  forEachLane(W.exec(), [&](unsigned Lane) {
    uint32_t Words[MostWords] = {};
    const uint64_t Address = At.Of[Lane] + P.Offset;
    forBytesInRange(At, Address, T.Bytes, [&](unsigned Start, unsigned Count) {
      W.load(At.In, Address + Start, Lane, &Words[Start / 4], Count);
    });
    if (T.Bytes < 4)
      Words[0] = extend(Words[0], 8 * T.Bytes, T.Signed);
    if (Old)
      Words[0] = T.High ? Words[0] << 16 | uint16_t(Old[Lane])
                        : (Old[Lane] & 0xffff0000) | uint16_t(Words[0]);
    for (unsigned Word = 0; Word < T.words(); ++Word)
      Columns[Word][Lane] = Words[Word];
  });
  for (unsigned Word = 0; Word < T.words(); ++Word)
    W.setVector(P.Reg + Word, W.exec(), Columns[Word]);
}

void storePiece(Wave &W, const Addresses &At, const Transfer &T, const Piece &P) {
  const uint32_t *Columns[MostWords];
  for (unsigned Word = 0; Word < T.words(); ++Word)
    Columns[Word] = W.vector(P.Reg + Word);
  forEachLane(W.exec(), [&](unsigned Lane) {
    uint32_t Words[MostWords];
    for (unsigned Word = 0; Word < T.words(); ++Word)
      Words[Word] = Columns[Word][Lane] >> 16 * T.High;
    const uint64_t Address = At.Of[Lane] + P.Offset;
    forBytesInRange(At, Address, T.Bytes, [&](unsigned Start, unsigned Count) {
      W.store(At.In, Address + Start, Lane, &Words[Start / 4], Count);
    });
  });
}

Action transfer(const Addressing &A, const Transfer &T, const Pieces &All, bool Loads) {
  if (T.words() > MostWords)
    return {};
  return [=](Wave &W) {
    if (!W.exec())
      return;
    Addresses At;
    A.compute(W, At);
    for (const Piece &P : All)
      (Loads ? loadPiece : storePiece)(W, At, T, P);
  };
}

/// Lanes take their turns in order.
Action atomic(const Addressing &A, const Atomic &Op, std::array<unsigned, 2> Data,
              std::optional<unsigned> Result) {
  return [=](Wave &W) {
    if (!W.exec())
      return;
    Addresses At;
    A.compute(W, At);
    uint32_t Returned[2][MaxLanes];
    forEachLane(W.exec(), [&](unsigned Lane) {
      uint64_t Operands[2] = {}, Old = 0;
      for (unsigned I = 0; I < Op.Operands; ++I)
        for (unsigned Word = 0; Word < Op.Words; ++Word)
          Operands[I] |= uint64_t(W.lane(Data[I] + Word, Lane, Lane)) << 32 * Word;
      if (At.inRange(At.Of[Lane], 4 * Op.Words)) {
        W.load(At.In, At.Of[Lane], Lane, &Old, 4 * Op.Words);
        const uint64_t New = Op.apply(Old, Operands[0], Operands[1], W.Mode);
        W.store(At.In, At.Of[Lane], Lane, &New, 4 * Op.Words);
      }
      Returned[0][Lane] = uint32_t(Old);
      Returned[1][Lane] = Old >> 32;
    });
    for (unsigned Word = 0; Result && Word < Op.Words; ++Word)
      W.setVector(*Result + Word, W.exec(), Returned[Word]);
  };
}

/// Returns whether they ask an atomic for the old value.
bool takeCachePolicy(Syntax &S) {
  for (const StringRef Hint : {"slc", "dlc", "scc", "sc1", "nt", "nv"})
    S.takeFlag(Hint);
  return S.takeFlag("glc") || S.takeFlag("sc0");
}

Action decodeScalarLoad(Syntax &S, StringRef Name) {
  const std::optional<Transfer> T = parseTransfer(Name);
  if (!T || T->Bytes % 4)
    return {};
  S.expectOperands(3);
  takeCachePolicy(S);
  const Operand To = S.operand(0);
  if (!To.isScalar() || To.Count != T->words())
    throw S.refuse("the operand '" + S.operandText(0).str() + "'");
  return [To, Base = S.operand(1), Index = S.operand(2),
          Offset = S.takeNumber("offset").value_or(0)](Wave &W) {
    // The hardware ignores the address's two low bits.
    const uint64_t Address = (W.read(Base, Type::U64) + W.read(Index, Type::U64) + Offset) & ~3ULL;
    uint32_t Words[LargestAccess / 4];
    W.load(Space::Global, Address, std::nullopt, Words, 4 * To.Count);
    for (unsigned Word = 0; Word < To.Count; ++Word)
      W.setScalar(To.Reg + Word, Words[Word]);
  };
}

/// Which operand is which: a buffer instruction has `data, address, descriptor, offset`, and the
/// others `[result,] address, [data,] [scalar base]`.
struct Layout {
  Addressing Address;
  std::optional<size_t> Result, Data;
};

Layout readLayout(Syntax &S, MemoryKind Kind, bool Loads, bool Stores) {
  Layout L;
  L.Address.Kind = Kind;
  L.Address.Offset = S.takeNumber("offset").value_or(0);
  const bool Returns = takeCachePolicy(S);
  if (Kind == MemoryKind::Buffer) {
    S.expectOperands(4);
    L.Address.Vector = S.takeFlag("offen") ? S.operand(1) : Operand();
    L.Address.Descriptor = S.operand(2);
    L.Address.Scalar = S.operand(3);
    if (!L.Address.Descriptor.isScalar() || L.Address.Descriptor.Count != 4)
      throw S.refuse("the operand '" + S.operandText(2).str() + "'");
    L.Data = 0;
    if (Loads && (!Stores || Returns))
      L.Result = 0;
    return L;
  }
  const bool HasScalar = Kind != MemoryKind::Flat;
  size_t Next = 0;
  if (Loads && (!Stores || S.operandCount() > 2U + HasScalar))
    L.Result = Next++;
  L.Address.Vector = S.operand(Next++);
  if (Stores)
    L.Data = Next++;
  if (HasScalar)
    L.Address.Scalar = S.operand(Next++);
  S.expectOperands(Next);
  return L;
}

Action decodeVectorMemory(Syntax &S, MemoryKind Kind, StringRef Name) {
  const auto [Verb, Rest] = Name.split('_');
  if (Verb == "atomic") {
    const std::optional<Atomic> Op = findAtomic(Rest);
    if (!Op)
      return {};
    const Layout L = readLayout(S, Kind, true, true);
    const unsigned Data = S.vectorOperand(*L.Data, Op->Words * Op->Operands);
    std::optional<unsigned> Result;
    if (L.Result)
      Result = L.Result == L.Data ? Data : S.vectorOperand(*L.Result, Op->Words);
    return atomic(L.Address, *Op, {Data, Data + Op->Words}, Result);
  }
  const std::optional<Transfer> T = parseTransfer(Rest);
  if (!T || (Verb != "load" && Verb != "store"))
    return {};
  const bool Loads = Verb == "load";
  const Layout L = readLayout(S, Kind, Loads, !Loads);
  return transfer(L.Address, *T, {{S.vectorOperand(Loads ? *L.Result : *L.Data, T->words())}},
                  Loads);
}

Addressing localAddress(Syntax &S, size_t Index) {
  S.vectorOperand(Index);
  return {MemoryKind::Local, S.operand(Index), {}, {}, S.takeNumber("offset").value_or(0)};
}

/// `Name` is what follows the verb: "_b32", "2st64_b32", "_2addr_stride64_b32".
Action decodeLocalTransfer(Syntax &S, StringRef Name, bool Loads) {
  const bool Twice = Name.consume_front("2") || Name.consume_front("_2addr");
  const bool Strided = Name.consume_front("st64") || Name.consume_front("_stride64");
  const std::optional<Transfer> T = parseTransfer(Name.drop_front(!Name.empty()));
  if (!T)
    return {};
  const unsigned Count = Twice ? 2 : 1;
  S.expectOperands(Loads ? 2 : 1 + Count);
  Pieces All;
  for (unsigned I = 0; I < Count; ++I) {
    const unsigned Reg = Loads ? S.vectorOperand(0, Count * T->words()) + I * T->words()
                               : S.vectorOperand(1 + I, T->words());
    const int64_t Elements = Twice ? S.takeNumber(I ? "offset1" : "offset0").value_or(0) : 0;
    All.push_back({Reg, Elements * T->Bytes * (Strided ? 64 : 1)});
  }
  return transfer(localAddress(S, Loads), *T, All, Loads);
}

Action decodeLocal(Syntax &S, StringRef Name) {
  if (const std::optional<Atomic> Op = findAtomic(Name)) {
    const bool Returns = Name.contains("_rtn");
    S.expectOperands(Returns + 1 + Op->Operands);
    return atomic(localAddress(S, Returns), *Op,
                  {S.vectorOperand(Returns + 1, Op->Words),
                   S.vectorOperand(Returns + Op->Operands, Op->Words)},
                  Returns ? std::optional(S.vectorOperand(0, Op->Words)) : std::nullopt);
  }
  if (Name.consume_front("read") || Name.consume_front("load"))
    return decodeLocalTransfer(S, Name, true);
  if (Name.consume_front("write") || Name.consume_front("store"))
    return decodeLocalTransfer(S, Name, false);
  return {};
}

} // namespace

Action decodeMemory(Syntax &S) {
  if (StringRef Name = S.name(); Name.consume_front("s_load_"))
    return decodeScalarLoad(S, Name);
  const auto [Prefix, Name] = S.name().split('_');
  if (Prefix == "ds")
    return decodeLocal(S, Name);
  const auto Kind = StringSwitch<std::optional<MemoryKind>>(Prefix)
                        .Case("flat", MemoryKind::Flat)
                        .Case("global", MemoryKind::Global)
                        .Case("scratch", MemoryKind::Scratch)
                        .Case("buffer", MemoryKind::Buffer)
                        .Default(std::nullopt);
  return Kind ? decodeVectorMemory(S, *Kind, Name) : Action();
}

} // namespace culprit::emu
