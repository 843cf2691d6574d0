target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @fuzz(i8 %a1, i8 %a2, ptr addrspace(1) %out, ptr addrspace(1) %out2) #0 {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %v3 = trunc i8 %a2 to i1
  br i1 %v3, label %b8, label %loop

loop:
  %i.0 = phi i32 [ -1, %loop ], [ %tid, %entry ]
  %v6.0 = phi i32 [ -11, %loop ], [ 11, %entry ]
  %v4.0 = phi i32 [ %v6, %loop ], [ 0, %entry ]
  %v4 = trunc i8 %a1 to i1
  %v5 = select i1 %v4, i32 %v6.0, i32 %i.0
  %v6 = add i32 %v4.0, %v5
  %v7 = icmp sle i32 %i.0, 0
  br i1 %v7, label %done, label %loop

done:
  store i32 %v6, ptr addrspace(1) %out, align 4
  br label %b8

b8:
  %v6.1 = phi i32 [ %v6.0, %done ], [ 11, %entry ]
  %v9 = getelementptr i32, ptr addrspace(1) %out2, i32 %tid
  store i32 %v6.1, ptr addrspace(1) %v9, align 4
  ret void
}

declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

attributes #0 = { convergent }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
