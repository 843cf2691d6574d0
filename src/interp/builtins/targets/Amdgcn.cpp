// AMDGPU's intrinsics that one thread computes alone, and ROCm's device libraries. The meanings are
// those of AMD's instruction set manuals; no AMD device has confirmed them.
#include "builtins/targets/Amdgcn.h"

#include "builtins/Families.h"
#include "builtins/library/Collectives.h"
#include "builtins/library/Numbers.h"
#include "value/FloatInputs.h"
#include "value/Ieee.h"

#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Endian.h>
#include <llvm/TargetParser/TargetParser.h>

#include <cmath>

using namespace llvm;

namespace culprit::interp {

namespace {

using Bits = ArrayRef<uint64_t>;
using Operands = ArrayRef<Value>;
using support::endian::write16le, support::endian::write32le;

bool hasOldHiddenArguments(const llvm::Module &M) {
  constexpr unsigned Version5 = 500;
  auto *Version =
      mdconst::dyn_extract_or_null<ConstantInt>(M.getModuleFlag("amdhsa_code_object_version"));
  return Version && Version->getLimitedValue() < Version5;
}

/// HIP says 3 of every launch; OpenCL says what the program asked for, which a launch does not.
bool knowsDimensions(const llvm::Module &M) { return !M.getNamedMetadata("opencl.ocl.version"); }

/// HSA's kernel dispatch packet.
void writePacket(Lane &L, MutableArrayRef<uint8_t> Bytes) {
  constexpr unsigned Dimensions = 2, GroupSizes = 4, GridSizes = 12;
  write16le(&Bytes[Dimensions], 3);
  for (unsigned I = 0; I < 3; ++I) {
    write16le(&Bytes[GroupSizes + 2 * I], L.query(Query::GroupSize, I));
    write32le(&Bytes[GridSizes + 4 * I], L.query(Query::GlobalSize, I));
  }
}

/// The hidden arguments of code object version 5. Those of version 4 are offsets, which are all 0.
void writeHiddenArguments(Lane &L, MutableArrayRef<uint8_t> Bytes) {
  constexpr unsigned GroupSizes = 12, Dimensions = 64, DynamicShared = 120;
  if (hasOldHiddenArguments(L.machine().Module))
    return;
  for (unsigned I = 0; I < 3; ++I) {
    write32le(&Bytes[4 * I], L.query(Query::GroupCount, I));
    write16le(&Bytes[GroupSizes + 2 * I], L.query(Query::GroupSize, I));
  }
  write16le(&Bytes[Dimensions], 3);
  write32le(&Bytes[DynamicShared], L.query(Query::DynamicSharedBytes));
}

/// The header, the sizes of the segments, the addresses and the signal are the runtime's.
void bindPacket(Site &S) {
  S.table(S.result(), "dispatch.ptr", 64, 64, writePacket,
          {{0, knowsDimensions(S.emitter().M.Module) ? 2U : 4U}, {24, 64}});
}

/// Besides the sizes and offsets, they hold the addresses of the runtime's services and windows.
void bindHiddenArguments(Site &S) {
  constexpr unsigned Size = 256;
  const Machine &M = S.emitter().M;
  // A runtime counts the memory of `local` arguments as dynamic too, in a layout of its own.
  bool HasLocals = any_of(M.Launch.Dispatches, [](const launch::BoundDispatch &D) {
    return any_of(D.Args, [](const launch::BoundArg &Arg) { return Arg.LocalBytes != 0; });
  });
  SmallVector<ByteRange, 3> Unknown{{24, Size}};
  if (!hasOldHiddenArguments(M.Module))
    Unknown = {
        {24, 40}, {knowsDimensions(M.Module) ? 66U : 64U, 120}, {HasLocals ? 120U : 124U, Size}};
  S.table(S.result(), "implicitarg.ptr", Size, 8, writeHiddenArguments, Unknown);
}

uint64_t byteOf(uint64_t Word, unsigned Index) { return Word >> 8 * Index & 0xff; }

uint64_t permute(Bits X) {
  uint64_t Both = X[0] << 32 | X[1], Result = 0;
  for (unsigned I = 0; I < 4; ++I) {
    uint64_t Selector = byteOf(X[2], I);
    uint64_t Byte = Selector < 8    ? byteOf(Both, Selector)
                    : Selector < 12 ? (Both >> (16 * (Selector - 8) + 15) & 1) * 0xff
                                    : (Selector > 12) * 0xff;
    Result |= Byte << 8 * I;
  }
  return Result;
}

template <unsigned Width, bool SkipsZeros = false> uint64_t differences(Bits X) {
  uint64_t Sum = 0;
  for (unsigned Low = 0; Low < 32; Low += Width)
    if (uint64_t Reference = X[1] >> Low & lowBits(Width); Reference || !SkipsZeros)
      Sum += AbsoluteDifference(X[0] >> Low & lowBits(Width), Reference);
  return Sum;
}

uint64_t product24(Bits X, bool Signed) {
  return Signed ? signExtend(X[0], 24) * signExtend(X[1], 24)
                : (X[0] & lowBits(24)) * (X[1] & lowBits(24));
}

struct BitFunction {
  StringRef Name;
  unsigned Arity;
  uint64_t (*Evaluate)(Bits);
};
/// Of 32-bit operands.
constexpr BitFunction BitFunctions[] = {
    {"alignbyte", 3, [](Bits X) { return (X[0] << 32 | X[1]) >> 8 * (X[2] & 3); }},
    {"lerp", 3,
     [](Bits X) {
       uint64_t Result = 0;
       for (unsigned I = 0; I < 4; ++I)
         Result |= (byteOf(X[0], I) + byteOf(X[1], I) + (byteOf(X[2], I) & 1)) / 2 << 8 * I;
       return Result;
     }},
    {"msad.u8", 3, [](Bits X) { return differences<8, true>(X) + X[2]; }},
    {"mul.i24", 2, [](Bits X) { return product24(X, true); }},
    {"mul.u24", 2, [](Bits X) { return product24(X, false); }},
    {"mulhi.i24", 2, [](Bits X) { return product24(X, true) >> 32; }},
    {"mulhi.u24", 2, [](Bits X) { return product24(X, false) >> 32; }},
    {"sad.hi.u8", 3, [](Bits X) { return (differences<8>(X) << 16) + X[2]; }},
    {"sad.u16", 3, [](Bits X) { return differences<16>(X) + X[2]; }},
    {"sad.u8", 3, [](Bits X) { return differences<8>(X) + X[2]; }},
    {"sbfe", 3,
     [](Bits X) -> uint64_t {
       return X[2] & 31 ? signExtend(signExtend(X[0], 32) >> (X[1] & 31), X[2] & 31) : 0;
     }},
    {"sffbh", 1,
     [](Bits X) -> uint64_t {
       auto Word = static_cast<uint32_t>(X[0] >> 31 ? ~X[0] : X[0]);
       return Word ? std::countl_zero(Word) : -1;
     }},
    {"ubfe", 3, [](Bits X) { return X[0] >> (X[1] & 31) & lowBits(X[2] & 31); }},
};

/// Bytes that are only moved keep the bounds of the floats that they are part of.
Value permuteValues(Context &C, Operands X) {
  Value Whole = intFunction(C, 32, {{X[0], 32}, {X[1], 32}, {X[2], 32}}, permute);
  if (Whole.isExact() || Whole.isPoison() || !X[2].isExact())
    return Whole;
  SmallVector<Piece, 4> Bytes;
  for (unsigned I = 0; I < 4; ++I) {
    uint64_t Selector = byteOf(X[2].Bits, I);
    Bytes.push_back({Selector < 8    ? C.slice({X[Selector < 4], 32}, Selector % 4 * 8, 8)
                     : Selector < 12 ? C.slice({Whole, 32}, 8 * I, 8)
                                     : exact(byteOf(Whole.Bits, I)),
                     8});
  }
  return C.concat(Bytes);
}

bool bindBitFunction(Site &S, StringRef Name) {
  if (Name == "perm") {
    S.lanewise(permuteValues);
    return true;
  }
  const BitFunction *Row = findRow(BitFunctions, Name);
  if (!Row || S.args().size() != Row->Arity || S.width(S.arg(0)) != 32)
    return false;
  S.bitwise(Row->Evaluate);
  return true;
}

void bindHalfDot(Site &S) {
  if (laneCount(S.arg(0).Type) != 2 || S.arg(0).Type != S.arg(1).Type)
    throw unsupportedOperation("@" + S.name().str() + " with these types");
  S.step([To = S.result(), A = S.arg(0), B = S.arg(1), Addend = S.arg(2),
          Clamps = S.args().size() > 3 ? S.arg(3) : integerConstant(S, 0, 1),
          F = requireFormat(S.arg(0)), Wide = requireFormat(S.result())](Lane &L) {
    Context &C = L.context();
    AnyOrderSum Sum(Wide, fractionBits(Wide));
    Sum.add(C, Wide, L[Addend]);
    for (unsigned I = 0; I < 2; ++I)
      Sum.add({C, F, L[A.First + I]}, {C, F, L[B.First + I]});
    L[To] = L.number(Clamps) ? saturate(C, Wide, Sum.total(C)) : Sum.total(C);
  });
}

/// `sdot4`, `udot8`, `sudot4`, `fdot2`, ...
bool bindDot(Site &S, StringRef Name) {
  auto [Signs, Digits] = Name.split("dot");
  if (Name.starts_with("fdot2")) {
    bindHalfDot(S);
    return true;
  }
  if (!is_contained({"s", "u", "su"}, Signs) || !is_contained({"2", "4", "8"}, Digits))
    return false;
  unsigned Count = Digits[0] - '0', Flags = Signs == "su";
  Reg Plain = integerScratch(S, 32), Clamped = integerScratch(S, 32);
  PackedDot How{Count, 32 / Count, 32 / Count, Flags ? S.immediate(0) != 0 : Signs == "s",
                Flags ? S.immediate(2) != 0 : Signs == "s"};
  for (Reg To : {Plain, Clamped}) {
    emitPackedDot(S, To, S.arg(Flags), S.arg(1 + 2 * Flags), S.arg(2 + 2 * Flags), How);
    How.Saturate = true;
  }
  emitSelect(S.emitter(), S.result(), isNonZero(S, S.args().back()), Clamped, Plain);
  return true;
}

/// `sin` and `cos` of an angle in turns. Before gfx10 the instructions have a limited domain.
bool bindOfTurns(Site &S, StringRef Name) {
  constexpr double MostTurns = 256;
  Reg Turns = S.arg(0), HalfTurns = S.emitter().scratch(Turns.Type),
      Result = S.emitter().scratch(Turns.Type);
  emitFloat(S.emitter(), FloatOp::Add, HalfTurns, {Turns, Turns}, {});
  if (!bindMaths(recast(S, Result, HalfTurns), Name.str() + "pi", {Accuracy::Native}))
    return false;
  S.lanewise(S.result(), {Result, Turns}, [F = requireFormat(Turns)](Context &C, Operands X) {
    bool Beyond = !X[0].isPoison() && finiteMagnitude(C, F, X[1]) > MostTurns;
    return Beyond ? unbounded(C, F, X[0].Bits) : X[0];
  });
  return true;
}

/// The hardware's own approximations, which flush denormals.
bool bindApproximation(Site &S, StringRef Name) {
  using Real = long double;
  struct Approximation {
    StringRef Name;
    Real (*Evaluate)(Real);
    double AbsoluteError = 0;
  };
  static constexpr Approximation Table[] = {{"rcp", [](Real X) { return 1 / X; }},
                                            {"rsq", [](Real X) { return 1 / sqrtl(X); }},
                                            {"sqrt", sqrtl},
                                            {"exp2", exp2l},
                                            {"log", log2l, 0x1p-22}};
  constexpr float Ulps = 2, DoubleUlps = 0x1p30F;
  if (Name == "sin" || Name == "cos")
    return bindOfTurns(S, Name);
  const Approximation *Row = findRow(Table, Name);
  if (!Row)
    return false;
  Format F = requireFormat(S.result());
  FloatRules Rules = S.floats().libraryRules(F, S.call());
  if (!Rules.Loose)
    Rules = {.Tiny = Denormals::Either,
             .Ulps = F == Format::Double ? DoubleUlps : Ulps,
             .AbsoluteError = Row->AbsoluteError};
  S.emitter().Newton.start(S.emitter(), S.result());
  S.lanewise([=](Context &C, Operands X) {
    return floatFunction(C, F, X, Rules, Curve::Monotonic,
                         [&](ArrayRef<Real> R) { return Row->Evaluate(R[0]); });
  });
  return true;
}

bool bindFloat(Site &S, StringRef Name) {
  static constexpr Named<StringRef> Library[] = {{"fract", "fract"},
                                                 {"frexp.mant", "frexp.mantissa"},
                                                 {"frexp.exp", "frexp.exponent"},
                                                 {"fmad.ftz", "mad"},
                                                 {"fdiv.fast", "divide"}};
  if (const auto *Row = findRow(Library, Name))
    return bindMaths(S, Row->Is,
                     {.MayFlush = Name.starts_with("fmad") || Name.starts_with("fdiv")});
  if (Name == "fmed3") {
    S.lanewise([F = requireFormat(S.result()),
                Rules = S.floats().rules(requireFormat(S.result()))](Context &C, Operands X) {
      if (any_of(X, [F](Value V) { return isNaN(F, V.Bits); }))
        return C.anything(widthOf(F), "the mode decides the median of a NaN");
      auto Apply = [&](FloatOp Op, Value A, Value B) { return floatOp(C, Op, F, {A, B}, Rules); };
      return Apply(FloatOp::MaxNum, Apply(FloatOp::MinNum, X[0], X[1]),
                   Apply(FloatOp::MinNum, Apply(FloatOp::MaxNum, X[0], X[1]), X[2]));
    });
  } else if (Name == "rsq.clamp") {
    Reg Root = S.emitter().scratch(S.result().Type);
    Site Unclamped = recast(S, Root, S.args());
    bindApproximation(Unclamped, "rsq");
    S.lanewise(S.result(), Root, [F = requireFormat(Root)](Context &C, Operands X) {
      if (isNaN(F, X[0].Bits))
        return C.anything(widthOf(F), "the processor decides how a NaN is clamped");
      Value Largest = exact(infinityBits(F) - 1);
      return floatOp(
          C, FloatOp::Maximum, F,
          {floatOp(C, FloatOp::Minimum, F, {X[0], Largest}), exact(Largest.Bits | signBit(F))});
    });
  } else if (Name == "class") {
    S.lanewise([F = requireFormat(S.arg(0))](Context &C, Operands X) {
      return dependingOn(C, {floatIsClass(C, F, X[0], FPClassTest(X[1].Bits & fcAllFlags)), 1},
                         {X[1], 32});
    });
  } else if (Name == "cvt.pkrtz" || Name == "cvt.pk.i16" || Name == "cvt.pk.u16") {
    bool Signed = Name != "cvt.pk.u16";
    for (unsigned I = 0; I < 2; ++I)
      emitConversion(S, S.result().lane(I), S.arg(I),
                     {Signed, Signed, true, RoundingMode::TowardZero});
  } else {
    return bindApproximation(S, Name);
  }
  return true;
}

bool onlyAdvises(StringRef Name) {
  return any_of(std::initializer_list<StringRef>{"s.wait", "s.sleep", "s.nop", "s.setprio",
                                                 "sched.", "iglp.opt", "s.dcache.",
                                                 "buffer.wbinvl1", "s.prefetch.", "s.ttracedata",
                                                 "s.incperflevel", "s.decperflevel"},
                [&](StringRef Stem) { return Name.starts_with(Stem); });
}

/// With `_rte` and the like: `add`, `fma`, `sqrt`, ...
bool bindRoundedOcml(Site &S, StringRef Name, RoundingMode Mode) {
  static constexpr Named<FloatOp> Operations[] = {{"add", FloatOp::Add}, {"sub", FloatOp::Sub},
                                                  {"mul", FloatOp::Mul}, {"div", FloatOp::Div},
                                                  {"fma", FloatOp::Fma}, {"sqrt", FloatOp::Sqrt}};
  const auto *Row = findRow(Operations, Name);
  if (!Row)
    return false;
  requireArguments(S, operandCount(Row->Is));
  Format F = requireFormat(S.result());
  S.lanewise([=, Tiny = S.floats().rules(F).Tiny](Context &C, Operands X) {
    return floatOp(C, Row->Is, F, X, {.Rounding = Mode, .Tiny = Tiny});
  });
  return true;
}

bool bindOcklCollective(Site &S, StringRef Name, bool Signed) {
  Reg To = S.result();
  if (Name == "wfany" || Name == "wfall")
    return emitFold(S, Company::active(), To, S.arg(0),
                    {Name == "wfany" ? "logical_or" : "logical_and"});
  if (Name == "activelane")
    return emitFold(S, Company::active(), To, integerConstant(S, 1),
                    {"add", false, Fold::Over::BeforeOwn});
  if (Name.consume_front("wfred_"))
    return emitFold(S, Company::active(), To, S.arg(0), {Name, Signed});
  if (Name.consume_front("wgred_"))
    return emitFold(S, Company::group(AllMemory), To, S.arg(0), {Name, Signed});
  if (!Name.consume_front("wfscan_"))
    return false;
  return emitFold(S, Company::active(), To, S.arg(0),
                  {Name, Signed, S.immediate(1) ? Fold::Over::UpToOwn : Fold::Over::BeforeOwn});
}

} // namespace

unsigned generationOf(const Emitter &E) {
  StringRef Cpu = E.M.Settings.Cpu;
  if (Cpu.empty() && E.At)
    Cpu = E.At->getFunction()->getFnAttribute("target-cpu").getValueAsString();
  return AMDGPU::getIsaVersion(Cpu).Major;
}

unsigned waveSizeOf(Site &S) {
  const Machine &M = S.emitter().M;
  return target::fixedSubgroupSize(*S.call().getFunction(), M.Settings.Cpu)
      .value_or(M.Launch.SubgroupSize.value_or(M.Target.SubgroupSize));
}

bool bindAmdgcnOperation(Site &S, StringRef Name) {
  return bindBitFunction(S, Name) || bindDot(S, Name) || bindFloat(S, Name) ||
         bindAmdgcnWave(S, Name);
}

bool bindAmdgcn(Site &S, StringRef Name) {
  static constexpr Named<Query> Axes[] = {{"workitem.id", Query::LocalId},
                                          {"workgroup.id", Query::GroupId}};
  if (Intrinsic::ID Id = S.call().getIntrinsicID())
    Name = Intrinsic::getBaseName(Id).drop_front(StringRef("llvm.amdgcn.").size());
  else
    return false;
  Reg To = S.result();
  if (emitAxisQuery(S, To, Name, Axes) || onlyAdvises(Name))
    return true;
  if (Name == "wavefrontsize" || Name == "wave.id")
    S.query(To, Name == "wave.id" ? Query::SubgroupId : Query::SubgroupSize);
  else if (Name == "dispatch.ptr")
    bindPacket(S);
  else if (Name == "implicitarg.ptr")
    bindHiddenArguments(S);
  else if (Name == "s.barrier")
    S.meet({.Orders = AllMemory});
  else if (Name == "endpgm")
    emitEndOfWave(S);
  else if (Name == "s.memtime" || Name == "s.memrealtime")
    emitClock(S, To);
  else if (Name == "is.shared" || Name == "is.private")
    emitIsInSpace(S, To, S.arg(0),
                  Name == "is.shared" ? target::Space::Shared : target::Space::Private);
  else if (Name == "addrspacecast.nonnull")
    S.step([To, From = Spot::of(S.arg(0))](Lane &L) {
      L[To] = L.machine().Mem.castAddress(L[From.Pointer], From.Space,
                                          To.Type->getPointerAddressSpace());
    });
  else
    return bindAmdgcnOperation(S, Name) || bindAmdgcnArithmetic(S, Name) ||
           bindAmdgcnBuffer(S, Name) || bindAmdgcnDivision(S, Name) || bindAmdgcnGroup(S, Name) ||
           bindAmdgcnMatrix(S, Name) || bindAmdgcnMinifloat(S, Name);
  return true;
}

bool bindOcml(Site &S, StringRef Name) {
  static constexpr Named<StringRef> Aliases[] = {{"ncdf", "normcdf"}, {"ncdfinv", "normcdfinv"}};
  if (Name.consume_front("cvt")) {
    std::optional<RoundingMode> Mode = roundingNamed(Name.take_front(3));
    bool Signed = !Name.rsplit('_').second.starts_with("u");
    if (Mode)
      emitConversion(S, S.result(), S.arg(0), {.FromSigned = Signed, .Rounding = Mode});
    return Mode.has_value();
  }
  Name = Name.rsplit('_').first;
  if (std::optional<RoundingMode> Mode = roundingNamed(Name.rsplit('_').second))
    return bindRoundedOcml(S, Name.rsplit('_').first, *Mode);
  if (is_contained({"len3", "len4", "rlen3", "rlen4"}, Name)) {
    emitNorm(S, Name.starts_with("r"));
    return true;
  }
  const auto *Alias = findRow(Aliases, Name);
  Accuracy Within = Name.consume_front("native_") ? Accuracy::Native : Accuracy::Full;
  return bindRelation(S, Name, S.result().Type->isVectorTy()) ||
         bindMaths(S, Alias ? Alias->Is : Name, {Within});
}

bool bindOckl(Site &S, StringRef Name) {
  if (bindWorkItemQuery(S, Name) || bindDot(S, Name))
    return true;
  auto [Stem, Type] = Name.rsplit('_');
  bool Signed = Type.starts_with("i");
  if (Stem == "lane")
    S.query(S.result(), Query::LaneId);
  else if (Stem == "atomic_add_noret")
    emitAtomicUpdate(S, {}, Spot::of(S.arg(0)), AtomicRMWInst::FAdd, S.arg(1), fixedOrdering());
  else if (Stem == "mul24")
    return bindBitFunction(S, Signed ? "mul.i24" : "mul.u24");
  else
    return bindOcklCollective(S, Stem, Signed) ||
           bindInteger(S, Stem == "sadd" ? "sad" : Stem, Signed);
  return true;
}

} // namespace culprit::interp
