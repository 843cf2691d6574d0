target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @fuzz(float %a1, ptr addrspace(1) %out) {
entry:
  %v2 = call i1 @llvm.fptoui.sat.i1.f32(float %a1)
  %v3 = zext i1 %v2 to i8
  store i8 %v3, ptr addrspace(1) %out, align 1
  ret void
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i1 @llvm.fptoui.sat.i1.f32(float) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
