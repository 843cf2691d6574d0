target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7"
target triple = "amdgcn-amd-amdhsa"

@shared1 = internal addrspace(3) global [64 x i16] undef, align 16

; Function Attrs: convergent
define amdgpu_kernel void @fuzz(i32 %fuel, ptr addrspace(1) %out) #0 {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop

loop:                                             ; preds = %loop, %entry
  %fuel3.0 = phi i32 [ %fuel, %entry ], [ %v3, %loop ]
  %v1 = getelementptr [64 x i16], ptr addrspace(3) @shared1, i32 0, i32 %tid
  store i16 1, ptr addrspace(3) %v1, align 2
  %v2 = load i16, ptr addrspace(3) @shared1, align 2
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %v3 = add i32 %fuel3.0, -1
  %v4 = icmp sgt i32 %v3, 0
  br i1 %v4, label %loop, label %done

done:                                             ; preds = %loop
  store i16 0, ptr addrspace(3) %v1, align 2
  store i16 %v2, ptr addrspace(1) %out, align 2
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: convergent nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #2

attributes #0 = { convergent }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { convergent nocallback nofree nounwind willreturn }
