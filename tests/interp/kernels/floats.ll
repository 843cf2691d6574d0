; What floats may vary, and by how much.
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

; type: f32
; out: 0.33333334 0 1e-45 -0
define void @plain_arithmetic_is_exact(ptr %out) {
  %third = fdiv float 1.0, 3.0
  store float %third, ptr %out
  %one = fmul float %third, 3.0
  %x = fsub float %one, 1.0
  %out.1 = getelementptr i32, ptr %out, i32 1
  store float %x, ptr %out.1
  %tiny = fmul float 0x36A0000000000000, 1.0
  %out.2 = getelementptr i32, ptr %out, i32 2
  store float %tiny, ptr %out.2
  %zero = fneg float 0.0
  %out.3 = getelementptr i32, ptr %out, i32 3
  store float %zero, ptr %out.3
  ret void
}

; type: f32
; out: 1 ~2.9802322e-8 ~0 7
define void @contraction(ptr %out) {
  %third = fdiv float 1.0, 3.0
  %one = fmul contract float %third, 3.0
  store float %one, ptr %out
  %x = fsub contract float %one, 1.0
  %out.1 = getelementptr i32, ptr %out, i32 1
  store float %x, ptr %out.1
  %y = call float @llvm.fmuladd(float %third, float 3.0, float -1.0)
  %out.2 = getelementptr i32, ptr %out, i32 2
  store float %y, ptr %out.2
  %z = call float @llvm.fmuladd(float 2.0, float 3.0, float 1.0)
  %out.3 = getelementptr i32, ptr %out, i32 3
  store float %z, ptr %out.3
  ret void
}

; type: f32
; out: ~0 2
define void @flushing(ptr %out) "denormal-fp-math-f32"="preserve-sign" {
  %tiny = fmul float 0x36A0000000000000, 1.0
  store float %tiny, ptr %out
  %two = fadd float 1.0, 1.0
  %out.1 = getelementptr i32, ptr %out, i32 1
  store float %two, ptr %out.1
  ret void
}

; type: f32
; out: ~nan ? ? inf
define void @nans_and_flags(ptr %out) {
  %nan = fdiv float 0.0, 0.0
  store float %nan, ptr %out
  %a = fadd nnan float %nan, 1.0
  %out.1 = getelementptr i32, ptr %out, i32 1
  store float %a, ptr %out.1
  %b = fdiv ninf float 1.0, 0.0
  %out.2 = getelementptr i32, ptr %out, i32 2
  store float %b, ptr %out.2
  %c = fdiv float 1.0, 0.0
  %out.3 = getelementptr i32, ptr %out, i32 3
  store float %c, ptr %out.3
  ret void
}

; type: f32
; out: ~2.718282 ~2.718282
define void @interval_follows_its_bits(ptr %out) {
  %e = call float @llvm.exp(float 1.0)
  %bits = bitcast float %e to i32
  %wide = zext i32 %bits to i64
  %high = shl i64 %wide, 32
  %p = alloca i64
  store i64 %high, ptr %p
  %q = getelementptr i8, ptr %p, i32 4
  %back = load float, ptr %q
  store float %back, ptr %out
  %v = bitcast i64 %high to <2 x float>
  %lane = extractelement <2 x float> %v, i32 1
  %out.1 = getelementptr i32, ptr %out, i32 1
  store float %lane, ptr %out.1
  ret void
}

; type: f32
; out: ~-2.718282 ~2.718282
define void @logic_on_the_sign(ptr %out) {
  %e = call float @llvm.exp(float 1.0)
  %bits = bitcast float %e to i32
  %negative = xor i32 %bits, -2147483648
  store i32 %negative, ptr %out
  %positive = and i32 2147483647, %negative
  %out.1 = getelementptr i32, ptr %out, i32 1
  store i32 %positive, ptr %out.1
  ret void
}

define void @add(ptr %sum, float %term) {
entry:
  br label %try
try:
  %guess = phi i32 [ 0, %entry ], [ %old, %try ]
  %number = bitcast i32 %guess to float
  %more = fadd float %number, %term
  %new = bitcast float %more to i32
  %result = cmpxchg ptr %sum, i32 %guess, i32 %new monotonic monotonic
  %old = extractvalue { i32, i1 } %result, 0
  %won = extractvalue { i32, i1 } %result, 1
  br i1 %won, label %done, label %try
done:
  ret void
}

; block: 8
; type: f32
; sampled
; out: 28 ? ?
define void @sums_by_exchange(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %x = uitofp i32 %t to float
  call void @add(ptr %out, float %x)
  %y = fdiv float %x, 3.0
  %p = getelementptr float, ptr %out, i32 1
  call void @add(ptr %p, float %y)
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %sum = load float, ptr %out
  %e = call float @llvm.log(float %sum)
  %out.2 = getelementptr i32, ptr %out, i32 2
  store float %e, ptr %out.2
  ret void
}

; out: 2
define void @interval_settles_a_comparison(ptr %out) {
  %e = call float @llvm.exp(float 1.0)
  %c = fcmp ogt float %e, 2.0
  br i1 %c, label %a, label %b
a:
  %i = fptosi float %e to i32
  store i32 %i, ptr %out
  ret void
b:
  ret void
}

; sampled
; out: ? 3
define void @rounding_decides_a_branch(ptr %out) {
  %e = call float @llvm.exp(float 1.0)
  %out.1 = getelementptr i32, ptr %out, i32 1
  store i32 3, ptr %out.1
  %c = fcmp ogt float %e, 0x4005BF0A80000000
  br i1 %c, label %a, label %b
a:
  store i32 1, ptr %out
  ret void
b:
  store i32 2, ptr %out
  ret void
}

; block: 8
; type: f32
; out: 28 ~9.333333
define void @atomic_sums(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %x = uitofp i32 %t to float
  %a = atomicrmw fadd ptr %out, float %x monotonic
  %y = fdiv float %x, 3.0
  %p = getelementptr float, ptr %out, i32 1
  %b = atomicrmw fadd ptr %p, float %y monotonic
  ret void
}

; type: f32
; out: 0.33333334
define void @constrained(ptr %out) strictfp {
  %three = call float @llvm.experimental.constrained.sitofp(i32 3, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %x = call float @llvm.experimental.constrained.fdiv(float 1.0, float %three, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  store float %x, ptr %out
  ret void
}

; type: f32
; out: 0.75 3 0.25 -2 48
define void @several_results(ptr %out) {
  %f = call { float, i32 } @llvm.frexp(float 6.0)
  %m = extractvalue { float, i32 } %f, 0
  %e = extractvalue { float, i32 } %f, 1
  %ef = sitofp i32 %e to float
  store float %m, ptr %out
  %out.1 = getelementptr i32, ptr %out, i32 1
  store float %ef, ptr %out.1
  %s = call { float, float } @llvm.modf(float 2.25)
  %part = extractvalue { float, float } %s, 0
  %whole = extractvalue { float, float } %s, 1
  %neg = fneg float %whole
  %out.2 = getelementptr i32, ptr %out, i32 2
  store float %part, ptr %out.2
  %out.3 = getelementptr i32, ptr %out, i32 3
  store float %neg, ptr %out.3
  %l = call float @llvm.ldexp(float 6.0, i32 3)
  %out.4 = getelementptr i32, ptr %out, i32 4
  store float %l, ptr %out.4
  ret void
}

; type: f32
; out: ~1 ?
define void @a_signalling_nan_may_spoil_a_power_of_one(ptr %out) {
  %x = call <2 x float> @llvm.pow(<2 x float> splat (float 1.0), <2 x float> <float 0x7FF8000000000000, float 0x7FF4000000000000>)
  store <2 x float> %x, ptr %out
  ret void
}
