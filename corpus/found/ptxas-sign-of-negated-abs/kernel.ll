target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @fuzz(ptr addrspace(1) %out, ptr %in, i32 %a1) {
entry:
  %v2 = getelementptr i32, ptr %in, i32 %a1
  %v3 = load i32, ptr %v2, align 4
  %v4 = icmp sgt i32 %v3, -1
  %v5 = sub i32 0, %v3
  %v6 = select i1 %v4, i32 %v5, i32 %v3
  %v7 = ashr i32 %v6, 31
  %v8 = add i32 16775168, %v7
  store i32 %v8, ptr addrspace(1) %out, align 4
  ret void
}
