target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @fuzz(ptr addrspace(1) %out, i64 %a1) {
entry:
  %v2 = shl i64 %a1, 59
  %v3 = ashr i64 %a1, 5
  %v4 = add i64 %v2, %v3
  store i64 %v4, ptr addrspace(1) %out, align 8
  ret void
}
