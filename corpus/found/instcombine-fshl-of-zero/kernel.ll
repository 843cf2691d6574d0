target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

; Function Attrs: convergent
define ptx_kernel void @fuzz(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 {
entry:
  %v1 = load <2 x i64>, ptr addrspace(1) %in, align 16
  %v2 = call <2 x i64> @llvm.fshl.v2i64(<2 x i64> zeroinitializer, <2 x i64> %v1, <2 x i64> <i64 8388608, i64 -1>)
  store <2 x i64> %v2, ptr addrspace(1) %out, align 16
  ret void
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <2 x i64> @llvm.fshl.v2i64(<2 x i64>, <2 x i64>, <2 x i64>) #1

attributes #0 = { convergent }
attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
