; Floats that are only bounded, in code that computes on their bits as maths libraries do.
target triple = "nvptx64-nvidia-cuda"

@lock = internal addrspace(1) global i32 0

; Takes the exponent off, and sums a series for the rest, which is between 2/3 and 4/3.
define float @logarithm(float %x) {
  %bits = bitcast float %x to i32
  %moved = sub i32 %bits, u0x3f2aaaab
  %upper = and i32 %moved, u0xff800000
  %rest = sub i32 %bits, %upper
  %m = bitcast i32 %rest to float
  %e = ashr i32 %upper, 23
  %exponent = sitofp i32 %e to float
  %above = fadd float %m, 1.0
  %below = fsub float %m, 1.0
  %s = fdiv float %below, %above
  %square = fmul float %s, %s
  %series = call float @llvm.fma.f32(float %square, float 0x3FE5555560000000, float 2.0)
  %small = fmul float %series, %s
  %log = call float @llvm.fma.f32(float %exponent, float 0x3FE62E4300000000, float %small)
  %special = icmp ugt i32 %bits, u0x7f7fffff
  %result = select i1 %special, float %x, float %log
  ret float %result
}

define float @roughly(float %x) {
  %y = call float asm "div.full.f32 $0, $1, 0f3F800000;", "=f,f"(float %x)
  ret float %y
}

; type: f32
; out: ~2.3025782
define ptx_kernel void @an_inlined_logarithm_is_bounded(ptr %out) {
  %ten = call float @roughly(float 10.0)
  %a = call float @logarithm(float %ten)
  store float %a, ptr %out
  ret void
}

; type: f32
; out: ~24
define ptx_kernel void @adding_to_the_exponent_scales(ptr %out) {
  %x = call float @roughly(float 3.0)
  %bits = bitcast float %x to i32
  %scaled = add i32 %bits, u0x01800000
  store i32 %scaled, ptr %out
  ret void
}

; type: f32
; out: ~3.25
define ptx_kernel void @rounding_to_bfloat_by_hand(ptr %out) {
  %x = call float @roughly(float 0x400A010000000000)
  %bits = bitcast float %x to i32
  %upper = lshr i32 %bits, 16
  %odd = and i32 %upper, 1
  %half = add i32 %odd, 32767
  %raised = add i32 %bits, %half
  %cut = and i32 %raised, -65536
  %y = bitcast i32 %cut to float
  %z = call float @roughly(float %y)
  store float %z, ptr %out
  ret void
}

; out: ?
define ptx_kernel void @a_hash_of_the_bits_is_free(ptr %out) {
  %x = call float @roughly(float 3.0)
  %bits = bitcast float %x to i32
  %hash = mul i32 %bits, u0x9e3779b1
  store i32 %hash, ptr %out
  ret void
}

; grid: 8
; type: f32
; sampled
; out: ~2.8
define ptx_kernel void @a_sum_under_a_lock_is_bounded(ptr %out) {
  %g = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %n = uitofp i32 %g to float
  %term = fmul float %n, 0x3FB99999A0000000
  br label %spin
spin:
  %held = atomicrmw xchg ptr addrspace(1) @lock, i32 1 acquire
  %busy = icmp ne i32 %held, 0
  br i1 %busy, label %spin, label %mine
mine:
  %old = load float, ptr %out
  %new = fadd float %old, %term
  store float %new, ptr %out
  store atomic i32 0, ptr addrspace(1) @lock release, align 4
  ret void
}

; grid: 8
; type: f32
; sampled
; out: ?
define ptx_kernel void @what_depends_on_the_order_is_free(ptr %out) {
  %g = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %n = uitofp i32 %g to float
  %term = fmul float %n, 0x3FB99999A0000000
  br label %spin
spin:
  %held = atomicrmw xchg ptr addrspace(1) @lock, i32 1 acquire
  %busy = icmp ne i32 %held, 0
  br i1 %busy, label %spin, label %mine
mine:
  %old = load float, ptr %out
  %new = call float @llvm.fma.f32(float %old, float 2.0, float %term)
  store float %new, ptr %out
  store atomic i32 0, ptr addrspace(1) @lock release, align 4
  ret void
}

; HIP's shuffles take a double apart like this.
; type: f64
; out: ~-2.5
define ptx_kernel void @a_double_is_bounded_after_a_trip_in_two_words(ptr %out) {
  %x = call float @roughly(float -2.5)
  %wide = fpext float %x to double
  %slot = alloca double
  store double %wide, ptr %slot
  %low = load i32, ptr %slot
  %upper = getelementptr i32, ptr %slot, i64 1
  %high = load i32, ptr %upper
  %signed = sext i32 %high to i64
  %top = shl i64 %signed, 32
  %bottom = zext i32 %low to i64
  %whole = or i64 %top, %bottom
  store i64 %whole, ptr %out
  ret void
}

@arch = private constant [12 x i8] c"__CUDA_ARCH\00"
declare i32 @__nvvm_reflect(ptr)

; out: 7
define ptx_kernel void @no_chip_needs_libdevices_old_workarounds(ptr %out) {
  %arch = call i32 @__nvvm_reflect(ptr @arch)
  %kepler = icmp eq i32 %arch, 350
  %x = select i1 %kepler, i32 3, i32 7
  store i32 %x, ptr %out
  ret void
}

; out: 7
define ptx_kernel void @nor_when_passes_have_made_them_a_switch(ptr %out) {
  %arch = call i32 @__nvvm_reflect(ptr @arch)
  switch i32 %arch, label %new [ i32 200, label %old  i32 350, label %old ]
old:
  ret void
new:
  store i32 7, ptr %out
  ret void
}

define ptx_kernel void @a_newer_chip_has_to_be_named(ptr %out) {
  %arch = call i32 @__nvvm_reflect(ptr @arch) ; expect: unsupported-operation
  %ampere = icmp uge i32 %arch, 800
  %x = select i1 %ampere, i32 3, i32 7
  store i32 %x, ptr %out
  ret void
}

; out: 1 2 1073741824
define ptx_kernel void @a_cast_keeps_its_bits_when_its_source_changes(ptr %out) {
entry:
  br label %loop
loop:
  %n = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = phi float [ 2.0, %entry ], [ %cast, %loop ]
  %before = phi i32 [ 0, %entry ], [ %bits, %loop ]
  %bits = bitcast float %a to i32
  %next = add i32 %n, 1
  %cast = bitcast i32 %next to float
  %again = icmp ult i32 %next, 2
  br i1 %again, label %loop, label %end
end:
  %one = insertelement <3 x i32> poison, i32 %bits, i32 0
  %two = insertelement <3 x i32> %one, i32 %next, i32 1
  %all = insertelement <3 x i32> %two, i32 %before, i32 2
  store <3 x i32> %all, ptr %out, align 4
  ret void
}

; The error of a product lies on both sides of zero, and `pow` doubles it through its upper word.
; type: f64
; out: ~10
define ptx_kernel void @a_double_near_zero_is_bounded_after_scaling(ptr %out) {
  %x = call float @roughly(float 3.0)
  %wide = fpext float %x to double
  %error = fsub double %wide, 3.0
  %low = call i32 @llvm.nvvm.d2i.lo(double %error)
  %high = call i32 @llvm.nvvm.d2i.hi(double %error)
  %raised = add i32 %high, u0x100000
  %twice = call double @llvm.nvvm.lohi.i2d(i32 %low, i32 %raised)
  %sum = fadd double %twice, 10.0
  store double %sum, ptr %out
  ret void
}

; type: f32
; out: 0.125 ~1.4142135
define ptx_kernel void @ex2_is_exact_only_for_whole_numbers(ptr %out) {
  call void asm sideeffect "{ .reg .f32 a, b; ex2.approx.ftz.f32 a, 0fC0400000; ex2.approx.ftz.f32 b, 0f3F000000; st.v2.f32 [$0], {a, b}; }", "l,~{memory}"(ptr %out)
  ret void
}

; One step of Inductor's sort, in which the first pair is in order and the second may be either way.
; type: f32
; out: ~1 ~2 ~2 ~2
define ptx_kernel void @a_swap_by_xor_keeps_each_values_bounds(ptr %out) {
  %one = call float @roughly(float 1.0)
  %two = call float @roughly(float 2.0)
  %near = call float @roughly(float 0x4000000020000000)
  %same = insertelement <2 x float> poison, float %two, i32 0
  %lefts = shufflevector <2 x float> %same, <2 x float> poison, <2 x i32> zeroinitializer
  %first = insertelement <2 x float> poison, float %one, i32 0
  %rights = insertelement <2 x float> %first, float %near, i32 1
  %keep = fcmp olt <2 x float> %lefts, %rights
  %left = bitcast <2 x float> %lefts to <2 x i32>
  %right = bitcast <2 x float> %rights to <2 x i32>
  %sent = mul <2 x i32> %right, <i32 1, i32 1>
  %both = xor <2 x i32> %left, %sent
  %change = select <2 x i1> %keep, <2 x i32> zeroinitializer, <2 x i32> %both
  %low = xor <2 x i32> %change, %left
  %turned = shufflevector <2 x i32> %change, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
  %others = shufflevector <2 x i32> %right, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
  %high = xor <2 x i32> %others, %turned
  %all = shufflevector <2 x i32> %low, <2 x i32> %high, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  store <4 x i32> %all, ptr %out
  ret void
}

; Triton's atomic maximum of floats, of -1.5, -0.5, 0.5 and 1.5.
; grid: 4
; type: f32
; out: ~1.5
define ptx_kernel void @an_atomic_maximum_of_either_sign_is_bounded(ptr %out) {
  %group = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %whole = uitofp i32 %group to float
  %number = fsub float %whole, 1.5
  %x = call float @roughly(float %number)
  %bits = bitcast float %x to i32
  %is.negative = icmp slt i32 %bits, 0
  br i1 %is.negative, label %negative, label %positive
negative:
  atomicrmw umin ptr %out, i32 %bits monotonic
  ret void
positive:
  atomicrmw max ptr %out, i32 %bits monotonic
  ret void
}

; Both threads store the sum, as in a reduction whose order is left open.
; block: 2
; type: f32
; out: ~330.1
define ptx_kernel void @a_reordered_sum_has_one_interval_in_either_order(ptr %out) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %is.first = icmp eq i32 %thread, 0
  %own = select i1 %is.first, float 330.0, float 0x3FB99999A0000000
  %other = select i1 %is.first, float 0x3FB99999A0000000, float 330.0
  %sum = fadd reassoc float %own, %other
  store float %sum, ptr %out
  ret void
}
