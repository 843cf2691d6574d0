target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @fuzz(ptr addrspace(1) %in, i16 %a1, ptr addrspace(1) %out, ptr addrspace(1) %in2, ptr addrspace(1) %in3, ptr addrspace(1) %in4) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %v2 = getelementptr i8, ptr addrspace(1) %in4, i32 %tid
  %v3 = load i8, ptr addrspace(1) %v2, align 1
  %v4 = trunc i8 %v3 to i1
  br i1 %v4, label %label, label %loop16

label:
  %left.0 = phi i32 [ 2, %entry ], [ 1, %label ], [ 2, %count37 ]
  %v5 = add i32 %left.0, -1
  %v6 = icmp sgt i32 %v5, 0
  br i1 %v6, label %label, label %stay9

latch20:
  br label %loop16

loop16:
  %v7 = load i8, ptr addrspace(1) %in3, align 1
  %v8 = trunc i8 %v7 to i1
  br i1 %v8, label %b9, label %done21

b9:
  %v10 = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  store i32 1, ptr addrspace(1) %v10, align 4
  ret void

done21:
  %v11 = load i8, ptr addrspace(1) %in2, align 1
  %v12 = trunc i8 %v11 to i1
  br i1 %v12, label %latch20, label %stay26

stay26:
  %v13 = load <3 x i32>, ptr addrspace(1) %in, align 16
  br i1 %v8, label %label42, label %join

stay9:
  br label %loop16

count37:
  br i1 %v8, label %label, label %stay40

join:
  %v14 = extractelement <3 x i32> %v13, i64 2
  %v15 = trunc i32 %v14 to i16
  %v16 = icmp ult i16 %a1, %v15
  br i1 %v16, label %stay40, label %count37

stay40:
  ret void

label42:
  ret void
}

declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #0

attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
