target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @fuzz(ptr addrspace(1) %out, i64 %a1) {
entry:
  %v2 = icmp ult i64 %a1, 64
  %v3 = shl i64 1, %a1
  %v4 = select i1 %v2, i64 %v3, i64 0
  store i64 %v4, ptr addrspace(1) %out, align 8
  ret void
}
