target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7"
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @fuzz(i32 %word, ptr addrspace(1) %out) {
entry:
  %v1 = and i32 %word, 1
  %v2 = insertelement <2 x i64> splat (i64 4294967295), i64 -49, i32 %v1
  store <2 x i64> %v2, ptr addrspace(1) %out, align 16
  ret void
}
