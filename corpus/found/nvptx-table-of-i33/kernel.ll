target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

@table0 = internal addrspace(4) constant [4 x i33] [i33 33554432, i33 0, i33 0, i33 1], align 8

define ptx_kernel void @fuzz(i32 %a1, ptr addrspace(1) %out) {
entry:
  %v2 = getelementptr [4 x i33], ptr addrspacecast (ptr addrspace(4) @table0 to ptr), i32 0, i32 %a1
  %v3 = load i33, ptr %v2, align 8
  %v4 = trunc i33 %v3 to i32
  store i32 %v4, ptr addrspace(1) %out, align 8
  ret void
}
