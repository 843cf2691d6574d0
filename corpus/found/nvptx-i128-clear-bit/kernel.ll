target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @fuzz(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %v1 = load i128, ptr addrspace(1) %in, align 16
  %v2 = shl i128 1, %v1
  %v3 = and i128 643844810458318625937922286606614479, %v2
  %v4 = xor i128 643844810458318625937922286606614479, %v3
  store i128 %v4, ptr addrspace(1) %out, align 16
  ret void
}
