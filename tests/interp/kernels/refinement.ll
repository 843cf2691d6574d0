; What a pass may and may not make of a kernel.
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"
@cell = global i32 0

; changed: wrong-value
define void @wrong_value(ptr %out) {
  store i32 1, ptr %out
  ret void
}

define void @wrong_value.changed(ptr %out) {
  store i32 2, ptr %out
  ret void
}

; changed: stray-write
define void @stray_write(ptr %out) {
  store i32 1, ptr %out
  ret void
}

define void @stray_write.changed(ptr %out) {
  store i32 1, ptr %out
  %out.1 = getelementptr i32, ptr %out, i32 1
  store i32 1, ptr %out.1
  ret void
}

; changed: match
define void @poison_is_refined(ptr %out) {
  store i32 poison, ptr %out
  %out.1 = getelementptr i32, ptr %out, i32 1
  store i32 1, ptr %out.1
  ret void
}

define void @poison_is_refined.changed(ptr %out) {
  store i32 7, ptr %out
  %out.1 = getelementptr i32, ptr %out, i32 1
  store i32 1, ptr %out.1
  ret void
}

; changed: new-poison
define void @new_poison(ptr %out) {
  %x = add i32 2147483647, 1
  store i32 %x, ptr %out
  ret void
}

define void @new_poison.changed(ptr %out) {
  %x = add nsw i32 2147483647, 1
  store i32 %x, ptr %out
  ret void
}

; changed: new-undef
define void @new_undef(ptr %out) {
  store i32 0, ptr %out
  ret void
}

define void @new_undef.changed(ptr %out) {
  store i32 undef, ptr %out
  ret void
}

; changed: match
define void @branch_on_undef_without_witness(ptr %out) {
  store i32 1, ptr %out
  ret void
}

define void @branch_on_undef_without_witness.changed(ptr %out) {
  br i1 undef, label %a, label %b
a:
  store i32 1, ptr %out
  ret void
b:
  store i32 1, ptr %out
  ret void
}

; changed: wrong-value
define void @freeze_with_witness(ptr %out) {
  store i32 1, ptr %out
  ret void
}

define void @freeze_with_witness.changed(ptr %out) {
  %c = freeze i1 poison
  br i1 %c, label %a, label %b
a:
  store i32 2, ptr %out
  ret void
b:
  store i32 1, ptr %out
  ret void
}

; changed: new-undefined-behavior
define void @new_undefined_behaviour(ptr %out) {
  store i32 1, ptr %out
  ret void
}

define void @new_undefined_behaviour.changed(ptr %out) {
  %x = udiv i32 1, 0
  store i32 1, ptr %out
  ret void
}

; block: 2
; changed: new-undef
define void @new_race(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to.a = icmp eq i32 %t, 1
  br i1 %to.a, label %a, label %b
a:
  store i32 1, ptr %out
  br label %b
b:
  ret void
}

define void @new_race.changed(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %old = load i32, ptr %out
  %c = icmp eq i32 %t, 1
  %x = select i1 %c, i32 1, i32 %old
  store i32 %x, ptr %out
  ret void
}

; changed: poison-spread-by-widened-copy
define void @widened_copy(ptr %out) {
  %p = alloca <2 x i32>
  store <2 x i32> <i32 1, i32 poison>, ptr %p
  call void @llvm.memcpy(ptr %out, ptr %p, i64 8, i1 false)
  ret void
}

define void @widened_copy.changed(ptr %out) {
  %p = alloca <2 x i32>
  store <2 x i32> <i32 1, i32 poison>, ptr %p
  %x = load i64, ptr %p
  store i64 %x, ptr %out
  ret void
}

; changed: trap
define void @new_trap(ptr %out) {
  store i32 1, ptr %out
  ret void
}

define void @new_trap.changed(ptr %out) {
  call void @llvm.trap()
  ret void
}

; changed: step-limit
define void @new_endless_loop(ptr %out) {
  store i32 1, ptr %out
  ret void
}

define void @new_endless_loop.changed(ptr %out) {
  br label %loop
loop:
  br label %loop
}

; changed: nothing-to-compare
define void @nothing_is_fixed(ptr %out) {
  store i32 undef, ptr %out
  ret void
}

define void @nothing_is_fixed.changed(ptr %out) {
  store i32 1, ptr %out
  ret void
}

; type: f32
; changed: match
define void @fused(ptr %out) {
  %third = fdiv float 1.0, 3.0
  %one = fmul contract float %third, 3.0
  %x = fadd contract float %one, -1.0
  store float %x, ptr %out
  ret void
}

define void @fused.changed(ptr %out) {
  %third = fdiv float 1.0, 3.0
  %x = call float @llvm.fma(float %third, float 3.0, float -1.0)
  store float %x, ptr %out
  ret void
}

; type: f32
; changed: wrong-value
define void @fused_without_leave(ptr %out) {
  %third = fdiv float 1.0, 3.0
  %one = fmul float %third, 3.0
  %x = fadd float %one, -1.0
  store float %x, ptr %out
  ret void
}

define void @fused_without_leave.changed(ptr %out) {
  %third = fdiv float 1.0, 3.0
  %x = call float @llvm.fma(float %third, float 3.0, float -1.0)
  store float %x, ptr %out
  ret void
}

; type: f32
; changed: beyond-tolerance
define void @fast_math(ptr %out) {
  %x = fadd reassoc float 1.0, 2.0
  store float %x, ptr %out
  ret void
}

define void @fast_math.changed(ptr %out) {
  store float 4.0, ptr %out
  ret void
}
