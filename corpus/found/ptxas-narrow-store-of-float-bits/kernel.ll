target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @fuzz(ptr addrspace(1) %out, i32 %a1) {
entry:
  %v2 = uitofp i32 %a1 to float
  %v3 = bitcast float %v2 to i32
  %v4 = trunc i32 %v3 to i16
  store i16 %v4, ptr addrspace(1) %out, align 2
  ret void
}
