// Modules as Julia's and HIP's compilers leave them: with libraries to link, symbols that nothing
// defines, and built-ins that a device knows by other names.
#include "Observing.h"
#include "culprit/ir/Module.h"
#include "culprit/rewrite/Retarget.h"

#include <fmt/format.h>
#include <llvm/IR/Module.h>

namespace culprit::oracle {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Four threads, and a buffer of four floats.
ir::Case frontEndCase(const std::string &Target, const std::string &Ir) {
  return ir::makeCase(Ir,
                      R"({"kernel": "k", "block": [4], "args": ["out"],
                          "buffers": {"out": {"type": "f32", "values": [0.25, -0.5, 1.5, 3]}}})",
                      {.Target = Target});
}

/// `Body` makes %w from the thread's number %t and its element %v.
ir::Case amdgpuMap(const std::string &Body, const std::string &Rest) {
  return frontEndCase("amdgpu",
                      fmt::format(R"(define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
    %t = call i32 @llvm.amdgcn.workitem.id.x()
    %at = getelementptr float, ptr addrspace(1) %out, i32 %t
    %v = load float, ptr addrspace(1) %at
    {}
    store float %w, ptr addrspace(1) %at
    ret void
  }}
  declare i32 @llvm.amdgcn.workitem.id.x()
  {})",
                                  Body, Rest));
}

/// With no `!air.kernel`, as in a pasted function or an early stage.
ir::Case metalMap(const std::string &Body, const std::string &Rest) {
  return frontEndCase(
      "air", fmt::format(R"(define void @k(ptr addrspace(1) %out, i32 %thread_position_in_grid) {{
    %at = getelementptr float, ptr addrspace(1) %out, i32 %thread_position_in_grid
    %v = load float, ptr addrspace(1) %at
    {}
    store float %w, ptr addrspace(1) %at
    ret void
  }}
  {})",
                         Body, Rest));
}

/// The IR that Apple's compiler would get.
std::string airOf(const ir::Case &C) {
  Observation Obs = makeOracle()->compile(C, variant("--oracle metal"), Stage::Driver);
  EXPECT_THAT(Obs, Gives(Verdict::Ok, ""));
  auto Air = std::ranges::find(Obs.Artifacts, "air.ll", &backend::Artifact::FileName);
  return Air == Obs.Artifacts.end() ? "" : Air->Data;
}

TEST(DeviceLibraries, MathsIsLinkedForEachWaveSizeAndRelease) {
  ir::Case C =
      amdgpuMap(R"(%d = fpext float %v to double
                            %s = call double @__ocml_sin_f64(double %d)
                            %n = fptrunc double %s to float
                            %w = call float @__ocml_exp_f32(float %n))",
                "declare double @__ocml_sin_f64(double)\ndeclare float @__ocml_exp_f32(float)");
  for (const char *Options : {"--cpu gfx942", "--cpu gfx1100", "--cpu gfx1030 --llvm 15"})
    EXPECT_THAT(observe(C, std::string("--oracle amdgpu-emu ") + Options), matches()) << Options;
}

TEST(DeviceLibraries, AKernelThatNamesOneCpuIsLinkedAndCompiledForTheOneAskedFor) {
  ir::Case C = amdgpuMap("%w = call float @__ocml_exp_f32(float %v)",
                         R"(declare float @__ocml_exp_f32(float)
                            attributes #0 = { "target-cpu"="gfx90a" "target-features"="+gfx90a-insts" })");
  C.Ir = replaceAll(C.Ir, "%out) {", "%out) #0 {");
  ASSERT_THAT(C.Ir, HasSubstr("%out) #0 {"));
  for (const char *Cpu : {"gfx942", "gfx1100"})
    EXPECT_THAT(observe(C, std::string("--oracle amdgpu-emu --cpu ") + Cpu), matches()) << Cpu;
}

TEST(DeviceLibraries, HipsFenceAndOpenClsFunctionsAreLinked) {
  ir::Case Hip = amdgpuMap(R"(call void @__atomic_work_item_fence(i32 0, i32 5, i32 2)
                              %w = fneg float %v)",
                           "declare void @__atomic_work_item_fence(i32, i32, i32)");
  EXPECT_THAT(observe(Hip, "--oracle amdgpu-emu"), matches());
  const auto OpenCl = [](const std::string &Id) {
    return amdgpuMap(fmt::format(R"(%id = call {0} @_Z13get_global_idj(i32 0)
                                    %w = uitofp {0} %id to float)",
                                 Id),
                     fmt::format(R"(declare {} @_Z13get_global_idj(i32)
                                    !opencl.ocl.version = !{{!0}}
                                    !0 = !{{i32 2, i32 0}})",
                                 Id));
  };
  EXPECT_THAT(observe(OpenCl("i64"), "--oracle amdgpu-emu"), matches());
  EXPECT_THAT(observe(OpenCl("i32"), "--oracle amdgpu-emu"),
              Gives(Verdict::Unsupported, "another type"));
}

TEST(DeviceLibraries, EachLanePrintsThroughAHostcall) {
  ir::Case C = amdgpuMap(
      R"(%begun = call i64 @__ockl_printf_begin(i64 0)
         %format = call i64 @__ockl_printf_append_string_n(i64 %begun, ptr addrspacecast (ptr addrspace(4) @format to ptr), i64 71, i32 0)
         %name = call i64 @__ockl_printf_append_string_n(i64 %format, ptr addrspacecast (ptr addrspace(4) @name to ptr), i64 5, i32 0)
         %less = sub i32 %t, 2
         %id = zext i32 %less to i64
         %d = fpext float %v to double
         %bits = bitcast double %d to i64
         %sent = call i64 @__ockl_printf_append_args(i64 %name, i32 2, i64 %id, i64 %bits, i64 0, i64 0, i64 0, i64 0, i64 0, i32 1)
         %w = fneg float %v)",
      R"(@format = addrspace(4) constant [71 x i8] c"a format that is longer than one packet, 100%% of it: %5s %d has %.2f\0A\00"
         @name = addrspace(4) constant [5 x i8] c"lane\00"
         declare i64 @__ockl_printf_begin(i64)
         declare i64 @__ockl_printf_append_string_n(i64, ptr, i64, i32)
         declare i64 @__ockl_printf_append_args(i64, i32, i64, i64, i64, i64, i64, i64, i64, i32))");
  auto Reference = makeOracle()->reference(C, variant("--oracle amdgpu-emu"));
  ASSERT_FALSE(Reference->PrintsVary);
  ASSERT_THAT(Reference->Printed,
              testing::Contains(testing::EndsWith("100% of it:  lane -1 has -0.50\n")));
  for (const char *Cpu : {"gfx90a", "gfx1030"})
    EXPECT_THAT(observe(C, std::string("--oracle amdgpu-emu --cpu ") + Cpu), matches()) << Cpu;
}

TEST(DeviceLibraries, ServeAKernelThatWasRetargeted) {
  EXPECT_THAT(
      observe(metalMap(R"(%h = call float @air.tanh.f32(float %v)
                                  %w = call float @air.asinh.f32(float %h))",
                       "declare float @air.tanh.f32(float)\ndeclare float @air.asinh.f32(float)"),
              "--oracle amdgpu-emu"),
      matches());
}

TEST(Stubs, StandInOnlyForWhatTheLaunchDoesNotCall) {
  auto CallingBelow = [](const char *Threads) {
    return amdgpuMap(fmt::format(R"(%rare = icmp ult i32 %t, {}
                                    br i1 %rare, label %box, label %done
                                  box:
                                    %tag = load i64, ptr @jl_float32_type
                                    %memory = call ptr @malloc(i64 8)
                                    store volatile i64 %tag, ptr %memory
                                    br label %done
                                  done:
                                    %w = fneg float %v)",
                                 Threads),
                     R"(declare ptr @jl_float32_type()
                        declare ptr @malloc(i64)
                        declare hidden void @elsewhere()
                        define void @unused() {
                          call void @elsewhere()
                          ret void
                        })");
  };
  EXPECT_THAT(observe(CallingBelow("0"), "--oracle amdgpu-emu"), matches());
  EXPECT_THAT(observe(CallingBelow("1"), "--oracle amdgpu-emu"),
              Gives(Verdict::Unsupported, "undefined symbol: malloc"));
}

TEST(JuliaKernels, AThrowIsGivenWithTheUsersLine) {
  ir::Case C = frontEndCase("air", R"(define void @k(ptr addrspace(1) %out) !dbg !3 {
    conversion:
      store i32 1, ptr addrspace(1) %out, !dbg !7
      ret void
    }
    !llvm.module.flags = !{!0}
    !llvm.dbg.cu = !{!1}
    !0 = !{i32 2, !"Debug Info Version", i32 3}
    !1 = distinct !DICompileUnit(language: DW_LANG_Julia, file: !DIFile(filename: "julia", directory: "."), emissionKind: LineTablesOnly)
    !2 = !DISubroutineType(types: !{})
    !3 = distinct !DISubprogram(name: "gpu_k", file: !DIFile(filename: "/depot/packages/KernelAbstractions/x/src/macros.jl", directory: "."), type: !2, spFlags: DISPFlagDefinition, unit: !1)
    !4 = distinct !DISubprogram(name: "macro expansion;", file: !DIFile(filename: "/model/step.jl", directory: "."), type: !2, spFlags: DISPFlagDefinition, unit: !1)
    !5 = distinct !DISubprogram(name: "#throw_boundserror;", file: !DIFile(filename: "abstractarray.jl", directory: "."), type: !2, spFlags: DISPFlagDefinition, unit: !1)
    !6 = distinct !DISubprogram(name: "signal_exception", file: !DIFile(filename: "/depot/packages/Metal/y/src/runtime.jl", directory: "."), type: !2, spFlags: DISPFlagDefinition, unit: !1)
    !7 = !DILocation(line: 9, scope: !6, inlinedAt: !DILocation(line: 702, scope: !5, inlinedAt: !DILocation(line: 14, scope: !4, inlinedAt: !DILocation(line: 322, scope: !3)))))");
  Observation Obs = observe(C, "--oracle interp");
  EXPECT_THAT(Obs, Gives(Verdict::Inconclusive, "throws an exception, in throw_boundserror"));
  EXPECT_THAT(Obs.Reason.str(), HasSubstr("/model/step.jl:14"));
}

TEST(JuliaKernels, ABoundsCheckByLlvm15IsEmulated) {
  ir::Case C = amdgpuMap(R"(%count = load i64, ptr addrspace(4) @count
                            %i = zext i32 %t to i64
                            %inside = icmp sge i64 %count, %i
                            br i1 %inside, label %work, label %idle
                          idle:
                            ret void
                          work:
                            %w = fneg float %v)",
                         "@count = addrspace(4) externally_initialized global i64 2");
  EXPECT_THAT(observe(C, "--oracle amdgpu-emu --cpu gfx1030 --llvm 15"), matches());
}

TEST(JuliaKernels, SpirvsBuiltInsBecomeOpenclsAsBitcode) {
  if (!fs::exists("/etc/OpenCL/vendors/pocl.icd"))
    GTEST_SKIP() << "needs pocl-opencl-icd";
  auto Calling = [](const char *Callee) {
    return frontEndCase("spir", fmt::format(R"(
      @__spirv_BuiltInGlobalInvocationId = external addrspace(7) global <3 x i64>
      declare void @{0}(i32, i32, i32) convergent
      define spir_kernel void @k(ptr addrspace(1) %out) convergent {{
        %ids = load <3 x i64>, ptr addrspace(7) @__spirv_BuiltInGlobalInvocationId
        %i = extractelement <3 x i64> %ids, i64 0
        %mirror = sub i64 3, %i
        %from = getelementptr float, ptr addrspace(1) %out, i64 %mirror
        %v = load float, ptr addrspace(1) %from
        call void @{0}(i32 2, i32 2, i32 784)
        %to = getelementptr float, ptr addrspace(1) %out, i64 %i
        store float %v, ptr addrspace(1) %to
        ret void
      }})",
                                            Callee));
  };
  Variant Bitcode = variant("--oracle opencl --set route=bitcode");
  EXPECT_THAT(makeOracle()->observe(Calling("_Z22__spirv_ControlBarrierjjj"), Bitcode), matches());
  EXPECT_THAT(makeOracle()->compile(Calling("_Z15__spirv_Unknownjjj"), Bitcode, Stage::Driver),
              Gives(Verdict::Unsupported, "__spirv_Unknown"));
}

TEST(MetalLibrary, AKernelWithoutItsMetadataIsDescribedByItsNames) {
  EXPECT_THAT(airOf(metalMap("%w = fneg float %v", "")),
              HasSubstr(R"(!"air.thread_position_in_grid", !"air.arg_type_name", !"uint")"));
}

TEST(MetalLibrary, AFloatAtomicInThreadgroupMemoryBecomesALoopBeforeMetal41) {
  ir::Case C = metalMap(R"(store float 0.0, ptr addrspace(3) @sum
                           call void @air.wg.barrier(i32 2, i32 1)
                           atomicrmw fadd ptr addrspace(3) @sum, float %v monotonic
                           call void @air.wg.barrier(i32 2, i32 1)
                           %w = load float, ptr addrspace(3) @sum)",
                        R"(@sum = internal addrspace(3) global float undef
                           declare void @air.wg.barrier(i32, i32) convergent)");
  ir::Case Lowered = frontEndCase("air", airOf(C));
  EXPECT_THAT(Lowered.Ir, Not(HasSubstr("air.atomic.local.add.f32")));
  auto Reference = makeOracle()->reference(Lowered, variant("--oracle interp"));
  ASSERT_EQ(Reference->Result, Verdict::Ok) << Reference->Reason.str();
  EXPECT_EQ(launch::formatElement(launch::ElementType::F32, Reference->Buffers[0].at(3).Bits),
            "4.25");
  C.Ir = replaceAll(C.Ir, "air64_v27-apple-macosx15", "air64_v29-apple-macosx27");
  EXPECT_THAT(airOf(C), HasSubstr("air.atomic.local.add.f32"));
}

TEST(MetalLibrary, OnlyAStrongExchangeIsRetried) {
  auto Exchange = [](const std::string &Kind) {
    return airOf(metalMap("cmpxchg " + Kind +
                              " ptr addrspace(1) %at, i32 0, i32 1 monotonic monotonic\n"
                              "%w = fneg float %v",
                          ""));
  };
  EXPECT_THAT(Exchange(""), HasSubstr("br i1 %spurious"));
  EXPECT_THAT(Exchange("weak"), Not(HasSubstr("br i1")));
}

TEST(MetalLibrary, IsWrittenForAnOlderMacosUnlessItsCallsDifferThere) {
  ir::OwnedModule Plain = ir::parse(airOf(metalMap("%w = fneg float %v", "")));
  EXPECT_FALSE(rewrite::writeForMacos(*Plain, 26));
  ASSERT_TRUE(rewrite::writeForMacos(*Plain, 14));
  EXPECT_EQ(Plain->getTargetTriple().str(), "air64_v26-apple-macosx14.0.0");
  EXPECT_EQ(rewrite::airVersions(*Plain).Language, (rewrite::AirVersion{3, 1}));
  ir::OwnedModule Fenced = ir::parse(airOf(metalMap("fence seq_cst\n%w = fneg float %v", "")));
  EXPECT_FALSE(rewrite::writeForMacos(*Fenced, 14));
}

TEST(FrontEnds, AnImageThatTheDeviceDoesNotTakeGivesWayToTheIr) {
  if (!fs::exists("/etc/OpenCL/vendors/pocl.icd"))
    GTEST_SKIP() << "needs pocl-opencl-icd";
  ir::Case C = frontEndCase("spir", R"(define spir_kernel void @k(ptr addrspace(1) %out) {
    store atomic float 2.0, ptr addrspace(1) %out monotonic, align 4
    ret void
  })");
  TempDir Folder;
  C.Launch.Image = Folder / "k.ptx";
  writeFile(C.Launch.Image, ".version 8.0\n.target sm_90\n");
  EXPECT_THAT(observe(C, "--oracle opencl"), matches());
}

} // namespace
} // namespace culprit::oracle
