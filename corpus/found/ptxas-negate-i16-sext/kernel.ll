target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @fuzz(ptr addrspace(1) %out, i16 %a1) {
entry:
  %v2 = sub i16 0, %a1
  %v3 = sext i16 %v2 to i32
  store i32 %v3, ptr addrspace(1) %out, align 8
  ret void
}
