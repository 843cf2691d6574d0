target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7"
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @fuzz(ptr addrspace(1) %out, ptr addrspace(1) %in, ptr addrspace(1) %in2) {
entry:
  %v1 = load <2 x i64>, ptr addrspace(1) %in, align 16
  %v2 = load i8, ptr addrspace(1) %in2, align 1
  %v3 = zext i8 %v2 to i64
  %v4 = insertelement <2 x i64> zeroinitializer, i64 %v3, i64 0
  %v5 = xor <2 x i64> %v4, splat (i64 -8)
  %v6 = or <2 x i64> %v1, %v5
  store <2 x i64> %v6, ptr addrspace(1) %out, align 16
  ret void
}
