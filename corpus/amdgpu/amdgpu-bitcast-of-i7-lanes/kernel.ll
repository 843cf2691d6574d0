target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7"
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @fuzz(ptr addrspace(1) %out, ptr addrspace(1) %out2, i8 %a1, ptr addrspace(1) %in, ptr addrspace(1) %in2) {
entry:
  %v2 = load <4 x i8>, ptr addrspace(1) %in2, align 4
  %v3 = trunc <4 x i8> %v2 to <4 x i7>
  %v4 = trunc i8 %a1 to i1
  br i1 %v4, label %else29, label %join30

else29:                                           ; preds = %entry
  %v5 = load <4 x i8>, ptr addrspace(1) %in, align 4
  %v6 = trunc <4 x i8> %v5 to <4 x i7>
  %v7 = icmp ugt <4 x i7> %v6, %v3
  %v8 = sext <4 x i1> %v7 to <4 x i32>
  %v9 = call i32 @llvm.vector.reduce.umax.v4i32(<4 x i32> %v8)
  br label %join30

join30:                                           ; preds = %else29, %entry
  %v4.0 = phi i32 [ %v9, %else29 ], [ -4, %entry ]
  store i32 %v4.0, ptr addrspace(1) %out, align 4
  %v10 = sext <4 x i7> %v3 to <4 x i8>
  store <4 x i8> %v10, ptr addrspace(1) %out2, align 4
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.vector.reduce.umax.v4i32(<4 x i32>) #0

attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
