; What AMDGPU's back end and instructions make of maths functions.
target datalayout = "e-p:64:64-p3:32:32-p5:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"

; type: f32
; out: ~8 ? ? ~1.0e30
define amdgpu_kernel void @a_power_goes_through_a_logarithm(ptr addrspace(1) %out) {
  %x = call <4 x float> @llvm.pow.v4f32(<4 x float> <float 2.0, float -2.0, float -0.0, float 10.0>, <4 x float> <float 3.0, float 3.0, float 3.0, float 30.0>)
  store <4 x float> %x, ptr addrspace(1) %out
  ret void
}

; type: f32
; out: ~0.84147 ?
define amdgpu_kernel void @a_large_angle_loses_its_digits(ptr addrspace(1) %out) {
  %x = call <2 x float> @llvm.sin.v2f32(<2 x float> <float 1.0, float 1.0e9>)
  store <2 x float> %x, ptr addrspace(1) %out
  ret void
}

; type: f32
; out: ~1 ?
define amdgpu_kernel void @turns_have_a_domain(ptr addrspace(1) %out) {
  %near = call float @llvm.amdgcn.cos.f32(float 256.0)
  %far = call float @llvm.amdgcn.cos.f32(float 257.0)
  %out.1 = getelementptr float, ptr addrspace(1) %out, i32 1
  store float %near, ptr addrspace(1) %out
  store float %far, ptr addrspace(1) %out.1
  ret void
}
