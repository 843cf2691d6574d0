// AMDGPU's intrinsics and inline assembly, each on random operands. The interpreter evaluates the
// call and the emulator what LLVM makes of it, and the two share no code.
#include "Observing.h"

#include <fmt/format.h>

#include <regex>

namespace culprit::oracle {
namespace {

/// Computes `%r` in each of 128 threads. `@TYPE@` stands for an operand of random bits, and
/// `#TYPE#` for one whose bytes make moderate floats in any format; `#16 TYPE#` repeats every 16
/// lanes.
struct Operation {
  const char *Cpus, *Type;
  std::string Body;
};

Operation call(const char *Cpus, const char *Type, const std::string &Call) {
  return {Cpus, Type,
          fmt::format("%r = call {} {}{}", Type, Call.starts_with("asm") ? "" : "$", Call)};
}

std::string kernelOf(const Operation &Op, const std::string &Attributes) {
  const std::regex Placeholder(R"(([@#])(16 )?(<\d+ x \w+>|i\d+|half|bfloat|float|double)\1)");
  std::string Body = Op.Body, Loads;
  unsigned Count = 0;
  for (std::smatch Found; std::regex_search(Body, Found, Placeholder); ++Count) {
    Loads += fmt::format(R"(
  %at{0} = getelementptr [128 x [128 x i8]], ptr addrspace(1) %{1}, i32 {0}, i32 {2}
  %v{0} = load {3}, ptr addrspace(1) %at{0})",
                         Count, Found[1] == "@" ? "bits" : "tame", Found[2].matched ? "%row" : "%t",
                         Found[3].str());
    Body = fmt::format("{}{} %v{}{}", Found.prefix().str(), Found[3].str(), Count,
                       Found.suffix().str());
  }
  return fmt::format(R"(target triple = "amdgcn-amd-amdhsa"
@lds = internal addrspace(3) global [4096 x i8] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %bits, ptr addrspace(1) %tame) {} {{
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %row = and i32 %t, 15
  %own = getelementptr [16 x i8], ptr addrspace(1) %bits, i32 %t
  %slot = getelementptr [16 x i8], ptr addrspace(3) @lds, i32 %t{}
  {}
  %to = getelementptr {}, ptr addrspace(1) %out, i32 %t
  store {} %r, ptr addrspace(1) %to
  ret void
}}
)",
                     Attributes, Loads,
                     std::regex_replace(Body, std::regex(R"(\$([a-z]))"), "@llvm.amdgcn.$1"),
                     Op.Type, Op.Type);
}

ir::Case caseOf(const Operation &Op, const std::string &Attributes) {
  const std::string Type = Op.Type;
  const auto Has = [&](const char *Word) { return Type.find(Word) != std::string::npos; };
  const char *Element = Has("bfloat")   ? "bf16"
                        : Has("float")  ? "f32"
                        : Has("half")   ? "f16"
                        : Has("double") ? "f64"
                                        : "u16";
  ir::Case C = ir::makeCase(kernelOf(Op, Attributes),
                            fmt::format(R"({{"block": [128], "args": ["out", "bits", "tame"],
    "buffers": {{"out": {{"type": "{}", "fill": 0, "count": 8192}},
      "bits": {{"type": "u8", "random": {{"seed": 1}}, "count": 81920}},
      "tame": {{"type": "u8", "random": {{"seed": 2}}, "count": 81920}}}}}})",
                                        Element));
  for (launch::Buffer &B : C.Launch.Buffers) {
    std::string Data(B.Data.view());
    for (char &Byte : Data)
      Byte = B.Name == "tame" ? static_cast<char>((Byte & 0x83) | 0x3c) : Byte;
    B.Data = Bytes(std::move(Data));
  }
  return C;
}

/// A processor's name may end in "/64", for waves of 64 where 32 is usual.
Observation observeOn(const Operation &Op, const std::string &Target) {
  const std::string Attributes =
      fmt::format(R"("target-cpu"="{}" "target-features"="{}")", Target.substr(0, Target.find('/')),
                  Target.ends_with("/64") ? "+wavefrontsize64" : "");
  return observe(caseOf(Op, Attributes), "--oracle amdgpu-emu");
}

class Amdgcn : public testing::Test {
protected:
  void SetUp() override {
    if (Observation Obs = observe(corpusCase("amdgpu/amdgpu-nested-loops"), "--oracle amdgpu-emu");
        Obs.Reason.Kind == "toolchain-missing")
      GTEST_SKIP() << Obs.Reason.Message;
  }

  static void expectAgreement(std::initializer_list<Operation> Operations) {
    for (const Operation &Op : Operations)
      for (const std::string &Target : split(Op.Cpus, ' ')) {
        const Observation Obs = observeOn(Op, Target);
        EXPECT_THAT(Obs, matches()) << Target << ": " << Op.Body;
        EXPECT_EQ(Obs.Counts.Free, 0U) << Target << ": " << Op.Body;
      }
  }
};

// clang-format off
TEST_F(Amdgcn, Mfma) {
  expectAgreement({
    call("gfx90a gfx950", "<16 x float>", "mfma.f32.32x32x8f16(#<4 x half>#, #<4 x half>#, #<16 x float>#, i32 0, i32 0, i32 3)"),
    call("gfx90a gfx942", "<32 x float>", "mfma.f32.32x32x1f32(#float#, #float#, #<32 x float>#, i32 1, i32 1, i32 0)"),
    call("gfx90a gfx942", "<16 x float>", "mfma.f32.16x16x4bf16.1k(#<4 x i16>#, #<4 x i16>#, <16 x float> splat (float 1.0), i32 1, i32 0, i32 6)"),
    call("gfx90a", "<4 x float>", "mfma.f32.16x16x8bf16(#<2 x i16>#, #<2 x i16>#, #<4 x float>#, i32 0, i32 0, i32 2)"),
    call("gfx90a gfx942 gfx950", "<4 x i32>", "mfma.i32.4x4x4i8(@i32@, @i32@, @<4 x i32>@, i32 2, i32 3, i32 0)"),
    call("gfx90a gfx950", "<4 x double>", "mfma.f64.16x16x4f64(#double#, #double#, <4 x double> zeroinitializer, i32 0, i32 0, i32 0)"),
    call("gfx942", "double", "mfma.f64.4x4x4f64(#double#, #double#, double 0.0, i32 0, i32 0, i32 0)"),
    call("gfx942", "<4 x float>", "mfma.f32.16x16x8.xf32(#<2 x float>#, #<2 x float>#, #<4 x float>#, i32 0, i32 0, i32 0)"),
    call("gfx942 gfx950", "<4 x float>", "mfma.f32.16x16x32.fp8.bf8(#i64#, #i64#, #<4 x float>#, i32 0, i32 0, i32 0)"),
    call("gfx950", "<4 x i32>", "mfma.i32.16x16x64.i8(@<4 x i32>@, @<4 x i32>@, @<4 x i32>@, i32 0, i32 0, i32 0)"),
    call("gfx950", "<4 x float>", "mfma.scale.f32.16x16x128.f8f6f4(#<8 x i32>#, @<6 x i32>@, #<4 x float>#, i32 1, i32 3, i32 0, i32 0, i32 0, i32 0)"),
    {"gfx950", "<16 x float>", R"(%a = and @i32@, u0x03030303
      %b = or i32 %a, u0x7c7c7c7c
      %r = call <16 x float> $mfma.scale.f32.32x32x64.f8f6f4(@<4 x i32>@, #<8 x i32>#, #<16 x float>#, i32 4, i32 0, i32 1, i32 %b, i32 2, i32 %b))"},
  });
}

TEST_F(Amdgcn, Wmma) {
  expectAgreement({
    call("gfx1100", "<8 x float>", "wmma.f32.16x16x16.bf16(#16 <16 x i16>#, #16 <16 x i16>#, #<8 x float>#)"),
    call("gfx1100/64", "<4 x float>", "wmma.f32.16x16x16.f16(#16 <16 x half>#, #16 <16 x half>#, #<4 x float>#)"),
    call("gfx1100", "<16 x half>", "wmma.f16.16x16x16.f16.tied(#16 <16 x half>#, #16 <16 x half>#, #<16 x half>#, i1 true)"),
    call("gfx1100", "<8 x i32>", "wmma.i32.16x16x16.iu4(i1 true, @16 <2 x i32>@, i1 false, @16 <2 x i32>@, @<8 x i32>@, i1 true)"),
    call("gfx1201", "<8 x half>", "wmma.f16.16x16x16.f16(#<8 x half>#, #<8 x half>#, #<8 x half>#, i1 false)"),
    call("gfx1201", "<8 x float>", "wmma.f32.16x16x16.bf8.fp8(#<2 x i32>#, #<2 x i32>#, <8 x float> splat (float 2.0))"),
    call("gfx1201", "<8 x i32>", "wmma.i32.16x16x32.iu4(i1 false, @<2 x i32>@, i1 true, @<2 x i32>@, @<8 x i32>@, i1 false)"),
    call("gfx1201/64", "<4 x i32>", "wmma.i32.16x16x16.iu4(i1 true, @i32@, i1 true, @i32@, @<4 x i32>@, i1 false)"),
    call("gfx1201/64", "<4 x half>", "wmma.f16.16x16x16.f16(#<4 x half>#, #<4 x half>#, #<4 x half>#, i1 false)"),
    {"gfx1201", "<8 x float>", R"(%a = fneg #<8 x half>#
      %c = call <8 x float> @llvm.fabs(#<8 x float>#)
      %r = call <8 x float> $wmma.f32.16x16x16.f16(<8 x half> %a, #<8 x half>#, <8 x float> %c))"},
  });
  const Operation Unequal = call("", "<8 x float>", "wmma.f32.16x16x16.f16(#<16 x half>#, #<16 x half>#, #<8 x float>#)");
  EXPECT_EQ(observeOn(Unequal, "gfx1100").Counts.Free, 8 * 128U);
}

constexpr const char *Barrier = R"(
  fence syncscope("workgroup") release
  call void $s.barrier()
  fence syncscope("workgroup") acquire
)";

TEST_F(Amdgcn, TransposingAndDirectLoads) {
  const auto FromLocal = [](const char *Type, const char *Name) {
    return Operation{"gfx950", Type, fmt::format("store @<4 x i32>@, ptr addrspace(3) %slot{}%r = call {} ${}(ptr addrspace(3) %slot)", Barrier, Type, Name)};
  };
  const auto Direct = [](const char *Cpus, const char *Type, const char *Load) {
    return Operation{Cpus, Type, fmt::format(R"(%first = and i32 %t, 64
      %base = getelementptr {0}, ptr addrspace(3) @lds, i32 %first
      %rsrc = call ptr addrspace(8) $make.buffer.rsrc(ptr addrspace(1) %bits, i16 0, i64 400, i32 159744)
      %offset = shl i32 %t, 2
      call void ${1}{2}
      %other = xor i32 %t, 77
      %from = getelementptr {0}, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @lds, i32 16), i32 %other
      %r = load {0}, ptr addrspace(3) %from)", Type, Load, Barrier)};
  };
  expectAgreement({
    FromLocal("<4 x i16>", "ds.read.tr16.b64"), FromLocal("<2 x i32>", "ds.read.tr8.b64"),
    FromLocal("<3 x i32>", "ds.read.tr6.b96"), FromLocal("<2 x i32>", "ds.read.tr4.b64"),
    call("gfx1201", "<8 x i16>", "global.load.tr.b128(ptr addrspace(1) %own)"),
    call("gfx1201/64", "<4 x i16>", "global.load.tr.b128(ptr addrspace(1) %own)"),
    call("gfx1201/64", "i32", "global.load.tr.b64(ptr addrspace(1) %own)"),
    Direct("gfx90a gfx942", "i32", "global.load.lds(ptr addrspace(1) %own, ptr addrspace(3) %base, i32 2, i32 16, i32 0)"),
    Direct("gfx950", "<4 x i32>", "load.to.lds(ptr addrspace(1) %own, ptr addrspace(3) %base, i32 16, i32 16, i32 0)"),
    Direct("gfx942", "i32", "raw.ptr.buffer.load.lds(ptr addrspace(8) %rsrc, ptr addrspace(3) %base, i32 4, i32 %offset, i32 0, i32 16, i32 0)"),
  });
}

TEST_F(Amdgcn, SplitBarriers) {
  const auto Exchange = [](const char *Before, const char *Between) {
    return Operation{"gfx1201 gfx1201/64", "i32", fmt::format(R"({}
      fence syncscope("workgroup") release
      call void $s.barrier.signal(i32 -1)
      {}
      call void $s.barrier.wait(i16 -1)
      fence syncscope("workgroup") acquire
      %other = xor i32 %t, 77
      %from = getelementptr [16 x i8], ptr addrspace(3) @lds, i32 %other
      %r = load i32, ptr addrspace(3) %from)", Before, Between)};
  };
  const char *Store = "store @i32@, ptr addrspace(3) %slot";
  expectAgreement({Exchange(Store, ""), Exchange(Store, "%spare = getelementptr i32, ptr addrspace(3) %slot, i32 1\n store i32 1, ptr addrspace(3) %spare")});
  EXPECT_THAT(observeOn(Exchange("", Store), "gfx1201"), Gives(Verdict::Invalid, "race"));
}

TEST_F(Amdgcn, BuffersAndFatPointers) {
  const auto Through = [](const char *Type, const char *Body, unsigned Stride = 0) {
    return Operation{"gfx942 gfx1201", Type, fmt::format(R"(
      %rsrc = call ptr addrspace(8) $make.buffer.rsrc(ptr addrspace(1) %bits, i16 {}, i64 {}, i32 {})
      %fat = addrspacecast ptr addrspace(8) %rsrc to ptr addrspace(7)
      %offset = shl i32 %t, 4
      %p = getelementptr [4 x i32], ptr addrspace(7) %fat, i32 %t
      {})", Stride, Stride ? 100 : 1608, Stride ? 0x10027000 : 0x30027000, Body)};
  };
  expectAgreement({
    Through("<4 x i32>", "%r = load <4 x i32>, ptr addrspace(7) %p"),
    Through("i32", "%r = atomicrmw add ptr addrspace(7) %p, i32 %t monotonic"),
    Through("i32", "%old = load i32, ptr addrspace(7) %p\n %new = add i32 %old, 1\n store i32 %new, ptr addrspace(7) %p\n %r = ptrtoint ptr addrspace(7) %p to i32"),
    Through("i32", "%pair = cmpxchg ptr addrspace(7) %p, i32 0, i32 1 monotonic monotonic\n %r = extractvalue {i32, i1} %pair, 0"),
    Through("i32", R"(%low = and i32 %offset, 1008
      %from = getelementptr i8, ptr addrspace(7) %fat, i32 %low
      call void @llvm.memcpy(ptr addrspace(3) %slot, ptr addrspace(7) %from, i32 12, i1 false)
      %r = load volatile i32, ptr addrspace(3) %slot)"),
    Through("i16", R"(%odd = trunc i32 %t to i1
      %back = getelementptr i8, ptr addrspace(7) %p, i32 -32
      %q = select i1 %odd, ptr addrspace(7) %p, ptr addrspace(7) %back
      %variable = alloca ptr addrspace(7), addrspace(5)
      store volatile ptr addrspace(7) %q, ptr addrspace(5) %variable
      %again = load volatile ptr addrspace(7), ptr addrspace(5) %variable
      %r = load i16, ptr addrspace(7) %again)"),
    Through("i32", "%r = call i32 $raw.ptr.buffer.atomic.smax(i32 %t, ptr addrspace(8) %rsrc, i32 %offset, i32 0, i32 0)"),
    Through("<2 x i32>", "%r = call <2 x i32> $struct.ptr.buffer.load(ptr addrspace(8) %rsrc, i32 %t, i32 4, i32 0, i32 0)", 24),
    Through("i32", R"(%address = ptrtoint ptr addrspace(1) %bits to i64
      %pair = insertelement <2 x i64> <i64 0, i64 u0x3002700000000100>, i64 %address, i32 0
      %words = bitcast <2 x i64> %pair to <4 x i32>
      %r = call i32 $raw.buffer.load(<4 x i32> %words, i32 %offset, i32 0, i32 0))"),
  });
  EXPECT_THAT(observeOn(Through("i160", "%r = ptrtoint ptr addrspace(7) %p to i160"), "gfx942"), Gives(Verdict::Unsupported, "fat pointer"));
}

TEST_F(Amdgcn, SmallFloats) {
  expectAgreement({
    call("gfx942 gfx950 gfx1201", "float", "cvt.f32.fp8(#i32#, i32 1)"),
    call("gfx942 gfx1201", "<2 x float>", "cvt.pk.f32.bf8(#i32#, i1 true)"),
    call("gfx942 gfx1201", "i32", "cvt.pk.fp8.f32(#float#, #float#, @i32@, i1 true)"),
    call("gfx950", "i32", "cvt.pk.bf8.f32(#float#, #float#, @i32@, i1 false)"),
    call("gfx950", "float", "cvt.scalef32.f32.bf8(#i32#, #float#, i32 1)"),
    call("gfx950", "<2 x half>", "cvt.scalef32.f16.fp8(#<2 x half>#, #i32#, #float#, i32 2, i1 true)"),
    call("gfx950", "<2 x bfloat>", "cvt.scalef32.pk.bf16.fp4(@i32@, #float#, i32 1)"),
    call("gfx950", "<2 x half>", "cvt.scalef32.pk.f16.fp8(#i32#, #float#, i1 true)"),
    call("gfx950", "<2 x i16>", "cvt.scalef32.pk.bf8.f16(@<2 x i16>@, #<2 x half>#, #float#, i1 true)"),
    call("gfx950", "i32", "cvt.scalef32.pk.fp4.f32(@i32@, #float#, #float#, #float#, i32 1)"),
    call("gfx950", "i32", "cvt.scalef32.pk.fp4.bf16(@i32@, #<2 x bfloat>#, #float#, i32 2)"),
    call("gfx1201", "float", "dot4.f32.fp8.bf8(#i32#, #i32#, #float#)"),
  });
}

TEST_F(Amdgcn, ArithmeticAndLanes) {
  expectAgreement({
    {"gfx1100", "float", R"(%odd = trunc i32 %t to i1
      %a = select i1 %odd, float 0.0, #float#
      %b = select i1 %odd, float 0x7FF0000000000000, #float#
      %r = call float $fma.legacy(float %a, float %b, #float#))"},
    call("gfx90a", "float", "fmul.legacy(#float#, #float#)"),
    call("gfx1030", "float", "cubeid(#float#, #float#, #float#)"),
    call("gfx1030", "float", "cubesc(#float#, #float#, #float#)"),
    call("gfx1030", "float", "cubetc(#float#, #float#, #float#)"),
    call("gfx1030", "float", "cubema(#float#, #float#, #float#)"),
    call("gfx1201", "<2 x i16>", "cvt.pknorm.i16(#float#, #float#)"),
    call("gfx942", "i32", "cvt.pk.u8.f32(#float#, @i32@, @i32@)"),
    call("gfx942", "float", "cvt.off.f32.i4(@i32@)"),
    call("gfx942", "double", "trig.preop(@double@, i32 %row)"),
    call("gfx942", "i64", "mqsad.pk.u16.u8(@i64@, @i32@, @i64@)"),
    call("gfx950", "i32", "bitop3(@i32@, @i32@, @i32@, i32 109)"),
    call("gfx950", "i16", "ashr.pk.i8.i32(@i32@, @i32@, @i32@)"),
    call("gfx950", "i32", "prng.b32(@i32@)"),
    call("gfx1100", "half", "fdot2.f16.f16(#<2 x half>#, #<2 x half>#, #half#)"),
    call("gfx950 gfx1201", "float", "fdot2.f32.bf16(#<2 x bfloat>#, #<2 x bfloat>#, #float#, i1 false)"),
    call("gfx1100", "i32", "perm(@i32@, @i32@, i32 u0x0c090502)"),
    {"gfx942", "i32", R"(store i32 5, ptr addrspace(3) %slot
      %first = and i32 %t, 64
      %counter = getelementptr [16 x i8], ptr addrspace(3) @lds, i32 %first)" + std::string(Barrier) + R"(
      %old = call i32 $ds.append(ptr addrspace(3) %counter, i1 false))" + Barrier + R"(
      %r = load i32, ptr addrspace(3) %counter)"},
    call("gfx950 gfx1201", "i32", "wave.reduce.sub(@i32@, i32 0)"),
    call("gfx1201", "i32", "permlanex16.var(i32 0, @i32@, @i32@, i1 false, i1 false)"),
    {"gfx950", "i32", R"(%pair = call {i32, i32} $permlane16.swap(@i32@, @i32@, i1 false, i1 false)
      %a = extractvalue {i32, i32} %pair, 0
      %b = extractvalue {i32, i32} %pair, 1
      %r = sub i32 %a, %b)"},
    {"gfx942", "i64", R"(%first = call i32 $readfirstlane(@i32@)
      %twice = call i64 $s.bitreplicate(i32 %first)
      %quads = call i64 $s.quadmask(i64 %twice)
      %r = call i64 $s.wqm(i64 %quads))"},
  });
}

TEST_F(Amdgcn, TheStepsOfADivision) {
  const auto Divide = [](const char *Type, const char *Numerator) {
    return Operation{"gfx950 gfx1201", Type, fmt::format(R"(%n = fneg {1}
      %d = fneg #{0}#
      %ds = call {{{0}, i1}} $div.scale({0} %n, {0} %d, i1 false)
      %ns = call {{{0}, i1}} $div.scale({0} %n, {0} %d, i1 true)
      %below = extractvalue {{{0}, i1}} %ds, 0
      %above = extractvalue {{{0}, i1}} %ns, 0
      %scaled = extractvalue {{{0}, i1}} %ns, 1
      %q = call {0} $div.fmas({0} %above, {0} %below, #{0}#, i1 %scaled)
      %r = call {0} $div.fixup({0} %q, {0} %d, {0} %n))", Type, Numerator)};
  };
  expectAgreement({Divide("float", "#float#"), Divide("double", "#double#"), Divide("float", "float 0.0"),
                   call("gfx950 gfx1201", "half", "div.fixup(#half#, #half#, #half#)")});
  const Observation Extremes = observeOn(Divide("float", "@float@"), "gfx950");
  EXPECT_THAT(Extremes, matches());
  EXPECT_GT(Extremes.Counts.Free, 0U);
}

TEST_F(Amdgcn, InlineAssembly) {
  expectAgreement({
    call("gfx90a gfx1201", "float", R"(asm "v_cvt_f32_f16 $0, $1", "=v,v"(#half#))"),
    call("gfx90a", "half", R"(asm sideeffect "s_setreg_imm32_b32 0x1801, 0xc\0A\09v_cvt_f16_f32 $0, $1\0A\09s_setreg_imm32_b32 0x1801, 0x0", "=v,v"(#float#))"),
    call("gfx942", "<2 x half>", R"(asm "v_pk_fma_f16 $0, $1, $2, $3;", "=v,v,v,v"(#<2 x half>#, #<2 x half>#, #<2 x half>#))"),
    call("gfx1100", "i32", R"(asm "v_bfe_u32 $0, $1, 16, 5\0Av_add3_u32 $0, $0, $1, -1", "=&v,v"(@i32@))"),
    {"gfx90a", "i32", R"(%pair = call {i64, i32} asm "v_cmp_u_f32 $0, $2, $2\0Av_cndmask_b32 $1, $2, 1.0, $0", "=&s,=v,v"(@i32@)
      %r = extractvalue {i64, i32} %pair, 1)"},
    {"gfx942", "i32", R"(store @i32@, ptr addrspace(3) %slot
      call void asm sideeffect "s_waitcnt lgkmcnt(0)\0As_barrier", "~{memory}"()
      %r = load i32, ptr addrspace(3) @lds)"},
  });
  const Operation Clobbering = call("", "i32", R"(asm sideeffect "v_not_b32 $0, $1\0Av_add_u32 $0, $0, $1", "=v,v"(@i32@))");
  EXPECT_THAT(observeOn(Clobbering, "gfx942"), Gives(Verdict::Unsupported, "may share"));
  const Operation Hasty = call("", "float", R"(asm "v_rcp_f32 $0, $1\0Av_add_f32 $0, $0, $0", "=v,v"(#float#))");
  EXPECT_THAT(observeOn(Hasty, "gfx942"), Gives(Verdict::Unsupported, "inline assembly may be the cause"));
}
// clang-format on

TEST_F(Amdgcn, RowPermutationsAsLlvm15EncodesThem) {
  if (!findProgram("llc-15"))
    GTEST_SKIP() << "LLVM 15 is not installed";
  const ir::Case C = ir::makeCase(R"(target triple = "amdgcn-amd-amdhsa"
declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.permlanex16(i32, i32, i32, i32, i1, i1)
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %r = call i32 @llvm.amdgcn.permlanex16(i32 0, i32 %t, i32 291, i32 7, i1 true, i1 true)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %r, ptr addrspace(1) %to
  ret void
})",
                                  R"({"block": [32], "args": ["out"],
    "buffers": {"out": {"type": "u32", "fill": 0, "count": 32}}})");
  for (const std::string Cpu : {"gfx1030", "gfx1100"})
    EXPECT_THAT(observe(C, "--oracle amdgpu-emu --llvm 15 --cpu " + Cpu), matches()) << Cpu;
}

} // namespace
} // namespace culprit::oracle
