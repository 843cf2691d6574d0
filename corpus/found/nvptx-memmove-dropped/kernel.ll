target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

@shared0 = internal addrspace(3) global [32 x [8 x i32]] undef, align 16

define ptx_kernel void @fuzz(ptr addrspace(1) %out, ptr addrspace(1) %in, ptr addrspace(1) %from, i32 %n) {
b1:
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @shared0, ptr addrspace(1) %in, i64 32, i1 false)
  call void @llvm.memmove.p3.p1.i32(ptr addrspace(3) @shared0, ptr addrspace(1) %from, i32 %n, i1 false)
  %v107 = load [2 x <4 x i32>], ptr addrspace(3) @shared0, align 16
  store [2 x <4 x i32>] %v107, ptr addrspace(1) %out, align 16
  ret void
}

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) noalias writeonly captures(none), ptr addrspace(1) noalias readonly captures(none), i64, i1 immarg) #0

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memmove.p3.p1.i32(ptr addrspace(3) writeonly captures(none), ptr addrspace(1) readonly captures(none), i32, i1 immarg) #0

attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
