; Each kind of undefined behaviour, followed by a near twin that is defined.
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"
@table = constant [2 x i32] [i32 5, i32 6]
@cell = global i32 0
@shared = addrspace(3) global [4 x i32] undef

define void @branch_on_poison(ptr %out) {
  %x = add nsw i32 2147483647, 1
  %c = icmp eq i32 %x, 0
  br i1 %c, label %a, label %a ; expect: branch-on-poison
a:
  ret void
}

; out: ? 3
define void @poison_is_stored_and_dropped(ptr %out) {
  %x = add nsw i32 2147483647, 1
  store i32 %x, ptr %out
  %y = select i1 false, i32 %x, i32 3
  %out.1 = getelementptr i32, ptr %out, i32 1
  store i32 %y, ptr %out.1
  ret void
}

define void @branch_on_undef(ptr %out) {
  %p = alloca i32
  %x = load i32, ptr %p
  %c = icmp ult i32 %x, 9
  br i1 %c, label %a, label %a ; expect: branch-on-undef
a:
  ret void
}

; out: 0x0/0xfffffff8
define void @undef_cannot_change_the_branch(ptr %out) {
  %p = alloca i32
  %x = load i32, ptr %p
  %low = and i32 %x, 7
  %to.a = icmp ult i32 %low, 9
  br i1 %to.a, label %a, label %b
a:
  store i32 %low, ptr %out
  ret void
b:
  ret void
}

define void @switch_on_undef(ptr %out) {
  switch i32 undef, label %a [] ; expect: branch-on-undef
a:
  ret void
}

; sampled
; out: 1
define void @switch_on_frozen_undef(ptr %out) {
  %x = freeze i32 undef
  switch i32 %x, label %a []
a:
  store i32 1, ptr %out
  ret void
}

define void @poison_address(ptr %out) {
  %p = getelementptr inbounds i32, ptr %out, i32 9
  %q = getelementptr i32, ptr %p, i32 -9
  store i32 1, ptr %q ; expect: poison-address
  ret void
}

; out: 1 2
define void @address_leaves_and_returns(ptr %out) {
  %p = getelementptr i32, ptr %out, i32 9
  %q = getelementptr i32, ptr %p, i32 -9
  store i32 1, ptr %q
  %end = getelementptr inbounds i32, ptr %out, i32 8
  %r = getelementptr inbounds i32, ptr %end, i32 -7
  store i32 2, ptr %r
  ret void
}

define void @negative_offset_despite_nuw(ptr %out, ptr %in) {
  %one.at = getelementptr i32, ptr %in, i32 1
  %one = load i32, ptr %one.at
  %back = sub i32 0, %one
  %p = getelementptr i32, ptr %out, i32 4
  %q = getelementptr inbounds nuw i32, ptr %p, i32 %back
  store i32 1, ptr %q ; expect: poison-address
  ret void
}

define void @undef_address(ptr %out) {
  %i = and i32 undef, 1
  %p = getelementptr i32, ptr %out, i32 %i
  store i32 1, ptr %p ; expect: undef-address
  ret void
}

; sampled
; out: ? ?
define void @frozen_address(ptr %out) {
  %i = and i32 undef, 1
  %f = freeze i32 %i
  %out.f = getelementptr i32, ptr %out, i32 %f
  store i32 1, ptr %out.f
  ret void
}

define void @some_frozen_address_is_outside(ptr %out) {
  %f = freeze i32 undef
  %i = and i32 %f, 15
  %p = getelementptr i32, ptr %out, i32 %i
  store i32 1, ptr %p ; expect: out-of-bounds
  ret void
}

; block: 2
define void @division_by_zero(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %q = udiv i32 8, %t ; expect: division-by-zero
  ret void
}

define void @division_by_undef(ptr %out) {
  %q = udiv i32 8, undef ; expect: undef-divisor
  ret void
}

define void @division_by_poison(ptr %out) {
  %q = urem i32 8, poison ; expect: poison-divisor
  ret void
}

; out: 0
define void @division_by_odd_undef(ptr %out) {
  %odd = or i32 undef, 1
  %q = udiv i32 0, %odd
  store i32 %q, ptr %out
  ret void
}

define void @division_overflow(ptr %out) {
  %q = srem i32 -2147483648, -1 ; expect: division-overflow
  ret void
}

; out: 2147483647
define void @division_nearly_overflows(ptr %out) {
  %q = sdiv i32 -2147483647, -1
  store i32 %q, ptr %out
  ret void
}

define void @past_the_end(ptr %out) {
  %p = getelementptr i8, ptr %out, i32 29
  store i32 1, ptr %p, align 1 ; expect: out-of-bounds
  ret void
}

; out: - - - - - - - 1
define void @up_to_the_end(ptr %out) {
  %p = getelementptr i8, ptr %out, i32 28
  store i32 1, ptr %p, align 1
  ret void
}

define void @into_another_buffer(ptr %out, ptr %in) {
  %a = ptrtoint ptr %out to i64
  %b = ptrtoint ptr %in to i64
  %d = sub i64 %b, %a
  %p = getelementptr i8, ptr %out, i64 %d
  %x = load i32, ptr %p ; expect: out-of-bounds
  ret void
}

; sampled
; out: 3
define void @through_an_integer(ptr %out, ptr %in) {
  %b = ptrtoint ptr %in to i64
  %moved = add i64 %b, 12
  %p = inttoptr i64 %moved to ptr
  %x = load i32, ptr %p
  store i32 %x, ptr %out
  ret void
}

define void @null_pointer(ptr %out) {
  %x = load i32, ptr null ; expect: null-pointer
  ret void
}

; out: -
define void @nothing_is_copied_from_null(ptr %out) {
  call void @llvm.memcpy(ptr %out, ptr null, i64 0, i1 false)
  ret void
}

define void @misaligned(ptr %out) {
  %p = alloca [2 x i32], align 4
  store i64 0, ptr %p, align 8 ; expect: misaligned-access
  ret void
}

; out: 2
define void @alignment_is_stated(ptr %out) {
  %p = alloca [2 x i32], align 4
  store i64 2, ptr %p, align 4
  %x = load i32, ptr %p
  store i32 %x, ptr %out
  ret void
}

define ptr @slot() {
  %p = alloca i32
  ret ptr %p
}

define void @slot_of_returned_function(ptr %out) {
  %p = call ptr @slot()
  %other = alloca i32
  store i32 1, ptr %p ; expect: dead-memory
  ret void
}

define void @store_after_lifetime(ptr %out) {
  %p = alloca i32
  call void @llvm.lifetime.start(ptr %p)
  call void @llvm.lifetime.end(ptr %p)
  store i32 1, ptr %p ; expect: dead-memory
  ret void
}

; out: 1 ? ?
define void @lifetime_starts_again(ptr %out) {
  %p = alloca i32
  call void @llvm.lifetime.start(ptr %p)
  store i32 1, ptr %p
  %a = load i32, ptr %p
  call void @llvm.lifetime.end(ptr %p)
  %b = load i32, ptr %p
  call void @llvm.lifetime.start(ptr %p)
  %c = load i32, ptr %p
  store i32 %a, ptr %out
  %out.1 = getelementptr i32, ptr %out, i32 1
  store i32 %b, ptr %out.1
  %out.2 = getelementptr i32, ptr %out, i32 2
  store i32 %c, ptr %out.2
  ret void
}

define void @store_to_constant(ptr %out) {
  store i32 1, ptr @table ; expect: constant-memory
  ret void
}

; out: 5
define void @load_from_constant(ptr %out) {
  %x = load i32, ptr @table
  store i32 %x, ptr %out
  ret void
}

define void @wrong_address_space(ptr %out) {
  %p = addrspacecast ptr %out to ptr addrspace(3)
  store i32 1, ptr addrspace(3) %p ; expect: poison-address
  ret void
}

; out: 1
define void @right_address_space(ptr %out) {
  %g = addrspacecast ptr addrspace(3) @shared to ptr
  %p = addrspacecast ptr %g to ptr addrspace(3)
  store i32 1, ptr addrspace(3) %p
  %x = load i32, ptr %g
  store i32 %x, ptr %out
  ret void
}

define void @overlapping_copy(ptr %out) {
  %p = getelementptr i32, ptr %out, i32 1
  call void @llvm.memcpy(ptr %p, ptr %out, i64 8, i1 false) ; expect: overlapping-copy
  ret void
}

; out: 0 0 1 2 3 4 5 7
define void @overlapping_move(ptr %out, ptr %in) {
  %p = getelementptr i32, ptr %in, i32 1
  call void @llvm.memmove(ptr %p, ptr %in, i64 24, i1 false)
  call void @llvm.memcpy(ptr %out, ptr %in, i64 32, i1 false)
  ret void
}

; block: 3
define void @false_assumption(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %c = icmp ult i32 %t, 2
  call void @llvm.assume(i1 %c) ; expect: false-assumption
  ret void
}

define void @false_alignment_assumption(ptr %out) {
  %p = getelementptr i8, ptr %out, i32 4
  call void @llvm.assume(i1 true) ["align"(ptr %p, i64 8)] ; expect: false-assumption
  ret void
}

; block: 2
; out: 1
define void @true_assumptions(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %c = icmp ult i32 %t, 2
  call void @llvm.assume(i1 %c)
  %p = getelementptr i8, ptr %out, i32 4
  call void @llvm.assume(i1 true) ["align"(ptr %p, i64 8, i64 4)]
  store i32 1, ptr %out
  ret void
}

define void @reaches_unreachable(ptr %out) {
  unreachable ; expect: unreachable
}

define void @traps_first(ptr %out) {
  call void @llvm.trap() ; expect: trap
  unreachable
}

define i32 @defined(i32 noundef %x) {
  ret i32 %x
}

define i32 @small(i32 range(i32 0, 4) %x) {
  ret i32 %x
}

define void @undef_argument(ptr %out) {
  %x = call i32 @small(i32 noundef undef) ; expect: undef-operand
  ret void
}

define void @range_and_noundef(ptr %out) {
  %x = call i32 @small(i32 4)
  %y = call noundef i32 @small(i32 %x) ; expect: poison-operand
  ret void
}

; out: ? 3 ? 7
define void @range_alone(ptr %out, ptr %in) {
  %x = call i32 @small(i32 4)
  store i32 %x, ptr %out
  %y = call i32 @defined(i32 3)
  %out.1 = getelementptr i32, ptr %out, i32 1
  store i32 %y, ptr %out.1
  %a = load i32, ptr %in, !range !{i32 1, i32 3, i32 6, i32 9}
  %out.2 = getelementptr i32, ptr %out, i32 2
  store i32 %a, ptr %out.2
  %p = getelementptr i32, ptr %in, i32 7
  %b = load i32, ptr %p, !range !{i32 1, i32 3, i32 6, i32 9}
  %out.3 = getelementptr i32, ptr %out, i32 3
  store i32 %b, ptr %out.3
  ret void
}

define void @null_despite_nonnull(ptr %out) {
  %p = load ptr, ptr %out, !nonnull !{}, !noundef !{} ; expect: poison-operand
  ret void
}

define void @not_dereferenceable(ptr dereferenceable(33) %out) {
  store i32 1, ptr %out ; expect: not-dereferenceable
  ret void
}

; out: 1
define void @dereferenceable(ptr dereferenceable(32) align 256 nonnull noundef %out) {
  store i32 1, ptr %out
  ret void
}

define void @noalias_violated(ptr noalias %out, ptr %same) {
  store i32 1, ptr %out
  %x = load i32, ptr %same ; expect: noalias-violation
  ret void
}

; out: - 0 2
define void @noalias_with_other_bytes(ptr noalias %out, ptr noalias %same) {
  %x = load i32, ptr %out
  %y = load i32, ptr %same
  %out.1 = getelementptr i32, ptr %out, i32 1
  store i32 %x, ptr %out.1
  %p = getelementptr i32, ptr %same, i32 2
  store i32 2, ptr %p
  ret void
}

define void @bump(ptr noalias %p) {
  store i32 1, ptr %p
  store i32 2, ptr @cell
  ret void
}

; expect: noalias-violation
define void @noalias_and_a_variable(ptr %out) {
  call void @bump(ptr @cell)
  ret void
}

; out: 1
define void @noalias_ends_with_the_call(ptr %out) {
  call void @bump(ptr %out)
  %x = load i32, ptr %out
  store i32 %x, ptr %out
  ret void
}

define void @not_a_function(ptr %out) {
  call void @cell() ; expect: bad-callee
  ret void
}

define void @other_signature(ptr %out) {
  %x = call i32 @small(i64 0) ; expect: call-mismatch
  ret void
}

define void @other_convention(ptr %out) {
  %x = call fastcc i32 @small(i32 0) ; expect: call-mismatch
  ret void
}

define void @noreturn_returns(ptr %out) {
  %x = call i32 @small(i32 0) noreturn ; expect: noreturn
  ret void
}

define void @copy_word(ptr %to, ptr %from) {
  %x = load i32, ptr %from
  store i32 %x, ptr %to
  ret void
}

define void @copy_by_value(ptr %to, ptr byval(i32) %from) {
  call void @copy_word(ptr %to, ptr %from)
  ret void
}

define void @pass_on_by_value(ptr %to, ptr %from) {
  call void @copy_by_value(ptr %to, ptr byval(i32) %from)
  ret void
}

define void @pass_on(ptr %to, ptr %from) {
  %own = alloca i32
  tail call void @copy_word(ptr %to, ptr %from)
  ret void
}

; expect: false-tail-call
define void @tail_call_reads_a_slot(ptr %out) {
  %slot = alloca i32
  store i32 1, ptr %slot
  tail call void @copy_word(ptr %out, ptr %slot)
  ret void
}

; expect: false-tail-call
define void @tail_call_copies_a_slot_later(ptr %out) {
  %slot = alloca i32
  store i32 1, ptr %slot
  tail call void @pass_on_by_value(ptr %out, ptr %slot)
  ret void
}

define void @tail_builtin_writes_a_slot(ptr %out) {
  %slot = alloca i32
  tail call void @llvm.memset.p0.i64(ptr %slot, i8 0, i64 4, i1 false) ; expect: false-tail-call
  ret void
}

; out: 2
define void @tail_call_takes_a_slot_by_value(ptr %out) {
  %slot = alloca i32
  store i32 2, ptr %slot
  tail call void @copy_by_value(ptr %out, ptr byval(i32) %slot)
  store i32 3, ptr %slot
  ret void
}

; out: 4
define void @tail_call_reads_a_slot_from_further_up(ptr %out) {
  %slot = alloca i32
  store i32 4, ptr %slot
  call void @pass_on(ptr %out, ptr %slot)
  ret void
}

define void @calls_back(i1 %again) norecurse {
  br i1 %again, label %back, label %done
back:
  call void @go_between()
  ret void
done:
  ret void
}

define void @go_between() {
  call void @calls_back(i1 false)
  ret void
}

; expect: false-norecurse
define void @norecurse_recurses(ptr %out) {
  call void @calls_back(i1 true)
  ret void
}

; out: 5
define void @norecurse_is_called_twice(ptr %out) {
  call void @calls_back(i1 false)
  call void @go_between()
  store i32 5, ptr %out
  ret void
}

; block: 2
; expect: divergent-barrier
define void @two_barriers(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to.a = icmp eq i32 %t, 0
  br i1 %to.a, label %a, label %b
a:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
b:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}

; block: 2
; out: 1
define void @returned_threads_arrive(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to.a = icmp eq i32 %t, 0
  br i1 %to.a, label %a, label %b
a:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  store i32 1, ptr %out
  ret void
b:
  ret void
}

; What is no fault of the kernel's.
declare i32 @mystery(i32) memory(none)
declare void @effect()

define void @unknown_result_is_used(ptr %out) {
  %x = call i32 @mystery(i32 1) ; expect: unsupported-operation
  store i32 %x, ptr %out
  ret void
}

define void @unknown_result_is_an_index(ptr %out) {
  %x = call i32 @mystery(i32 1)
  %i = sub i32 %x, 1
  %y = extractelement <2 x i32> zeroinitializer, i32 %i
  %q = udiv i32 1, %y ; expect: unsupported-operation
  ret void
}

define void @unknown_result_selects_poison(ptr %out) {
  %x = call i32 @mystery(i32 1)
  %c = icmp eq i32 %x, 0
  %y = select i1 %c, i32 poison, i32 1
  %q = udiv i32 1, %y ; expect: unsupported-operation
  ret void
}

define void @unknown_call_has_effects(ptr %out) {
  call void @effect() ; expect: unsupported-operation
  ret void
}

; out: 1
define void @unknown_things_do_not_matter(ptr %out) {
  %x = call i32 @mystery(i32 1)
  store i32 1, ptr %out
  br i1 false, label %a, label %b
a:
  call void @effect()
  %y = fadd fp128 poison, poison
  br label %b
b:
  ret void
}

; expect: step-limit
define void @never_ends(ptr %out) {
  br label %loop
loop:
  br label %loop
}

; expect: depth-limit
define void @recurses_for_ever(ptr %out) {
  call void @recurses_for_ever(ptr %out)
  ret void
}

; expect: memory-limit
define void @takes_too_much_memory(ptr %out) {
  %p = alloca [20000000 x i8]
  call void @llvm.memset(ptr %p, i8 0, i64 20000000, i1 false)
  ret void
}
