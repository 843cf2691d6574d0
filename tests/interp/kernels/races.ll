; Races, and the look-alikes that happens-before or equal values make harmless.
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"
@shared = addrspace(3) global [64 x i32] undef
@flag = global i32 0
@data = global i32 0

; block: 2
define void @writes_differ(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  store i32 %t, ptr %out ; expect: data-race
  ret void
}

; grid: 2
define void @writes_differ_between_groups(ptr %out) {
  %g = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  store i32 %g, ptr %out ; expect: data-race
  ret void
}

; grid: 2
; block: 64
; out: 1
define void @writes_agree(ptr %out) {
  store i32 1, ptr %out
  ret void
}

; block: 2
define void @one_write_repeats_the_old_value(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %x = sub i32 1, %t
  store i32 %x, ptr %out ; expect: data-race
  ret void
}

; block: 2
define void @loser_writes_twice(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to.once = icmp eq i32 %t, 0
  br i1 %to.once, label %once, label %twice
once:
  store i32 2, ptr %out
  ret void
twice:
  store i32 1, ptr %out
  store i32 3, ptr %out ; expect: data-race
  ret void
}

; block: 3
define void @all_clear_and_one_sets(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  store i32 0, ptr %out
  %to.sets = icmp eq i32 %t, 2
  br i1 %to.sets, label %sets, label %done
sets:
  store i32 6, ptr %out ; expect: data-race
  br label %done
done:
  ret void
}

; block: 2
define void @counter_is_cleared_without_a_barrier(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to.clears = icmp eq i32 %t, 0
  br i1 %to.clears, label %clears, label %adds
clears:
  store i32 0, ptr %out
  br label %adds
adds:
  %a = atomicrmw add ptr %out, i32 1 monotonic ; expect: data-race
  ret void
}

; block: 2
; out: 2
define void @counter_is_cleared_before_a_barrier(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to.clears = icmp eq i32 %t, 0
  br i1 %to.clears, label %clears, label %adds
clears:
  store i32 0, ptr %out
  br label %adds
adds:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %a = atomicrmw add ptr %out, i32 1 monotonic
  ret void
}

; block: 2
; sampled
; out: ?
define void @one_thread_mixes_atomics(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to.ors = icmp eq i32 %t, 0
  br i1 %to.ors, label %ors, label %adds
ors:
  %b = atomicrmw or ptr %out, i32 1 monotonic
  br label %adds
adds:
  %a = atomicrmw add ptr %out, i32 1 monotonic
  ret void
}

; block: 2
; out: 3
define void @barrier_parts_the_kinds_of_atomics(ptr %out) {
  %b = atomicrmw or ptr %out, i32 1 monotonic
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %a = atomicrmw add ptr %out, i32 1 monotonic
  ret void
}

; block: 4
; out: 50462976
define void @neighbouring_bytes(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %p = getelementptr i8, ptr %out, i32 %t
  %b = trunc i32 %t to i8
  store i8 %b, ptr %p
  ret void
}

; block: 2
define void @read_after_write(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to.writer = icmp eq i32 %t, 0
  br i1 %to.writer, label %writer, label %reader
writer:
  store i32 1, ptr @data
  ret void
reader:
  %x = load i32, ptr @data ; expect: data-race
  store i32 %x, ptr %out
  ret void
}

; block: 2
define void @read_before_write(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to.writer = icmp eq i32 %t, 1
  br i1 %to.writer, label %writer, label %reader
writer:
  store i32 1, ptr @data
  ret void
reader:
  %x = load i32, ptr @data ; expect: data-race
  store i32 %x, ptr %out
  ret void
}

; block: 2
; out: 5
define void @racing_read_is_dropped(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %x = load i32, ptr @data
  %to.writer = icmp eq i32 %t, 1
  br i1 %to.writer, label %writer, label %reader
writer:
  store i32 1, ptr @data
  ret void
reader:
  %y = select i1 false, i32 %x, i32 5
  store i32 %y, ptr %out
  ret void
}

; grid: 2
define void @race_decides_a_branch(ptr %out) {
  %g = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %to.writer = icmp eq i32 %g, 1
  br i1 %to.writer, label %writer, label %reader
writer:
  store i32 1, ptr @data
  ret void
reader:
  %x = load i32, ptr @data ; expect: data-race
  %to.a = icmp eq i32 %x, 0
  br i1 %to.a, label %a, label %b
a:
  ret void
b:
  ret void
}

; block: 2
define void @barrier_is_missing(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %mine = getelementptr i32, ptr addrspace(3) @shared, i32 %t
  store i32 %t, ptr addrspace(3) %mine
  %u = xor i32 %t, 1
  %theirs = getelementptr i32, ptr addrspace(3) @shared, i32 %u
  %x = load i32, ptr addrspace(3) %theirs ; expect: data-race
  %out.t = getelementptr i32, ptr %out, i32 %t
  store i32 %x, ptr %out.t
  ret void
}

; block: 2
define void @second_barrier_is_missing(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %mine = getelementptr i32, ptr addrspace(3) @shared, i32 %t
  store i32 %t, ptr addrspace(3) %mine
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %u = xor i32 %t, 1
  %theirs = getelementptr i32, ptr addrspace(3) @shared, i32 %u
  %x = load i32, ptr addrspace(3) %theirs ; expect: data-race
  store i32 9, ptr addrspace(3) %mine
  %out.t = getelementptr i32, ptr %out, i32 %t
  store i32 %x, ptr %out.t
  ret void
}

; grid: 3
; block: 2
; out: 1 0
define void @both_barriers(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %mine = getelementptr i32, ptr addrspace(3) @shared, i32 %t
  store i32 %t, ptr addrspace(3) %mine
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %u = xor i32 %t, 1
  %theirs = getelementptr i32, ptr addrspace(3) @shared, i32 %u
  %x = load i32, ptr addrspace(3) %theirs
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  store i32 9, ptr addrspace(3) %mine
  %out.t = getelementptr i32, ptr %out, i32 %t
  store i32 %x, ptr %out.t
  ret void
}

; grid: 2
define void @barrier_does_not_reach_other_groups(ptr %out) {
  %g = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %to.writer = icmp eq i32 %g, 0
  br i1 %to.writer, label %writer, label %join
writer:
  store i32 1, ptr @data
  br label %join
join:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %x = load i32, ptr @data ; expect: data-race
  %out.g = getelementptr i32, ptr %out, i32 %g
  store i32 %x, ptr %out.g
  ret void
}

; grid: 2
; out: ? ?
define void @each_group_has_fresh_shared_memory(ptr %out) {
  %g = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %x = load i32, ptr addrspace(3) @shared
  store i32 1, ptr addrspace(3) @shared
  %out.g = getelementptr i32, ptr %out, i32 %g
  store i32 %x, ptr %out.g
  ret void
}

; block: 8
; out: 4 4 4 4 4 4 4 4
define void @all_write_one_value_and_read_it(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  store i32 4, ptr addrspace(3) @shared
  %n = atomicrmw add ptr @flag, i32 1 monotonic
  br label %wait
wait:
  %x = load i32, ptr addrspace(3) @shared
  %out.t = getelementptr i32, ptr %out, i32 %t
  store i32 %x, ptr %out.t
  ret void
}

; grid: 2
; sampled
; out: 42
define void @message_is_passed(ptr %out) {
  %g = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %to.send = icmp eq i32 %g, 1
  br i1 %to.send, label %send, label %wait
send:
  store i32 42, ptr @data
  store atomic i32 1, ptr @flag release, align 4
  ret void
wait:
  %f = load atomic i32, ptr @flag acquire, align 4
  %to.wait = icmp eq i32 %f, 0
  br i1 %to.wait, label %wait, label %take
take:
  %x = load i32, ptr @data
  store i32 %x, ptr %out
  ret void
}

; block: 2
; sampled
; out: 42
define void @message_is_passed_by_fences(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to.send = icmp eq i32 %t, 1
  br i1 %to.send, label %send, label %wait
send:
  store i32 42, ptr @data
  fence release
  store volatile i32 1, ptr @flag
  ret void
wait:
  %f = load volatile i32, ptr @flag
  %to.wait = icmp eq i32 %f, 0
  br i1 %to.wait, label %wait, label %take
take:
  fence acquire
  %x = load i32, ptr @data
  store i32 %x, ptr %out
  ret void
}

; grid: 2
define void @message_lacks_release(ptr %out) {
  %g = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %to.send = icmp eq i32 %g, 1
  br i1 %to.send, label %send, label %wait
send:
  store i32 42, ptr @data
  store atomic i32 1, ptr @flag monotonic, align 4
  ret void
wait:
  %f = load atomic i32, ptr @flag acquire, align 4
  %to.wait = icmp eq i32 %f, 0
  br i1 %to.wait, label %wait, label %take
take:
  %x = load i32, ptr @data ; expect: data-race
  store i32 %x, ptr %out
  ret void
}

; grid: 2
define void @message_has_too_narrow_a_scope(ptr %out) {
  %g = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %to.send = icmp eq i32 %g, 1
  br i1 %to.send, label %send, label %wait
send:
  store i32 42, ptr @data
  fence syncscope("block") release
  store atomic i32 1, ptr @flag monotonic, align 4
  ret void
wait:
  %f = load atomic i32, ptr @flag acquire, align 4
  %to.wait = icmp eq i32 %f, 0
  br i1 %to.wait, label %wait, label %take
take:
  %x = load i32, ptr @data ; expect: data-race
  store i32 %x, ptr %out
  ret void
}

; grid: 3
; block: 4
; sampled
; out: 12
define void @lock(ptr %out) {
  br label %try
try:
  %old = atomicrmw xchg ptr @flag, i32 1 acquire
  %to.try = icmp ne i32 %old, 0
  br i1 %to.try, label %try, label %held
held:
  %x = load i32, ptr %out
  %y = add i32 %x, 1
  store i32 %y, ptr %out
  store atomic i32 0, ptr @flag release, align 4
  ret void
}

; grid: 3
; sampled
; out: 1 2 3 6
define void @last_group_sums(ptr %out) {
  %g = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %part = add i32 %g, 1
  %out.g = getelementptr i32, ptr %out, i32 %g
  store i32 %part, ptr %out.g
  fence seq_cst
  %ticket = atomicrmw add ptr @flag, i32 1 monotonic
  %to.last = icmp eq i32 %ticket, 2
  br i1 %to.last, label %last, label %done
last:
  fence seq_cst
  %v = load <3 x i32>, ptr %out
  %sum = call i32 @llvm.vector.reduce.add(<3 x i32> %v)
  %out.3 = getelementptr i32, ptr %out, i32 3
  store i32 %sum, ptr %out.3
  br label %done
done:
  ret void
}

; expect: endless-wait
define void @waits_for_ever(ptr %out) {
  br label %wait
wait:
  %f = load atomic i32, ptr @flag acquire, align 4
  %to.wait = icmp eq i32 %f, 0
  br i1 %to.wait, label %wait, label %done
done:
  ret void
}

; grid: 2
; block: 4
; out: 12 3
define void @atomics_commute(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %a = atomicrmw add ptr %out, i32 %t monotonic
  %p = getelementptr i32, ptr %out, i32 1
  %b = atomicrmw umax ptr %p, i32 %t monotonic
  ret void
}

; block: 2
; sampled
; out: ?
define void @atomics_do_not_commute(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to.adds = icmp eq i32 %t, 0
  br i1 %to.adds, label %adds, label %ors
adds:
  %a = atomicrmw add ptr %out, i32 1 monotonic
  ret void
ors:
  %b = atomicrmw or ptr %out, i32 1 monotonic
  ret void
}

; block: 3
; sampled
; out: ? ? ?
define void @tickets(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %n = atomicrmw add ptr @flag, i32 1 seq_cst
  %out.t = getelementptr i32, ptr %out, i32 %t
  store i32 %n, ptr %out.t
  ret void
}

; block: 8
; sampled
; out: ? ? ? ? ? ? ? ?
define void @any_thread_may_win(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %n = atomicrmw add ptr @flag, i32 1 monotonic
  %to.won = icmp eq i32 %n, 0
  br i1 %to.won, label %won, label %lost
won:
  %out.t = getelementptr i32, ptr %out, i32 %t
  store i32 1, ptr %out.t
  ret void
lost:
  ret void
}

; block: 2
; out: 0 0 5 5
define void @lone_atomic_is_exact(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %u = add i32 %t, 2
  %p = getelementptr i32, ptr %out, i32 %u
  %old = atomicrmw add ptr %p, i32 5 monotonic
  %out.t = getelementptr i32, ptr %out, i32 %t
  store i32 %old, ptr %out.t
  ret void
}

; block: 2
define void @plain_read_of_a_counter(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %a = atomicrmw add ptr @flag, i32 1 monotonic
  %x = load i32, ptr @flag ; expect: data-race
  %out.t = getelementptr i32, ptr %out, i32 %t
  store i32 %x, ptr %out.t
  ret void
}

; block: 2
; out: 2 2
define void @counter_is_read_after_a_barrier(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %a = atomicrmw add ptr @flag, i32 1 monotonic
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %x = load atomic i32, ptr @flag monotonic, align 4
  %out.t = getelementptr i32, ptr %out, i32 %t
  store i32 %x, ptr %out.t
  ret void
}

; block: 4
; sampled
; out: 10
define void @exchange_loop_from_a_plain_load(ptr %out) {
entry:
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %term = add i32 %t, 1
  %first = load i32, ptr %out
  br label %try
try:
  %guess = phi i32 [ %first, %entry ], [ %old, %try ]
  %new = add i32 %guess, %term
  %r = cmpxchg ptr %out, i32 %guess, i32 %new monotonic monotonic
  %old = extractvalue { i32, i1 } %r, 0
  %to.try = icmp ne i32 %old, %guess
  br i1 %to.try, label %try, label %done
done:
  ret void
}

; grid: 4
; sampled
; out: 3
define void @a_look_before_an_atomic_maximum(ptr %out) {
  %g = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %old = load i32, ptr %out
  %to.raise = icmp slt i32 %old, %g
  br i1 %to.raise, label %raise, label %done
raise:
  atomicrmw max ptr %out, i32 %g monotonic
  ret void
done:
  ret void
}

; grid: 4
define void @a_look_before_an_atomic_sum(ptr %out) {
  %old = load i32, ptr %out
  %to.raise = icmp slt i32 %old, 2
  br i1 %to.raise, label %raise, label %done ; expect: data-race
raise:
  atomicrmw add ptr %out, i32 1 monotonic
  ret void
done:
  ret void
}

; grid: 2
; block: 2
define void @counter_is_cleared_by_one_group(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %g = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %id = or i32 %t, %g
  %to.clears = icmp eq i32 %id, 0
  br i1 %to.clears, label %clears, label %adds
clears:
  store i32 0, ptr %out
  br label %adds
adds:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %a = atomicrmw add ptr %out, i32 1 monotonic ; expect: data-race
  ret void
}

; grid: 4
define void @counter_is_cleared_before_an_update_that_releases(ptr %out) {
  %g = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %to.clears = icmp eq i32 %g, 0
  br i1 %to.clears, label %clears, label %adds
clears:
  store i32 7, ptr %out ; expect: data-race
  br label %adds
adds:
  %a = atomicrmw add ptr %out, i32 1 acq_rel
  ret void
}

; Threads 0 and 1 write byte 0, and threads 2 and 3 byte 1, of a word that all wrote before.
; block: 4
; out: 513
define void @equal_writes_to_bytes_of_a_word_that_had_several_writers(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  store i32 0, ptr %out
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %byte = lshr i32 %t, 1
  %at = getelementptr i8, ptr %out, i32 %byte
  %wide = add i32 %byte, 1
  %value = trunc i32 %wide to i8
  store i8 %value, ptr %at
  ret void
}
