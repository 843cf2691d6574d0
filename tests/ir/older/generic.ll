; What LLVM 22 can say of a plain function and an older LLVM says otherwise.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%0 = type { i32, ptr }
%pair = type { float, [2 x i16] }

@table = constant [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@links = global [3 x ptr] [ptr @table, ptr getelementptr inbounds nuw ([4 x i32], ptr @table, i64 0, i64 2), ptr @callee]
@node = global %0 { i32 1, ptr @node }
@ones = global <4 x i16> splat (i16 1)
@address = global i64 ptrtoint (ptr getelementptr (i8, ptr @table, i64 4) to i64)
@text = constant [20 x i8] c"ptr splat (or nneg)\00"
@other = alias i32, getelementptr (i8, ptr @table, i64 8)
@llvm.used = appending global [1 x ptr] [ptr @node], section "llvm.metadata"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @init, ptr null }]

define void @init() uwtable(sync) "frame-pointer"="non-leaf-no-reserve" {
  ret void
}

define range(i32 0, 9) i32 @callee(ptr readonly captures(none) %p) memory(argmem: read) {
  %v = load i32, ptr %p
  ret i32 %v
}

define ptr @same(ptr returned captures(ret: address, provenance) %p, ptr byval(%pair) %q) memory(argmem: write, errnomem: write) {
  store i32 0, ptr %p
  ret ptr %p
}

declare i32 @printf(ptr, ...)

define void @flags(ptr writable initializes((0, 4)) dead_on_unwind dereferenceable(64) %out, i32 %x, double nofpclass(nan) %d, <4 x i32> %v) {
  %wide = zext nneg i32 %x to i64
  %real = uitofp nneg i32 %x to float
  %odd = or disjoint i32 %x, 1
  %low = trunc nuw nsw i32 %x to i8
  %less = icmp samesign ult i32 %x, 7
  %short = fptrunc nnan contract double %d to float
  %at = getelementptr inbounds nuw i32, ptr %out, i64 %wide
  %next = getelementptr nusw i8, ptr %at, i64 4
  %sum = add <4 x i32> %v, splat (i32 3)
  %pick = select <4 x i1> splat (i1 true), <4 x i32> %sum, <4 x i32> splat (i32 -1)
  store <4 x i32> %pick, ptr %next
  br i1 %less, label %or, label %zext, !prof !0
zext:
  ret void
or:
  br label %zext
}

define i32 @pointers(ptr %a, ptr %b, i32 %n, <2 x i64> %steps, <2 x i1> %mask) {
entry:
  %slot = alloca %pair
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %a, i64 8, i1 false)
  %field = getelementptr %pair, ptr %slot, i64 0, i32 1, i64 1
  %kept = call ptr @same(ptr %b, ptr byval(%pair) %slot)
  %function = load ptr, ptr getelementptr ([3 x ptr], ptr @links, i64 0, i64 2)
  switch i32 %n, label %join [
    i32 0, label %join
    i32 1, label %side
  ]
side:
  %made = inttoptr i32 %n to ptr
  br label %join
join:
  %p = phi ptr [ %field, %entry ], [ %field, %entry ], [ %made, %side ]
  %q = phi ptr [ %a, %entry ], [ %a, %entry ], [ getelementptr (i32, ptr @table, i64 1), %side ]
  %r = phi ptr [ %a, %side ], [ %kept, %entry ], [ %kept, %entry ]
  %equal = icmp eq ptr %p, %q
  %none = icmp eq ptr null, %r
  %either = select i1 %equal, ptr %p, ptr @node
  store ptr %either, ptr %b
  %old = atomicrmw add ptr %p, i32 1 monotonic
  %swapped = cmpxchg ptr %q, ptr %p, ptr null seq_cst seq_cst
  %boxed = insertvalue %0 poison, ptr %field, 1
  %lanes = getelementptr i32, ptr %a, <2 x i64> %steps
  %first = extractelement <2 x ptr> %lanes, i32 0
  %got = call <2 x i32> @llvm.masked.gather.v2i32.v2p0(<2 x ptr> align 4 %lanes, <2 x i1> %mask, <2 x i32> poison)
  call void @llvm.masked.store.v2i32.p0(<2 x i32> %got, ptr align 2 %first, <2 x i1> %mask)
  %printed = call i32 (ptr, ...) @printf(ptr @text, ptr %field, ptr @table)
  call void asm "", "=*m"(ptr elementtype(i64) %a)
  %result = call i32 %function(ptr %q)
  call void @llvm.lifetime.end.p0(ptr %slot)
  ret i32 %result
}

!llvm.module.flags = !{!1}
!0 = !{!"branch_weights", !"expected", i32 2000, i32 1}
!1 = !{i32 8, !"PIC Level", i32 2}
