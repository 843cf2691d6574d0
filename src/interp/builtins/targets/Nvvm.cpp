// NVVM's intrinsics and NVIDIA's libdevice, nearly all as the PTX that they stand for.
#include "builtins/Families.h"
#include "builtins/library/Library.h"
#include "builtins/ptx/Assembly.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace culprit::interp {

namespace {

using ptx::Spelling;

/// After the suffixes `.f` and `.d` have become `.f32` and `.f64`.
constexpr Spelling Intrinsics[] = {
    {"activemask", "activemask.b32"},
    {"add.r*", R"(add.r\1)"},
    {"applypriority.*", "applypriority"},
    {"bar.warp.sync", "bar.warp.sync"},
    {"barrier.cta.red.popc*.all", R"(barrier.red.popc\1.u32)"},
    {"barrier.cta.red.popc*.count", R"(barrier.red.popc\1.u32)"},
    {"barrier.cta.red.*.all", R"(barrier.red.\1.pred)"},
    {"barrier.cta.red.*.count", R"(barrier.red.\1.pred)"},
    {"barrier.cta.*.all", R"(barrier.\1)"},
    {"barrier.cta.*.count", R"(barrier.\1)"},
    {"barrier.cluster.*", R"(barrier.cluster.\1)"},
    {"bmsk.*", R"(bmsk.\1.b32)"},
    {"ceil*.f32", R"(cvt.rpi\1.f32.f32)"},
    {"ceil.f64", "cvt.rpi.f64.f64"},
    {"cos.*", R"(cos.\1)"},
    {"cp.async.bulk.commit.group", "cp.async.bulk.commit_group"},
    {"cp.async.bulk.global.to.shared.cta",
     "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [#0], [#2], #3, [#1];"},
    {"cp.async.bulk.prefetch.L2", "prefetch"},
    {"cp.async.bulk.shared.cta.to.global",
     "cp.async.bulk.global.shared::cta.bulk_group [#0], [#1], #2;"},
    {"cp.async.bulk.wait.group*", R"(cp.async.bulk.wait_group\1)"},
    {"cp.async.c*.shared.global.*.s", R"(cp.async.c\1.shared.global [#0], [#1], \2, #2;)"},
    {"cp.async.c*.shared.global.*", R"(cp.async.c\1.shared.global [#0], [#1], \2;)"},
    {"cp.async.commit.group", "cp.async.commit_group"},
    {"cp.async.mbarrier.*", R"(cp.async.mbarrier.\1)"},
    {"cp.async.wait.*", R"(cp.async.wait_\1)"},
    {"d2i.hi", "mov.b64 {_, #0}, #1;"},
    {"d2i.lo", "mov.b64 {#0, _}, #1;"},
    {"div.full*", R"(div.full\1.f32)"},
    {"div.*", R"(div.\1)"},
    {"e*x2.to.f16x2.*", R"(cvt.\2.f16x2.e\1x2)"},
    {"elect.sync", "elect.sync"},
    {"ex2.*.v2*", R"(ex2.\1.\2x2)"},
    {"ex2.*", R"(ex2.\1)"},
    {"exit", "exit"},
    {"f16x2.to.*.r*", R"(cvt.r\2.satfinite.\1.f16x2)"},
    {"fabs*.v2*", R"(abs\1.\2x2)"},
    {"fabs.*", R"(abs.\1)"},
    {"fence.*", R"(fence.\1)"},
    {"ff.to.*.r*", R"(cvt.r\2.satfinite.\1.f32)"},
    {"floor*.f32", R"(cvt.rmi\1.f32.f32)"},
    {"floor.f64", "cvt.rmi.f64.f64"},
    {"flo.*.i*", R"({ @#2 bfind.shiftamt.\1\2 #0, #1; @!#2 bfind.\1\2 #0, #1; })"},
    {"fma.*", R"(fma.\1)"},
    {"fmax.*", R"(max.\1)"},
    {"fmin.*", R"(min.\1)"},
    {"fns", "fns.b32"},
    {"fsh*.clamp.i32", R"(shf.\1.clamp.b32 #0, #2, #1, #3;)"},
    {"getctarank*", "getctarank.u32"},
    {"griddepcontrol.*", "griddepcontrol"},
    {"idp2a.*.*",
     R"({ @#3 dp2a.hi.\132.\232 #0, #1, #2, #4; @!#3 dp2a.lo.\132.\232 #0, #1, #2, #4; })"},
    {"idp4a.*.*", R"(dp4a.\132.\232)"},
    {"isspacep.shared.cluster", "isspacep.shared"},
    {"isspacep.*", R"(isspacep.\1)"},
    {"ldmatrix.*.p*", R"(ldmatrix.\1)"},
    {"lg2.*", R"(lg2.\1)"},
    {"lohi.i2d", "mov.b64 #0, {#1, #2};"},
    {"mapa", "mapa.u64"},
    {"mapa.shared.cluster", "mapa.shared::cluster.u64"},
    {"match.all.sync.i*p", R"(match.all.sync.b\1 #0|#1, #3, #2;)"},
    {"match.any.sync.i*", R"(match.any.sync.b\1 #0, #2, #1;)"},
    {"membar.*", R"(membar.\1)"},
    {"mul.r*", R"(mul.r\1)"},
    {"mul24.i", "mul24.lo.s32"},
    {"mul24.ui", "mul24.lo.u32"},
    {"nanosleep", "nanosleep"},
    {"neg.*", R"(neg.\1)"},
    {"pm.event.mask", "pmevent"},
    {"prefetch*", "prefetch"},
    {"prmt.rc*", R"(prmt.b32.rc\1 #0, #1, 0, #2;)"},
    {"prmt.ec*", R"(prmt.b32.ec\1 #0, #1, 0, #2;)"},
    {"prmt*", R"(prmt.b32\1)"},
    {"rcp.*", R"(rcp.\1)"},
    {"redux.sync.fm*", R"(redux.sync.m\1.f32)"},
    {"redux.sync.u*", R"(redux.sync.\1.u32)"},
    {"redux.sync.*", R"(redux.sync.\1.s32)"},
    {"round*.f32", R"(cvt.rni\1.f32.f32)"},
    {"round.f64", "cvt.rni.f64.f64"},
    {"rsqrt.*", R"(rsqrt.\1)"},
    {"saturate*.f32", R"(cvt.sat\1.f32.f32)"},
    {"saturate.f64", "cvt.sat.f64.f64"},
    {"setmaxnreg.*", "setmaxnreg"},
    {"sext.*", R"(szext.\1.s32)"},
    // NVIDIA's own NVVM has the mode as an operand.
    {"shfl.sync.i32", "{ .reg .pred p;"
                      "setp.eq.u32 p, #3, 0; @p shfl.sync.idx.b32 #0|#1, #4, #5, #6, #2;"
                      "setp.eq.u32 p, #3, 1; @p shfl.sync.up.b32 #0|#1, #4, #5, #6, #2;"
                      "setp.eq.u32 p, #3, 2; @p shfl.sync.down.b32 #0|#1, #4, #5, #6, #2;"
                      "setp.eq.u32 p, #3, 3; @p shfl.sync.bfly.b32 #0|#1, #4, #5, #6, #2;"
                      "setp.gt.u32 p, #3, 3; @p trap; }"},
    {"shfl.sync.*.*32p", R"(shfl.sync.\1.b32 #0|#1, #3, #4, #5, #2;)"},
    {"shfl.sync.*.*32", R"(shfl.sync.\1.b32 #0, #2, #3, #4, #1;)"},
    {"shfl.*.*", R"(shfl.\1.b32)"},
    {"sin.*", R"(sin.\1)"},
    // A flag of the back end decides whether it is correctly rounded.
    {"sqrt.f32", "sqrt.approx.f32"},
    {"sqrt.*", R"(sqrt.\1)"},
    {"stmatrix.*.p*", R"(stmatrix.\1)"},
    {"tanh.*", R"(tanh.\1)"},
    {"tcgen05.fence.*.thread.sync", R"(tcgen05.fence::\1_thread_sync)"},
    {"tcgen05.wait.*", R"(tcgen05.wait::\1)"},
    {"trunc*.f32", R"(cvt.rzi\1.f32.f32)"},
    {"trunc.f64", "cvt.rzi.f64.f64"},
    {"vote.ballot.sync", "vote.sync.ballot.b32 #0, #2, #1;"},
    {"vote.ballot", "vote.ballot.b32"},
    {"vote.sync",
     "{ .reg .pred p; vote.sync.ballot.b32 #0, #4, #2;"
     "setp.eq.u32 p, #3, 0; vote.sync.any.pred #1, #4, #2; @p vote.sync.all.pred #1, #4, #2;"
     "setp.eq.u32 p, #3, 2; @p vote.sync.uni.pred #1, #4, #2; }"},
    {"vote.*.sync", R"(vote.sync.\1.pred #0, #2, #1;)"},
    {"vote.*", R"(vote.\1.pred)"},
    {"wgmma.*.sync.aligned", R"(wgmma.\1)"},
    {"zext.*", R"(szext.\1.u32)"},
};

/// After a suffix such as `_rd` has become `.rm`, followed by `.ftz` where the module asks for
/// that.
constexpr Spelling Libdevice[] = {
    {"brev", "brev.b32"},
    {"brevll", "brev.b64"},
    {"byte_perm", "{ .reg .b32 t; and.b32 t, #3, 0x7777; prmt.b32 #0, #1, #2, t; }"},
    {"double2hiint", "mov.b64 {_, #0}, #1;"},
    {"double2loint", "mov.b64 {#0, _}, #1;"},
    {"double_as_longlong", "mov.b64"},
    {"fast_cosf", "cos.approx.f32"},
    {"fast_exp10f", "{ .reg .f32 t; mul.f32 t, #1, 0f40549A78; ex2.approx.f32 #0, t; }"},
    {"fast_expf", "{ .reg .f32 t; mul.f32 t, #1, 0f3FB8AA3B; ex2.approx.f32 #0, t; }"},
    {"fast_fdividef", "div.approx.f32"},
    {"fast_log10f", "{ .reg .f32 t; lg2.approx.f32 t, #1; mul.f32 #0, t, 0f3E9A209B; }"},
    {"fast_log2f", "lg2.approx.f32"},
    {"fast_logf", "{ .reg .f32 t; lg2.approx.f32 t, #1; mul.f32 #0, t, 0f3F317218; }"},
    {"fast_powf", "{ .reg .f32 t; lg2.approx.f32 t, #1; mul.f32 t, t, #2; ex2.approx.f32 #0, t; }"},
    {"fast_sincosf", "{ .reg .f32 t; sin.approx.f32 t, #0; st.f32 [#1], t; cos.approx.f32 t, #0; "
                     "st.f32 [#2], t; }"},
    {"fast_sinf", "sin.approx.f32"},
    {"fast_tanf",
     "{ .reg .f32 s, c; sin.approx.f32 s, #1; cos.approx.f32 c, #1; div.approx.f32 #0, s, c; }"},
    {"fast_tanhf", "tanh.approx.f32"},
    {"fma.*", R"(fma.\1.f64)"},
    {"fmaf_ieee.*.ftz", R"(fma.\1.f32)"},
    {"fmaf*.r*", R"(fma.r\2.f32)"},
    {"frsqrt.rn*", "rsqrt.approx.f32"},
    {"f*.r*", R"(\1.r\2.f32)"},
    {"d*.r*", R"(\1.r\2.f64)"},
    {"half2float", "cvt.f32.f16"},
    {"hiloint2double", "mov.b64 #0, {#2, #1};"},
    {"longlong_as_double", "mov.b64"},
    {"mul24", "mul24.lo.s32"},
    {"rcp64h", "rcp.approx.ftz.f64"},
    {"umul24", "mul24.lo.u32"},
    {"*_as_*", "mov.b32"},
};

/// The types as NVVM and libdevice spell them in names.
constexpr Named<StringRef> TypeNames[] = {
    {"s", "s16"},    {"us", "u16"},    {"i", "s32"},       {"ui", "u32"},    {"int", "s32"},
    {"uint", "u32"}, {"ll", "s64"},    {"ull", "u64"},     {"h", "f16"},     {"half", "f16"},
    {"f", "f32"},    {"ff", "f32"},    {"float", "f32"},   {"d", "f64"},     {"double", "f64"},
    {"f16", "f16"},  {"bf16", "bf16"}, {"f16x2", "f16x2"}, {"tf32", "tf32"}, {"bf16x2", "bf16x2"}};

/// For names such as "f2ull.rz.ftz".
std::optional<std::string> conversion(StringRef Name) {
  auto [Types, Modifiers] = Name.split('.');
  const auto *From = findRow(TypeNames, Types.split('2').first),
             *To = findRow(TypeNames, Types.split('2').second);
  if (!From || !To || !Modifiers.starts_with("r"))
    return std::nullopt;
  bool ToInteger = !To->Is.contains('f');
  auto [Rounding, Rest] = Modifiers.split('.');
  return ("cvt." + Rounding + (ToInteger ? "i." : ".") + Rest + "." + To->Is + "." + From->Is)
      .str();
}

/// An intrinsic's name has only the types that tell its forms apart, and PTX wants all four.
std::optional<std::string> matrixInstruction(StringRef Name) {
  SmallVector<StringRef, 4> Types;
  std::string Text;
  for (StringRef Part : split(Name, '.')) {
    if (is_contained({"f16", "f32", "f64", "bf16", "tf32", "s8", "u8", "s4", "u4", "s32", "b1",
                      "e4m3", "e5m2"},
                     Part))
      Types.push_back(Part);
    else if (Part != "stride" && !(Part.size() == 2 && Part[0] == 'p'))
      Text += (Part + ".").str();
  }
  if (Types.empty())
    return std::nullopt;
  if (Name.contains("mma.row") || Name.contains("mma.col") || Name.contains("popc") ||
      Name.starts_with("mma")) {
    StringRef First = Types.front(), Sum = First == "f64"        ? "f64"
                                           : First.contains('f') ? "f32"
                                                                 : "s32";
    if (Types.size() < 4 && First != "f16" && First != "f32")
      Types = {Sum, First, Types.back(), Sum};
  }
  return Text + join(Types, ".");
}

/// For names such as "arrive.drop.expect.tx.relaxed.scope.cta.space.cta".
std::optional<std::string> barrierInstruction(Site &S, StringRef Name) {
  std::string Text = "mbarrier." + Name.split(".scope.").first.str();
  for (auto [Dotted, Joined] :
       {Named<StringRef>{".tx", "_tx"}, {".wait", "_wait"}, {".drop", "_drop"}, {".tl", ""}})
    if (size_t At = Text.find(Dotted); At != std::string::npos)
      Text.replace(At, Dotted.size(), Joined);
  if (S.args().empty())
    return std::nullopt;
  // An arrival at another group's barrier gives no token.
  if (Name.starts_with("arrive") && S.result().Type->isVoidTy())
    return Text + " _, [#0], #1;";
  return Text;
}

/// For the arithmetic of LLVM 23 on, such as "fadd.ftz.v2f16", whose last operand is the rounding.
std::optional<std::string> roundedInstruction(Site &S, StringRef Name) {
  static constexpr StringRef Roundings[] = {".rz", ".rn", ".rp", ".rm"};
  auto [Operation, Type] = Name.drop_front().rsplit('.');
  if (S.args().size() != 3 || S.immediate(2) >= std::size(Roundings))
    return std::nullopt;
  StringRef Lanes = Type.consume_front("v2") ? "x2" : "";
  return (Operation + Roundings[S.immediate(2)] + "." + Type + Lanes + " #0, #1, #2;").str();
}

/// For names such as "g2s.tile.2d" and "reduce.add.tile.3d". Operands that only hint are dropped.
std::optional<std::string> tensorCopyInstruction(Site &S, StringRef Name) {
  auto [Kind, Shape] = Name.split(".tile.");
  if (Kind == "prefetch")
    return "prefetch";
  unsigned Rank = Shape.size() == 2 ? Shape[0] - '0' : 0;
  bool Loads = Kind.starts_with("g2s");
  if (Rank < 1 || Rank > 5)
    return std::nullopt;
  std::vector<std::string> Corner(Rank);
  for (unsigned I = 0; I < Rank; ++I)
    Corner[I] = fmt::format("#{}", 2 + Loads + I);
  std::string Box = fmt::format("[#{}, {{{}}}]", 1 + Loads, join(Corner, ", "));
  if (!Loads)
    return fmt::format("cp.async.bulk.tensor.{}.global.bulk_group{} {}, [#0];", Shape.str(),
                       Kind == "s2g" ? "" : "." + Kind.str(), Box);
  bool Multicasts = Kind == "g2s" && S.immediate(Rank + 5);
  if (Kind == "g2s" && S.args().size() > Rank + 7 && S.immediate(Rank + 7) > 1)
    return std::nullopt;
  return fmt::format(
      "cp.async.bulk.tensor.{}.global.mbarrier::complete_tx::bytes{} [#0], {}, [#1], #{};",
      Shape.str(), Multicasts ? ".multicast::cluster" : "", Box, Rank + 3);
}

/// `atomic.add.gen.i.cta` and the like.
bool bindScopedAtomic(Site &S, StringRef Name) {
  auto [Operation, Rest] = Name.split(".gen.");
  OrderingOf Order = fixedOrdering({.Among = Rest.contains(".cta") ? Scope::Group : Scope::Device});
  if (Operation == "cas") {
    emitCompareExchange(S, S.result(), Spot::of(S.arg(0)), S.arg(1), S.arg(2), Order);
    return true;
  }
  std::optional<AtomicRMWInst::BinOp> Op = atomicNamed(Operation, S.arg(1), true);
  if (Op)
    emitAtomicUpdate(S, S.result(), Spot::of(S.arg(0)), *Op, S.arg(1), Order);
  return Op.has_value();
}

uint64_t moduleFlag(const Site &S, StringRef Name) {
  auto *Flag = mdconst::dyn_extract_or_null<ConstantInt>(S.call().getModule()->getModuleFlag(Name));
  return Flag ? Flag->getLimitedValue() : 0;
}

/// As a value of `__CUDA_ARCH`. No driver that takes our code runs an older chip.
constexpr unsigned OldestArch = 500;

/// Whether the answer is only compared with older chips, as libdevice does for their workarounds.
bool onlyTellsOldChips(const CallBase &Call) {
  auto IsOld = [](const ConstantInt *Arch) { return Arch && Arch->getValue().ult(OldestArch); };
  return all_of(Call.users(), [&](const User *U) {
    if (const auto *Switch = dyn_cast<SwitchInst>(U))
      return all_of(Switch->cases(), [&](const auto &Case) { return IsOld(Case.getCaseValue()); });
    return isa<ICmpInst>(U) && IsOld(dyn_cast<ConstantInt>(U->getOperand(1)));
  });
}

void bindReflect(Site &S) {
  StringRef Cpu = cpuOf(S);
  unsigned Version = 0;
  bool KnowsCpu = Cpu.consume_front("sm_") && !Cpu.consumeInteger(10, Version);
  unsigned Arch = KnowsCpu ? Version * 10 : onlyTellsOldChips(S.call()) ? OldestArch : 0;
  auto Answer = [=, Flushes = moduleFlag(S, "nvvm-reflect-ftz"),
                 PreciseRoot = moduleFlag(S, "nvvm-reflect-prec-sqrt")](Context &C,
                                                                        StringRef Name) {
    if (Name == "__CUDA_ARCH")
      return Arch ? exact(Arch) : C.unsupportedValue(32, "__CUDA_ARCH is not known without a CPU");
    return exact(Name == "__CUDA_FTZ" ? Flushes : Name == "__CUDA_PREC_SQRT" ? PreciseRoot : 0, 32);
  };
  Spot Question = Spot::of(S.arg(0));
  // Inlined libdevice asks before nearly every operation.
  if (StringRef Known; getConstantStringInfo(S.call().getArgOperand(0), Known))
    if (Value Fixed = Answer(S.emitter().M.C, Known); Fixed.isExact())
      return S.emitter().move(S.result().First, S.emitter().constant(Fixed));
  S.step([=, To = S.result()](Lane &L) {
    L[To] = Answer(L.context(), readString(L, Question.in(L, 1)));
  });
}

bool bindLibdeviceInteger(Site &S, StringRef Name) {
  static constexpr Named<StringRef> Aliases[] = {
      {"popc", "popcount"}, {"mulhi", "mul_hi"}, {"mul64hi", "mul_hi"}};
  bool Signed = !Name.consume_front("u");
  Name.consume_front("ll");
  Name.consume_back("ll");
  const auto *Alias = findRow(Aliases, Name);
  return bindInteger(S, Alias ? Alias->Is : Name, Signed);
}

bool bindLibdeviceMaths(Site &S, StringRef Name, MathsStyle Style) {
  static constexpr Named<StringRef> Aliases[] = {{"cyl_bessel_i0", "i0"}, {"cyl_bessel_i1", "i1"},
                                                 {"finite", "isfinite"},  {"isfinited", "isfinite"},
                                                 {"isinfd", "isinf"},     {"isnand", "isnan"},
                                                 {"signbitd", "signbit"}};
  if (!S.args().empty() && !S.arg(0).Type->isDoubleTy() && !S.result().Type->isDoubleTy())
    Name.consume_back("f");
  if (const auto *Alias = findRow(Aliases, Name))
    Name = Alias->Is;
  if (Name == "powi") {
    // It multiplies, so its error grows with the exponent.
    return bindMaths(S, "pown", {Accuracy::Native});
  }
  if (is_contained({"norm3d", "norm4d", "rnorm3d", "rnorm4d"}, Name)) {
    emitNorm(S, Name.starts_with("r"));
    return true;
  }
  return bindRelation(S, Name) || bindCMaths(S, Name, Style);
}

} // namespace

bool bindNvvm(Site &S, StringRef Name) {
  if (Name.consume_front("read.ptx.sreg."))
    return ptx::emitSpecialRegister(S, S.result(), Name);
  if (Name.consume_front("atomic."))
    return bindScopedAtomic(S, Name);
  auto [Stem, Rest] = Name.split('.');
  std::optional<std::string> Ptx;
  if (Stem == "reflect") {
    bindReflect(S);
  } else if (Stem == "move") {
    S.emitter().move(S.result().First, S.arg(0).First);
  } else if (Stem == "ldu") {
    S.step([To = S.result(), From = Spot::of(S.arg(0))](Lane &L) {
      L.memory().load(From.in(L, 1), To.Type, &L[To]);
    });
  } else if (Stem == "mulhi" || Stem == "sad") {
    return bindInteger(S, Stem == "sad" ? "sad" : "mul_hi", !Rest.starts_with("u"));
  } else {
    std::string Typed = Name.str() + (Name.ends_with(".f") ? "32" : "");
    if (Name.ends_with(".d"))
      Typed = Name.drop_back().str() + "f64";
    Ptx = Stem == "mma" || Stem == "wmma"            ? matrixInstruction(Name)
          : Stem == "mbarrier"                       ? barrierInstruction(S, Rest)
          : Stem == "fadd" || Stem == "fmul"         ? roundedInstruction(S, Name)
          : Rest.consume_front("async.bulk.tensor.") ? tensorCopyInstruction(S, Rest)
                                                     : ptx::translate(Typed, Intrinsics);
    if (!Ptx)
      Ptx = conversion(Name);
    if (!Ptx)
      return false;
    ptx::emitPtx(S, *Ptx);
  }
  return true;
}

bool bindLibdevice(Site &S, StringRef Name) {
  static constexpr Named<StringRef> Roundings[] = {
      {"_rn", ".rn"}, {"_rz", ".rz"}, {"_rd", ".rm"}, {"_ru", ".rp"}};
  if (Name == "vm_reflect") {
    bindReflect(S);
    return true;
  }
  if (!Name.consume_front("_"))
    return false;
  bool Flushes = moduleFlag(S, "nvvm-reflect-ftz");
  std::string Dotted = Name.str();
  if (const auto *Row = findRow(Roundings, Name.take_back(3))) {
    bool OfSingles = Name.contains("float") || (Name.starts_with("f") && !Name.starts_with("fma_"));
    Dotted = (Name.drop_back(3) + Row->Is + (Flushes && OfSingles ? ".ftz" : "")).str();
  }
  std::optional<std::string> Ptx = conversion(Dotted);
  if (!Ptx)
    Ptx = ptx::translate(Dotted, Libdevice);
  if (!Ptx)
    return bindLibdeviceInteger(S, Name) || bindLibdeviceMaths(S, Name, {.MayFlush = Flushes});
  ptx::emitPtx(S, *Ptx);
  return true;
}

bool bindNumba(Site &S, StringRef Name) {
  // Such as "float_max", "double_nanmin" or "u32_cas_hack". Numba's own link step defines them.
  auto [Type, Operation] = Name.split('_');
  Spot At = Spot::of(S.arg(0));
  if (Operation == "cas_hack") {
    emitCompareExchange(S, S.result(), At, S.arg(1), S.arg(2), fixedOrdering());
    return true;
  }
  Operation.consume_front("nan");
  std::optional<AtomicRMWInst::BinOp> Op = atomicNamed(Operation, S.arg(1), !Type.starts_with("u"));
  if (Op)
    emitAtomicUpdate(S, S.result(), At, *Op, S.arg(1), fixedOrdering());
  return Op.has_value();
}

} // namespace culprit::interp
