target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

@table1 = internal addrspace(4) constant [4 x <3 x i32>] [<3 x i32> splat (i32 67108864), <3 x i32> zeroinitializer, <3 x i32> <i32 0, i32 129, i32 465666048>, <3 x i32> zeroinitializer], align 16

define ptx_kernel void @fuzz(ptr addrspace(1) %out, i32 %a1) {
entry:
  %v2 = getelementptr [4 x <3 x i32>], ptr addrspace(4) @table1, i32 0, i32 %a1
  %v3 = load <1 x i32>, ptr addrspace(4) %v2, align 16
  store <1 x i32> %v3, ptr addrspace(1) %out, align 16
  ret void
}
