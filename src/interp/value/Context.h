// What the values of one run share: the tables behind their tags, the chooser, and the means to
// stop.
#pragma once

#include "culprit/interp/Reference.h"
#include "value/Chooser.h"
#include "value/Value.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringSet.h>

#include <array>

namespace llvm {
class Instruction;
} // namespace llvm

namespace culprit::interp {

/// Why a value is not exact. Where two causes meet, the later one in this list is kept.
enum class Cause : uint8_t {
  Schedule, ///< The order of atomic operations.
  Rounding,
  Choice, ///< `freeze`, or a result that the target leaves open.
  Constant,
  Operation,
  Uninitialized,
  Widening, ///< A load that is only stored again spread poison from some of its bytes to all.
  /// Which lanes run together, or what unchecked groups did. The sample may be impossible.
  Unknowable,
  Race,
  Unawaited,   ///< The result of an asynchronous operation, before the wait for it.
  Unsupported, ///< Something that we cannot evaluate. It matters only if the value does.
};

struct Origin {
  Cause Source = Cause::Choice;
  const char *Reason = ""; ///< Static text, or from `Context::keep`.
  const llvm::Instruction *At = nullptr;
  std::optional<ThreadId> Thread;
  /// The other access of a race.
  const llvm::Instruction *Other = nullptr;
  std::optional<ThreadId> OtherThread;
  std::array<int64_t, 2> Operands{};
  uint8_t OperandCount = 0;
};
using OriginId = uint32_t;

/// Thrown to end a run.
/// What a stop shows if only a changed kernel comes to it.
enum class Symptom : uint8_t { None, Trap, EndlessWait, StepLimit };

struct Stop {
  Verdict Result;
  Diagnostic Reason;
  std::optional<Cause> From;      ///< Of the value that made it undefined behaviour.
  std::optional<ThreadId> Thread; ///< That had undefined behaviour.
  Symptom Sign = Symptom::None;
};

/// A use that needs one definite value.
enum class Demand : uint8_t { Branch, Address, Divisor, Operand };

/// What a run learnt about itself, which decides whether one run is enough.
struct Facts {
  bool Decided = false;    ///< A choice decided a branch or an address.
  bool Ambiguous = false;  ///< A comparison could have gone either way.
  bool Scheduled = false;  ///< The order of atomic operations decided a value.
  bool Exposed = false;    ///< An address was used as a number, or a number as an address.
  bool Unknowable = false; ///< A value of that cause decided something.
  bool Rounded = false;    ///< Likewise.
  bool NeededProgress = false;
  bool WritesRaced = false;
  bool ModelUnchecked = false; ///< As in `Reference`.
  /// A matrix unit cut off many digits, and the bounds hold only its result.
  bool Truncated = false;

  void operator|=(const Facts &Other) {
    for (bool Facts::*Fact :
         {&Facts::Decided, &Facts::Ambiguous, &Facts::Scheduled, &Facts::Exposed,
          &Facts::Unknowable, &Facts::Rounded, &Facts::NeededProgress, &Facts::WritesRaced,
          &Facts::ModelUnchecked, &Facts::Truncated})
      this->*Fact |= Other.*Fact;
  }
};

/// A value with its width, as part of a wider one.
struct Piece {
  Value V;
  unsigned Width = 0;
};

class Context {
public:
  Context(const Choices &C, bool Concrete) : Choose(C), Concrete(Concrete) {}

  Chooser Choose;
  /// The run shows one behaviour instead of the allowed set: undef acts as its sample, and floats
  /// carry no intervals.
  const bool Concrete;
  /// Of a concrete run: floats carry their residuals (Residuals.h).
  bool Precise = false;
  /// Matrix units keep the digits of a single, in their factors and their sums.
  bool WideProducts = false;
  Facts Seen;
  /// What slow operations have cost beyond their instructions, in steps of the fast path.
  uint64_t ExtraWork = 0;
  const llvm::Instruction *At = nullptr; ///< Up to date on the slow path only.
  const ThreadId *Thread = nullptr;

  /// At the current instruction.
  OriginId origin(Cause Source, const char *Reason);
  /// With the thread and the operands too, until so many are kept that it falls back on the above.
  OriginId detailedOrigin(Origin O);
  const Origin &operator[](OriginId Id) const { return Origins[Id]; }
  /// For a value that is not exact.
  OriginId originOf(Value V);
  OriginId stronger(OriginId A, OriginId B) const {
    return Origins[B].Source > Origins[A].Source ? B : A;
  }
  const char *keep(llvm::StringRef Text) { return Texts.insert(Text).first->getKeyData(); }

  static Value poison(OriginId From) { return {0, 0, makeTag(State::Poison, From)}; }
  Value poison(const char *Reason) { return poison(detailedOrigin({Cause::Operation, Reason})); }
  Value undef(unsigned Width, OriginId From) {
    return unknown(State::Undef, Choose.bits() & lowBits(Width), lowBits(Width), From);
  }
  /// Any well-defined value.
  Value anything(unsigned Width, const char *Reason) {
    return free(exact(Choose.bits(), Width), Width, origin(Cause::Choice, Reason));
  }
  /// `Sample` as only one of the possibilities. Poison and undef stay what they are.
  Value free(Value Sample, unsigned Width, OriginId From);
  /// Undef or free in the bits of `Mask`, and exact if there are none.
  Value unknown(State How, uint64_t Sample, uint64_t Mask, OriginId From);
  /// Stands for a result that we cannot compute: the run is `unsupported` if it comes to matter.
  Value unsupportedValue(unsigned Width, llvm::StringRef What);

  /// The same value as exact, poison, undef or free: an interval becomes the bits that vary in it.
  Value flatten(Value V, unsigned Width);
  /// Of a flattened value.
  uint64_t unknownBits(Value V) const {
    return V.isExact() ? 0 : V.isPoison() ? ~uint64_t(0) : Masks[V.payload()].first;
  }
  Value freeze(Value V, unsigned Width);

  /// Bits `Low` to `Low + Width` of a value. Whole bytes keep their intervals and provenance.
  Value slice(Piece Whole, unsigned Low, unsigned Width);
  /// Of a `Mixed` value, lowest first: each bounded number in it, and each other byte.
  llvm::SmallVector<Piece, 8> pieces(Piece Whole);
  /// Lowest first, up to 64 bits in all. Poison in one piece is poison in the whole.
  Value concat(llvm::ArrayRef<Piece> Pieces);

  /// The bits to go on with. Poison and undef are undefined behaviour; a choice is noted.
  uint64_t decide(Value V, unsigned Width, Demand Use) {
    return V.isExact() ? V.Bits : decideInexact(V, Width, Use);
  }
  /// Poison and undef are undefined behaviour.
  void requireDefined(Value V, unsigned Width, Demand Use);

  [[noreturn]] void invalid(std::string Kind, const std::string &Message,
                            std::vector<Diagnostic::Detail> More = {},
                            std::optional<Cause> From = std::nullopt) const;
  [[noreturn]] void unsupported(std::string Kind, std::string Message) const;
  [[noreturn]] void inconclusive(std::string Kind, std::string Message,
                                 Symptom Sign = Symptom::None) const;
  /// With the present instruction and thread.
  Diagnostic locate(std::string Kind, std::string Message) const;
  /// The lines that say where a value came from.
  std::vector<Diagnostic::Detail> explain(OriginId From) const;

  uint64_t tableBytes() const;

private:
  using ByteTags = std::array<uint64_t, 8>;

  uint64_t decideInexact(Value V, unsigned Width, Demand Use);
  Value flattenRange(Value V, unsigned Width);
  Value byteOf(Piece Whole, unsigned Index);
  Value concatBytes(llvm::ArrayRef<Value> Bytes);
  Value concatMasks(llvm::ArrayRef<Piece> Pieces);

  std::vector<Origin> Origins;
  llvm::DenseMap<std::pair<const void *, const void *>, OriginId> OriginIds;
  std::vector<std::pair<uint64_t, OriginId>> Masks;
  llvm::DenseMap<std::pair<uint64_t, OriginId>, uint32_t> MaskIds;
  std::vector<ByteTags> Mixes;
  llvm::DenseMap<uint32_t, uint32_t> MixIds; ///< By hash; a collision only costs an entry.
  llvm::StringSet<> Texts;
};

/// "thread (3,0,0) of group (1,0,0)".
std::string toString(const ThreadId &Id);
/// "@scan, block %tail: br i1 %done, ...".
std::string describeAt(const llvm::Instruction &I);

} // namespace culprit::interp
