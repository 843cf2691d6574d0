; AMDGPU's intrinsics and libraries. The values are worked out from AMD's manuals.
target datalayout = "e-p:64:64-p3:32:32-p5:32:32-p8:128:128-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"

@flag = internal addrspace(1) global i32 0
@data = internal addrspace(1) global i32 0

declare i32 @__ockl_wfscan_add_i32(i32, i1)

; block: 2
; out: 12 ? 12 ?
define amdgpu_kernel void @a_scalar_operand_must_be_uniform(ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %two = or i32 2, 0
  %same = call i64 @llvm.amdgcn.s.bitreplicate(i32 %two)
  %differs = call i32 @llvm.amdgcn.s.wqm.i32(i32 %t)
  %low = trunc i64 %same to i32
  %at = getelementptr [2 x i32], ptr addrspace(1) %out, i32 %t
  %next = getelementptr i32, ptr addrspace(1) %at, i32 1
  store i32 %low, ptr addrspace(1) %at
  store i32 %differs, ptr addrspace(1) %next
  ret void
}

; out: 11 20 31 42 2139095039
define amdgpu_kernel void @sliding_differences_and_a_clamped_root(ptr addrspace(1) %out) {
  %sums = call <4 x i32> @llvm.amdgcn.mqsad.u32.u8(i64 u0x04030201, i32 2, <4 x i32> <i32 10, i32 20, i32 30, i32 40>)
  store <4 x i32> %sums, ptr addrspace(1) %out
  %root = call float @llvm.amdgcn.rsq.clamp.f32(float 0.0)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 4
  store float %root, ptr addrspace(1) %at
  ret void
}

; block: 8
; out: 1 0 3 2 5 4 7 6
define amdgpu_kernel void @dpp_permutes_quads(ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %a = call i32 @llvm.amdgcn.update.dpp.i32(i32 -1, i32 %t, i32 177, i32 15, i32 15, i1 false)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %a, ptr addrspace(1) %at
  ret void
}

; block: 8
; out: -1 -1 0 1 2 3 4 5
define amdgpu_kernel void @dpp_shifts_right_and_keeps_the_old_value(ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %a = call i32 @llvm.amdgcn.update.dpp.i32(i32 -1, i32 %t, i32 274, i32 15, i32 15, i1 false)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %a, ptr addrspace(1) %at
  ret void
}

; block: 8
; out: 3 4 5 6 7 0 0 0
define amdgpu_kernel void @dpp_shifts_left_and_gives_zero(ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %a = call i32 @llvm.amdgcn.update.dpp.i32(i32 -1, i32 %t, i32 259, i32 15, i32 15, i1 true)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %a, ptr addrspace(1) %at
  ret void
}

; block: 8
; out: -1 -1 -1 -1 3 2 1 0
define amdgpu_kernel void @dpp_mirrors_in_one_bank(ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %a = call i32 @llvm.amdgcn.update.dpp.i32(i32 -1, i32 %t, i32 321, i32 15, i32 2, i1 false)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %a, ptr addrspace(1) %at
  ret void
}

; block: 8
; out: 5 5 7 7 1 1 3 3
define amdgpu_kernel void @swizzle_by_masks(ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %a = call i32 @llvm.amdgcn.ds.swizzle(i32 %t, i32 4159)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %a, ptr addrspace(1) %at
  ret void
}

; block: 8
; out: ? ? ? ? ? ? ? ?
define amdgpu_kernel void @readlane_needs_one_index(ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %a = call i32 @llvm.amdgcn.readlane.i32(i32 %t, i32 %t)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %a, ptr addrspace(1) %at
  ret void
}

; block: 8
; out: 0 0 1 2 3 4 5 6
define amdgpu_kernel void @permute_pushes(ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = shl i32 %t, 2
  %next = add i32 %own, 4
  %a = call i32 @llvm.amdgcn.ds.permute(i32 %next, i32 %t)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %a, ptr addrspace(1) %at
  ret void
}

; block: 8
; out: 0 0 1 3 6 10 15 21
define amdgpu_kernel void @exclusive_scan(ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %a = call i32 @__ockl_wfscan_add_i32(i32 %t, i1 false)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %a, ptr addrspace(1) %at
  ret void
}

; block: 8
; out: -4 -2 3 1 0 0 0 0
define amdgpu_kernel void @signed_field(ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %a = call i32 @llvm.amdgcn.sbfe.i32(i32 12, i32 %t, i32 3)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %a, ptr addrspace(1) %at
  ret void
}

; block: 1
; out: 16711697
define amdgpu_kernel void @bytes_and_constants(ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %a = call i32 @llvm.amdgcn.perm(i32 17, i32 0, i32 202181636)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %a, ptr addrspace(1) %at
  ret void
}

; block: 1
; out: 2147483647
define amdgpu_kernel void @a_dot_that_clamps(ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %a = call i32 @llvm.amdgcn.sdot4(i32 127, i32 127, i32 2147483640, i1 true)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %a, ptr addrspace(1) %at
  ret void
}

; block: 2
; out: 0 1
define amdgpu_kernel void @blank_assembly_passes_its_operand(ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %a = call i32 asm sideeffect "s_waitcnt vmcnt(0)", "=v,0"(i32 %t)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %a, ptr addrspace(1) %at
  ret void
}

define amdgpu_kernel void @other_assembly(ptr addrspace(1) %out) {
  %a = call i32 asm sideeffect "v_mov_b32 $0, exec_lo", "=v"() ; expect: unsupported-operation
  ret void
}

; block: 4
; out: 2 3 0 -
define amdgpu_kernel void @buffers_check_their_range(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %from = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 0, i64 16, i32 159744)
  %to = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %out, i16 0, i64 12, i32 159744)
  %own = shl i32 %t, 2
  %later = add i32 %own, 8
  %a = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %from, i32 %later, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %a, ptr addrspace(8) %to, i32 %own, i32 0, i32 0)
  ret void
}

; grid: 2
; block: 2
; sampled
; out: 7
define amdgpu_kernel void @a_fence_reaches_past_that_of_a_barrier(ptr addrspace(1) %out) {
  %g = call i32 @llvm.amdgcn.workgroup.id.x()
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %t, 0
  %reader = icmp eq i32 %g, 1
  br i1 %reader, label %waits, label %chooses
chooses:
  br i1 %first, label %meets, label %writes
writes:
  store i32 7, ptr addrspace(1) @data
  br label %meets
meets:
  fence syncscope("agent") seq_cst
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br i1 %first, label %signals, label %done
signals:
  store atomic i32 1, ptr addrspace(1) @flag monotonic, align 4
  ret void
waits:
  %seen = load atomic i32, ptr addrspace(1) @flag acquire, align 4
  %ready = icmp ne i32 %seen, 0
  br i1 %ready, label %reads, label %waits
reads:
  %v = load i32, ptr addrspace(1) @data
  store i32 %v, ptr addrspace(1) %out
  ret void
done:
  ret void
}

; grid: 2
; block: 2
define amdgpu_kernel void @the_fence_of_a_barrier_stays_in_its_group(ptr addrspace(1) %out) {
  %g = call i32 @llvm.amdgcn.workgroup.id.x()
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %t, 0
  %reader = icmp eq i32 %g, 1
  br i1 %reader, label %waits, label %chooses
chooses:
  br i1 %first, label %meets, label %writes
writes:
  store i32 7, ptr addrspace(1) @data
  br label %meets
meets:
  fence syncscope("workgroup") seq_cst
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br i1 %first, label %signals, label %done
signals:
  store atomic i32 1, ptr addrspace(1) @flag monotonic, align 4
  ret void
waits:
  %seen = load atomic i32, ptr addrspace(1) @flag acquire, align 4
  %ready = icmp ne i32 %seen, 0
  br i1 %ready, label %reads, label %waits
reads:
  %v = load i32, ptr addrspace(1) @data ; expect: data-race
  store i32 %v, ptr addrspace(1) %out
  ret void
done:
  ret void
}
