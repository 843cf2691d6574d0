#include "builtins/library/Library.h"
#include "builtins/library/Numbers.h"

using namespace llvm;

namespace culprit::interp {

namespace {

struct Clock {
  uint64_t Ticks = 0;
};
/// Long enough that a loop which waits for a time soon ends.
constexpr uint64_t TicksPerReading = 1000;

Value convertInteger(Context &C, Value A, unsigned From, unsigned To, const Conversion &How) {
  if (!How.Saturate)
    return intResize(C, A, From, To, How.FromSigned);
  if (How.FromSigned && (!How.ToSigned || To < From))
    A = intOp(C, IntOp::SMax, From, A, exact(How.ToSigned ? ~lowBits(To - 1) : 0, From));
  if (To - How.ToSigned < From - How.FromSigned)
    A = intOp(C, How.FromSigned ? IntOp::SMin : IntOp::UMin, From, A,
              exact(lowBits(To - How.ToSigned)));
  return intResize(C, A, From, To, How.FromSigned);
}

} // namespace

Site recast(Site &S, Reg Result, ArrayRef<Reg> Arguments) {
  return {S.emitter(), S.call(), Result, Arguments};
}

void requireArguments(const Site &S, size_t Count) {
  if (S.args().size() != Count)
    throw unsupportedOperation("@" + S.name().str() + " with these arguments");
}

Reg integerScratch(Site &S, unsigned Width) {
  return S.emitter().scratch(IntegerType::get(S.call().getContext(), Width));
}

Reg integerScratch(Site &S, unsigned Width, Reg Like) {
  return S.emitter().scratch(
      Like.Type->getWithNewType(IntegerType::get(S.call().getContext(), Width)));
}

Reg integerConstant(Site &S, uint64_t Bits, unsigned Width) {
  return {S.emitter().constant(exact(Bits, Width)), IntegerType::get(S.call().getContext(), Width)};
}

Reg floatConstant(Site &S, double Number, Reg Like) {
  return {S.emitter().constant(floatOf(requireFormat(Like), Number)), Like.Type->getScalarType()};
}

Reg isNonZero(Site &S, Reg Of) {
  if (S.width(Of) == 1)
    return Of;
  Reg Truth = integerScratch(S, 1, Of);
  S.lanewise(Truth, Of, [Width = S.width(Of)](Context &C, ArrayRef<Value> X) {
    return intCompare(C, CmpInst::ICMP_NE, Width, X[0], exact(0));
  });
  return Truth;
}

StringRef cpuOf(Site &S) {
  const std::string &Given = S.emitter().M.Settings.Cpu;
  return Given.empty() ? S.call().getFunction()->getFnAttribute("target-cpu").getValueAsString()
                       : Given;
}

std::string readString(Lane &L, Address At) {
  std::string Text;
  while (uint64_t Byte = L.context().decide(L.memory().load(At, 1), 8, Demand::Operand)) {
    Text += static_cast<char>(Byte);
    ++At.Offset;
  }
  return Text;
}

void emitAnything(Site &S, Reg To, const char *Reason) {
  S.step([=, Parts = partsOf(To.Type, S.emitter().DL)](Lane &L) {
    for (auto [I, P] : enumerate(Parts))
      L[To.First + I] = L.context().anything(P.Width, Reason);
  });
}

void emitClock(Site &S, Reg To) {
  S.step([To, Width = S.width(To)](Lane &L) {
    Context &C = L.context();
    L[To] = C.free(exact(L.threadState<Clock>().Ticks += TicksPerReading, Width), Width,
                   C.origin(Cause::Unknowable, "it reads a clock"));
  });
}

void emitQuery(Site &S, Query What, Reg Dimension) {
  S.step([What, Dimension, To = S.result(), Width = S.width(S.result())](Lane &L) {
    L[To] = exact(L.query(What, L.number(Dimension)), Width);
  });
}

bool emitAxisQuery(Site &S, Reg To, StringRef Name, ArrayRef<Named<Query>> Known) {
  auto [Stem, Axis] = Name.rsplit('.');
  for (auto [Text, What] : Known) {
    if (Text != Stem || !is_contained({"x", "y", "z"}, Axis))
      continue;
    S.query(To, What, Axis[0] - 'x');
    return true;
  }
  return false;
}

void emitIsInSpace(Site &S, Reg To, Reg Pointer, target::Space Where) {
  S.step([=, Generic = S.target().GenericSpace](Lane &L) {
    Context &C = L.context();
    const Object *O = L.memory().objectOf(L[Pointer], Generic);
    // A copy of a parameter, or a constant, is wherever the compiler puts it.
    bool Open = !O || O->Where == target::Space::Generic || O->Where == target::Space::Constant;
    bool MayBe = Where != target::Space::Shared && (O || L[Pointer].Bits);
    Value Answer = Open && MayBe ? C.anything(1, "the compiler decides where the object is")
                                 : exact(O && O->Where == Where);
    L[To] = dependingOn(C, {Answer, 1}, {L[Pointer], 64});
  });
}

void emitConversion(Site &S, Reg To, Reg From, const Conversion &How) {
  std::optional<Format> In = formatOf(From.Type), Out = formatOf(To.Type);
  FloatRules Rules{.Rounding = How.Rounding.value_or(Out ? RoundingMode::NearestTiesToEven
                                                         : RoundingMode::TowardZero)};
  for (std::optional<Format> F : {In, Out})
    if (F)
      Rules.Tiny = std::max(Rules.Tiny, How.Tiny.value_or(S.floats().rules(*F).Tiny));
  S.lanewise(
      To, From, [=, FromWidth = S.width(From), Width = S.width(To)](Context &C, ArrayRef<Value> X) {
        if (In && Out)
          return floatConvert(C, *In, *Out, X[0], Rules);
        if (Out)
          return intToFloat(C, *Out, Integer(C, X.data(), FromWidth), How.FromSigned, Rules);
        if (!In)
          return convertInteger(C, X[0], FromWidth, Width, How);
        Value Result = floatToInt(C, *In, X[0],
                                  {Width, How.ToSigned, How.Saturate, Rules.Rounding, Rules.Tiny})
                           .value(C);
        if (!Result.isPoison() || X[0].isPoison())
          return Result;
        return dependingOn(C, {C.anything(Width, "the float does not fit the integer type"), Width},
                           {X[0], FromWidth});
      });
}

std::optional<RoundingMode> roundingNamed(StringRef Name) {
  static constexpr Named<RoundingMode> Modes[] = {{"rte", RoundingMode::NearestTiesToEven},
                                                  {"rtz", RoundingMode::TowardZero},
                                                  {"rtp", RoundingMode::TowardPositive},
                                                  {"rtn", RoundingMode::TowardNegative}};
  const auto *Row = findRow(Modes, Name);
  return Row ? std::optional(Row->Is) : std::nullopt;
}

} // namespace culprit::interp
