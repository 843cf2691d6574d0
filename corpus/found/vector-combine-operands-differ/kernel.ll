target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @fuzz(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %a1) {
entry:
  %v2 = load <3 x i64>, ptr addrspace(1) %in, align 16
  %v3 = zext i32 %a1 to i48
  %v4 = insertelement <4 x i48> poison, i48 %v3, i64 0
  %v5 = shufflevector <4 x i48> %v4, <4 x i48> poison, <4 x i32> zeroinitializer
  %v6 = sext <4 x i48> %v5 to <4 x i64>
  %v7 = call <4 x i64> @llvm.smin.v4i64(<4 x i64> %v6, <4 x i64> splat (i64 281474976710655))
  %v8 = trunc <4 x i64> %v7 to <4 x i48>
  %v9 = bitcast <4 x i48> %v8 to <3 x i64>
  %v10 = xor <3 x i64> %v2, %v9
  store <3 x i64> %v10, ptr addrspace(1) %out, align 16
  ret void
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <4 x i64> @llvm.smin.v4i64(<4 x i64>, <4 x i64>) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
