; Inline PTX and NVIDIA's runtime: what cannot be recorded from a device.
target triple = "nvptx64-nvidia-cuda"

@tile = internal addrspace(3) global [8 x i32] undef, align 16
@gate = internal addrspace(3) global i64 undef, align 8
@claim = private constant [6 x i8] c"n > 0\00"

declare void @__assertfail(ptr, ptr, i32, ptr, i64)
declare ptr @malloc(i64)
declare void @free(ptr)
declare void @__nv_sincosf(float, ptr, ptr)

; out: ? 5
define ptx_kernel void @a_false_guard_leaves_the_output_open(ptr %out, ptr %in) {
  %a = call i32 asm sideeffect "@$2 ld.global.b32 $0, [$1 + 4096];", "=r,l,b"(ptr %in, i1 false)
  %b = call i32 asm sideeffect "@!$2 ld.global.b32 { $0 }, [ $1 + 4 * 5 ];", "=r,l,b"(ptr %in, i1 false)
  call void asm sideeffect "st.global.v2.b32 [$0], {$1, $2};", "l,r,r"(ptr %out, i32 %a, i32 %b)
  ret void
}

define ptx_kernel void @a_true_guard_checks_the_address(ptr %out, ptr %in) {
  %a = call i32 asm sideeffect "@$2 ld.global.b32 $0, [$1 + 4096];", "=r,l,b"(ptr %in, i1 true) ; expect: out-of-bounds
  ret void
}

define ptx_kernel void @a_vector_needs_its_whole_alignment(ptr %out) {
  call void asm sideeffect "st.global.v2.b32 [$0 + 4], {1, 2};", "l"(ptr %out) ; expect: misaligned-access
  ret void
}

; out: 20
define ptx_kernel void @blocks_have_their_own_names(ptr %out) {
  %a = call i32 asm "{ .reg .u32 r<2>; mov.u32 r1, $1; /* shadowed */ { .reg .u32 r1; mov.u32 r1, 9; } L${:uid}: add.u32 $0, $0, r1; sub.u32 r1, r1, 1; { .reg .pred p; setp.ne.u32 p, r1, 0; @p bra L${:uid}; } }", "=r,n,0"(i32 4, i32 10)
  store i32 %a, ptr %out
  ret void
}

define ptx_kernel void @an_unknown_modifier_is_not_ignored(ptr %out) {
  %a = call i32 asm sideeffect "add.twice.u32 $0, 1, 2;", "=r"() ; expect: unsupported-operation
  store i32 %a, ptr %out
  ret void
}

; out: 1
define ptx_kernel void @an_unknown_instruction_whose_result_is_unused(ptr %out) {
  %a = call i32 asm "add.twice.u32 $0, 1, 2;", "=r"()
  store i32 1, ptr %out
  ret void
}

define ptx_kernel void @bad_syntax(ptr %out) {
  call void asm sideeffect "st.global.b32 [$0, 1;", "l"(ptr %out) ; expect: unsupported-operation
  ret void
}

; out: 0 1 0 0
define ptx_kernel void @a_short_copy_fills_with_zeros(ptr %out, ptr addrspace(1) %in) {
  call void @llvm.nvvm.cp.async.cg.shared.global.16.s(ptr addrspace(3) @tile, ptr addrspace(1) %in, i32 8)
  call void @llvm.nvvm.cp.async.commit.group()
  call void @llvm.nvvm.cp.async.wait.group(i32 0)
  %a = load <4 x i32>, ptr addrspace(3) @tile
  store <4 x i32> %a, ptr %out
  ret void
}

define ptx_kernel void @the_newest_copy_has_not_landed(ptr %out, ptr addrspace(1) %in) {
  store <4 x i32> zeroinitializer, ptr addrspace(3) @tile
  call void @llvm.nvvm.cp.async.cg.shared.global.16(ptr addrspace(3) @tile, ptr addrspace(1) %in) ; expect: missing-wait
  call void @llvm.nvvm.cp.async.commit.group()
  call void @llvm.nvvm.cp.async.wait.group(i32 1)
  %a = load <4 x i32>, ptr addrspace(3) @tile
  store <4 x i32> %a, ptr %out
  ret void
}

; block: 2
; out: 0 1 2 3
define ptx_kernel void @two_threads_copy_the_same_data(ptr %out, ptr addrspace(1) %in) {
  call void @llvm.nvvm.cp.async.cg.shared.global.16(ptr addrspace(3) @tile, ptr addrspace(1) %in)
  call void asm sideeffect "bar.sync 0; cp.async.wait_all; bar.sync 0;", "~{memory}"()
  %a = load <4 x i32>, ptr addrspace(3) @tile
  store <4 x i32> %a, ptr %out
  ret void
}

; block: 2
; out: 0 1 2 3 4 5 6 7
define ptx_kernel void @an_mbarrier_orders_a_bulk_copy(ptr %out, ptr %in) {
  call void asm sideeffect "{ .reg .pred p; .reg .u32 t; mov.u32 t, %tid.x; setp.eq.u32 p, t, 1; @p mbarrier.init.shared.b64 [$0], 1; bar.sync 0; @p mbarrier.arrive.expect_tx.shared.b64 _, [$0], 32; @p cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [$1], [$2], 32, [$0]; wait: mbarrier.try_wait.parity.shared.b64 p, [$0], 0; @!p bra wait; }", "l,l,l,~{memory}"(ptr addrspace(3) @gate, ptr addrspace(3) @tile, ptr %in)
  %a = load <8 x i32>, ptr addrspace(3) @tile, align 16
  store <8 x i32> %a, ptr %out
  ret void
}

define ptx_kernel void @an_mbarrier_must_be_initialised(ptr %out) {
  %a = call i64 @llvm.nvvm.mbarrier.arrive.shared(ptr addrspace(3) @gate) ; expect: bad-mbarrier
  ret void
}

; block: 4
define ptx_kernel void @a_matrix_needs_the_whole_warp(ptr %out) {
  %a = call i32 asm sideeffect "movmatrix.sync.aligned.m8n8.trans.b16 $0, 1;", "=r"() ; expect: partial-warp
  ret void
}

; block: 2
; out: 1 ?
define ptx_kernel void @a_shuffle_from_an_absent_lane_is_free(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %a = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 3, i32 %t, i32 1, i32 31)
  %at = getelementptr i32, ptr %out, i32 %t
  store i32 %a, ptr %at
  ret void
}

; block: 4
; out: 6 3
define ptx_kernel void @atomics(ptr %out) {
  call void asm sideeffect "{ .reg .u32 t; mov.u32 t, %tid.x; red.global.add.u32 [$0], t; atom.acq_rel.gpu.max.s32 _, [$0+4], t; }", "l,~{memory}"(ptr %out)
  ret void
}

define ptx_kernel void @a_failed_assertion(ptr %out) {
  call void @__assertfail(ptr @claim, ptr @claim, i32 1, ptr @claim, i64 1) ; expect: trap
  ret void
}

; type: f32
; out: ~0.84147098 ~0.54030231
define ptx_kernel void @results_through_the_heap(ptr %out) {
  %room = call ptr @malloc(i64 4)
  call void @__nv_sincosf(float 1.0, ptr %out, ptr %room)
  %cosine = load float, ptr %room
  call void @free(ptr %room)
  %at = getelementptr float, ptr %out, i32 1
  store float %cosine, ptr %at
  ret void
}

define ptx_kernel void @freed_twice(ptr %out) {
  %room = call ptr @malloc(i64 4)
  call void @free(ptr %room)
  call void @free(ptr %room) ; expect: bad-free
  ret void
}

define ptx_kernel void @a_mask_must_name_the_caller(ptr %out) {
  call void @llvm.nvvm.bar.warp.sync(i32 2) ; expect: lane-not-in-mask
  ret void
}

define ptx_kernel void @there_are_sixteen_barriers(ptr %out) {
  call void @llvm.nvvm.barrier.cta.sync.count(i32 -1, i32 32) ; expect: bad-barrier
  ret void
}

; Truncation takes 0.03125 from each factor `a`, which the second product gives back.
; block: 32
; type: f32
; out: 4
define ptx_kernel void @what_tf32_drops_does_not_pile_up(ptr %out) "target-cpu"="sm_90" {
  call void asm sideeffect "{ .reg .b32 a, p, m, d<4>; mov.b32 a, 0x43000800; mov.b32 p, 0x3f800000; mov.b32 m, 0xbf800000; mov.b32 d0, 0x40800000; mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {d0,d1,d2,d3}, {a,a,a,a}, {p,p}, {d0,d0,d0,d0}; mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {d0,d1,d2,d3}, {a,a,a,a}, {m,m}, {d0,d1,d2,d3}; st.b32 [$0], d0; }", "l,~{memory}"(ptr %out)
  ret void
}
