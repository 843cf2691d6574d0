; Instructions, constants and intrinsics whose meaning is not a function of scalars.
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"
%pair = type { i8, i32 }
@numbers = global [3 x i32] [i32 10, i32 20, i32 30]
@nested = constant { i8, [1 x ptr] } { i8 1, [1 x ptr] [ptr getelementptr (i32, ptr @numbers, i32 2)] }
@other = alias i32, getelementptr (i32, ptr @numbers, i32 1)
@methods = constant [2 x ptr] [ptr @factorial, ptr @twice]

define i32 @factorial(i32 %n) {
  %done = icmp ule i32 %n, 1
  br i1 %done, label %one, label %more
one:
  ret i32 1
more:
  %m = sub i32 %n, 1
  %rest = call i32 @factorial(i32 %m)
  %all = mul i32 %n, %rest
  ret i32 %all
}

define i32 @twice(i32 %n) {
  %r = shl i32 %n, 1
  ret i32 %r
}

define %pair @overwrite(ptr byval(%pair) %p) {
  %old = load %pair, ptr %p
  store %pair zeroinitializer, ptr %p
  ret %pair %old
}

; sampled
; out: 30 4 20
define void @addresses_in_initialisers(ptr %out) {
  %p = load ptr, ptr getelementptr (i8, ptr @nested, i32 8)
  %x = load i32, ptr %p
  store i32 %x, ptr %out
  %d = trunc i64 sub (i64 ptrtoint (ptr getelementptr (i8, ptr @numbers, i32 4) to i64), i64 ptrtoint (ptr @numbers to i64)) to i32
  %out.1 = getelementptr i32, ptr %out, i32 1
  store i32 %d, ptr %out.1
  %y = load i32, ptr @other
  %out.2 = getelementptr i32, ptr %out, i32 2
  store i32 %y, ptr %out.2
  ret void
}

; block: 2
; out: 120 10
define void @indirect_calls(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %at = getelementptr ptr, ptr @methods, i32 %t
  %f = load ptr, ptr %at
  %x = call i32 %f(i32 5)
  %out.t = getelementptr i32, ptr %out, i32 %t
  store i32 %x, ptr %out.t
  ret void
}

; out: 7 7
define void @by_value_is_a_copy(ptr %out) {
  %p = alloca %pair
  store %pair { i8 1, i32 7 }, ptr %p
  %a = call %pair @overwrite(ptr byval(%pair) %p)
  %b = load %pair, ptr %p
  %x = extractvalue %pair %a, 1
  %y = extractvalue %pair %b, 1
  store i32 %x, ptr %out
  %out.1 = getelementptr i32, ptr %out, i32 1
  store i32 %y, ptr %out.1
  ret void
}

; out: 0x1/0xff 7
define void @padding_is_undef(ptr %out) {
  %a = insertvalue %pair poison, i8 1, 0
  %b = insertvalue %pair %a, i32 7, 1
  store %pair %b, ptr %out
  ret void
}

; out: 2 1
define void @phis_swap(ptr %out) {
entry:
  br label %loop
loop:
  %a = phi i32 [ 1, %entry ], [ %b, %loop ]
  %b = phi i32 [ 2, %entry ], [ %a, %loop ]
  %to.loop = icmp eq i32 %a, 1
  br i1 %to.loop, label %loop, label %done
done:
  store i32 %a, ptr %out
  %out.1 = getelementptr i32, ptr %out, i32 1
  store i32 %b, ptr %out.1
  ret void
}

; block: 4
; out: 9 7 9 8
define void @switches(ptr %out) {
entry:
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  switch i32 %t, label %wide [ i32 1, label %done i32 -1, label %done ]
wide:
  %w = zext i32 %t to i128
  switch i128 %w, label %other [ i128 3, label %done ]
other:
  br label %done
done:
  %x = phi i32 [ 7, %entry ], [ 7, %entry ], [ 8, %wide ], [ 9, %other ]
  %out.t = getelementptr i32, ptr %out, i32 %t
  store i32 %x, ptr %out.t
  ret void
}

define void @computed_goto_to_an_unlisted_block(ptr %out) {
  indirectbr ptr blockaddress(@computed_goto_to_an_unlisted_block, %b), [label %a] ; expect: bad-label
a:
  br label %b
b:
  ret void
}

; out: 2
define void @computed_goto(ptr %out) {
  indirectbr ptr blockaddress(@computed_goto, %b), [label %a, label %b]
a:
  store i32 1, ptr %out
  ret void
b:
  store i32 2, ptr %out
  ret void
}

; out: 3 ? ? 9
define void @lanes_keep_their_own_poison(ptr %out) {
  %v = shufflevector <2 x i32> <i32 1, i32 poison>, <2 x i32> <i32 3, i32 4>, <4 x i32> <i32 2, i32 1, i32 poison, i32 0>
  %w = insertelement <4 x i32> %v, i32 9, i32 3
  store <4 x i32> %w, ptr %out
  ret void
}

; block: 3
; out: 5 6 ?
define void @variable_lane(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %x = extractelement <2 x i32> <i32 5, i32 6>, i32 %t
  %out.t = getelementptr i32, ptr %out, i32 %t
  store i32 %x, ptr %out.t
  ret void
}

; out: 5 0x6/0xfffffff7 513
define void @lanes_of_bits(ptr %out) {
  %m = bitcast <3 x i1> <i1 1, i1 0, i1 1> to i3
  %x = zext i3 %m to i32
  store i32 %x, ptr %out
  %p = alloca i32
  store i32 0, ptr %p
  store <4 x i1> <i1 0, i1 1, i1 1, i1 undef>, ptr %p
  %b = load i4, ptr %p
  %y = zext i4 %b to i32
  %out.1 = getelementptr i32, ptr %out, i32 1
  store i32 %y, ptr %out.1
  %h = bitcast <2 x i8> <i8 1, i8 2> to i16
  %z = zext i16 %h to i32
  %out.2 = getelementptr i32, ptr %out, i32 2
  store i32 %z, ptr %out.2
  ret void
}

; out: 0 0 1 0
define void @wide_integers(ptr %out) {
  %x = add i128 18446744073709551615, 1
  store i128 %x, ptr %out
  ret void
}

; out: 6 -1 1 - 8 - 9 -
define void @vector_of_addresses(ptr %out, ptr %in) {
  %p = getelementptr i32, ptr %in, <3 x i32> <i32 6, i32 99, i32 1>
  %v = call <3 x i32> @llvm.masked.gather(<3 x ptr> align 4 %p, <3 x i1> <i1 1, i1 0, i1 1>, <3 x i32> splat (i32 -1))
  store <3 x i32> %v, ptr %out
  %q = getelementptr i32, ptr %out, i32 4
  call void @llvm.masked.store(<3 x i32> <i32 8, i32 0, i32 9>, ptr align 4 %q, <3 x i1> <i1 1, i1 0, i1 1>)
  ret void
}

; out: 0 9 1 9 -
define void @packed_lanes(ptr %out, ptr %in) {
  %v = call <4 x i32> @llvm.masked.expandload(ptr %in, <4 x i1> <i1 1, i1 0, i1 1, i1 0>, <4 x i32> splat (i32 9))
  call void @llvm.masked.compressstore(<4 x i32> %v, ptr %out, <4 x i1> splat (i1 1))
  ret void
}

; out: 4 2 3 1 10 4
define void @across_lanes(ptr %out) {
  %v = call <4 x i32> @llvm.vector.interleave2(<2 x i32> <i32 1, i32 2>, <2 x i32> <i32 3, i32 4>)
  %r = call <4 x i32> @llvm.vector.reverse(<4 x i32> %v)
  store <4 x i32> %r, ptr %out
  %sum = call i32 @llvm.vector.reduce.add(<4 x i32> %v)
  %out.4 = getelementptr i32, ptr %out, i32 4
  store i32 %sum, ptr %out.4
  %most = call i32 @llvm.vector.reduce.smax(<4 x i32> %v)
  %out.5 = getelementptr i32, ptr %out, i32 5
  store i32 %most, ptr %out.5
  ret void
}

; out: 2 4 6 2 0 3
define void @lanes_are_found(ptr %out) {
  %a = call i32 @llvm.experimental.cttz.elts(<4 x i8> <i8 0, i8 0, i8 5, i8 1>, i1 true)
  store i32 %a, ptr %out
  %b = call i32 @llvm.experimental.cttz.elts(<4 x i1> zeroinitializer, i1 false)
  %out.1 = getelementptr i32, ptr %out, i32 1
  store i32 %b, ptr %out.1
  %c = call i32 @llvm.experimental.vector.extract.last.active(<3 x i32> <i32 5, i32 6, i32 7>, <3 x i1> <i1 1, i1 1, i1 0>, i32 9)
  %out.2 = getelementptr i32, ptr %out, i32 2
  store i32 %c, ptr %out.2
  %m = call <3 x i1> @llvm.experimental.vector.match(<3 x i8> <i8 1, i8 2, i8 3>, <2 x i8> <i8 3, i8 2>, <3 x i1> <i1 1, i1 1, i1 0>)
  %bits = bitcast <3 x i1> %m to i3
  %d = zext i3 %bits to i32
  %out.3 = getelementptr i32, ptr %out, i32 3
  store i32 %d, ptr %out.3
  %out.4 = getelementptr i32, ptr %out, i32 4
  store i32 0, ptr %out.4
  %buckets = getelementptr i32, ptr %out, <3 x i32> splat (i32 5)
  call void @llvm.experimental.vector.histogram.add(<3 x ptr> %buckets, i32 1, <3 x i1> splat (i1 1))
  ret void
}

; out: 6 0x2/0xfffffffe
define void @fixed_point(ptr %out) {
  %a = call i32 @llvm.smul.fix(i32 3, i32 4, i32 1)
  store i32 %a, ptr %out
  %b = call i32 @llvm.udiv.fix(i32 5, i32 4, i32 1)
  %out.1 = getelementptr i32, ptr %out, i32 1
  store i32 %b, ptr %out.1
  ret void
}

; out: 4
define void @growing_stack(ptr %out, ptr %in) {
  %n.at = getelementptr i32, ptr %in, i32 3
  %n = load i32, ptr %n.at
  %saved = call ptr @llvm.stacksave()
  %p = alloca i32, i32 %n
  %last = getelementptr inbounds i32, ptr %p, i32 2
  store i32 4, ptr %last
  %x = load i32, ptr %last
  call void @llvm.stackrestore(ptr %saved)
  store i32 %x, ptr %out
  ret void
}

; sampled
; out: 0 ? ?
define void @addresses_are_choices(ptr %out) {
  %a = ptrtoint ptr %out to i32
  %low = and i32 %a, 255
  store i32 %low, ptr %out
  %bit = and i32 %a, 4096
  %out.1 = getelementptr i32, ptr %out, i32 1
  store i32 %bit, ptr %out.1
  %p = alloca i32
  %q = alloca i32
  %below = icmp ult ptr %p, %q
  %z = zext i1 %below to i32
  %out.2 = getelementptr i32, ptr %out, i32 2
  store i32 %z, ptr %out.2
  ret void
}

; out: ? ?
define void @stored_address(ptr %out) {
  store ptr %out, ptr %out
  ret void
}

; sampled
; out: ? 3
define void @frozen_value_decides(ptr %out) {
  %x = freeze i32 undef
  %out.1 = getelementptr i32, ptr %out, i32 1
  store i32 3, ptr %out.1
  %to.rare = icmp eq i32 %x, 12345
  br i1 %to.rare, label %rare, label %done
rare:
  store i32 1, ptr %out
  br label %done
done:
  ret void
}

; out: -2 0 2 5 7 1
define void @atomic_updates(ptr %out, ptr %in) {
  %p1 = getelementptr i32, ptr %in, i32 1
  %p2 = getelementptr i32, ptr %in, i32 2
  %p3 = getelementptr i32, ptr %in, i32 3
  %a = atomicrmw nand ptr %p1, i32 1 monotonic
  %b = atomicrmw uinc_wrap ptr %p2, i32 2 monotonic
  %c = atomicrmw udec_wrap ptr %p3, i32 9 monotonic
  call void @llvm.memcpy(ptr %out, ptr %p1, i64 12, i1 false)
  %d = cmpxchg ptr %in, i32 0, i32 5 seq_cst seq_cst
  %e = cmpxchg ptr %in, i32 0, i32 6 seq_cst seq_cst
  %old = extractvalue { i32, i1 } %e, 0
  %out.3 = getelementptr i32, ptr %out, i32 3
  store i32 %old, ptr %out.3
  %out.4 = getelementptr i32, ptr %out, i32 4
  store i32 7, ptr %out.4
  %won = extractvalue { i32, i1 } %d, 1
  %w = zext i1 %won to i32
  %out.5 = getelementptr i32, ptr %out, i32 5
  store i32 %w, ptr %out.5
  ret void
}

; out: 1792
define void @offset_in_lanes_below_a_byte(ptr %out) {
  %p = getelementptr <2 x i2>, ptr %out, i64 0, i64 1
  store i32 0, ptr %out
  store i8 7, ptr %p
  ret void
}
