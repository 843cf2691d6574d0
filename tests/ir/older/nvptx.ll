; NVVM's renamed intrinsics, kernel annotations and debug records.
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

@tile = internal addrspace(3) global [8 x float] undef

define ptx_kernel void @k(ptr addrspace(1) %out, i32 %id) "nvvm.reqntid"="32,2" "nvvm.maxnreg"="40" !dbg !3 {
  %x = load float, ptr getelementptr (i8, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 4), !dbg !5
    #dbg_value(float %x, !6, !DIExpression(), !5)
    #dbg_value(ptr addrspace(1) %out, !6, !DIExpression(), !5)
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 %id)
  call void @llvm.nvvm.barrier.cta.sync.aligned.count(i32 1, i32 32)
  call void @llvm.nvvm.barrier.cta.sync.all(i32 2)
  call void @llvm.nvvm.barrier.cta.sync.count(i32 3, i32 64)
  %size = call float @llvm.nvvm.fabs.ftz.f32(float %x)
  %power = call float @llvm.nvvm.ex2.approx.f32(float %size)
  %flat = addrspacecast ptr addrspace(1) %out to ptr
  store float %power, ptr %flat
  %count = atomicrmw uinc_wrap ptr %flat, i32 9 seq_cst
  ret void
}

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "k.cu", directory: "/")
!3 = distinct !DISubprogram(name: "k", file: !2, type: !4, spFlags: DISPFlagDefinition, unit: !1, keyInstructions: true)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 12, column: 5, scope: !3, atomGroup: 1, atomRank: 1)
!6 = !DILocalVariable(name: "x", scope: !3)
