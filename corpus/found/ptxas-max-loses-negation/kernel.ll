target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @fuzz(ptr addrspace(1) %out, i32 %a1, i32 %a2) {
entry:
  %v3 = sub i32 0, %a2
  %v4 = call i32 @llvm.smax.i32(i32 %a2, i32 %v3)
  %v5 = call i32 @llvm.smax.i32(i32 %v4, i32 %a1)
  store i32 %v5, ptr addrspace(1) %out, align 4
  ret void
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smax.i32(i32, i32) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
