target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

; Function Attrs: convergent
define ptx_kernel void @fuzz(ptr addrspace(1) %out, i16 %a1) #0 {
entry:
  %v2 = call i16 @llvm.smax.i16(i16 %a1, i16 0)
  %v3 = call i16 @llvm.cttz.i16(i16 %v2, i1 false)
  store i16 %v3, ptr addrspace(1) %out, align 2
  ret void
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i16 @llvm.smax.i16(i16, i16) #1

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i16 @llvm.cttz.i16(i16, i1 immarg) #2

attributes #0 = { convergent }
attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
