target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7"
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @fuzz(ptr addrspace(1) %in, ptr addrspace(1) %out2) {
b2:
  %v1 = load <3 x i64>, ptr addrspace(1) %in, align 16
  %v2 = trunc <3 x i64> %v1 to <3 x i40>
  %v33 = call <3 x i40> @helper0(<3 x i40> %v2)
  %v3 = zext <3 x i40> %v33 to <3 x i64>
  store <3 x i64> %v3, ptr addrspace(1) %out2, align 16
  ret void
}

; Function Attrs: noinline
define internal <3 x i40> @helper0(<3 x i40> %a1) #0 {
entry:
  %v43 = add <3 x i40> %a1, <i40 1, i40 0, i40 1>
  ret <3 x i40> %v43
}

attributes #0 = { noinline }
