target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7"
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @fuzz(ptr addrspace(1) %out, i8 %a1, i8 %a2, i8 %a3) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  br label %b4

b4:                                               ; preds = %count, %entry
  %v5 = trunc i8 %a1 to i1
  br i1 %v5, label %count, label %count19

count:                                            ; preds = %label10, %b4
  %v2.1 = phi i32 [ %tid, %b4 ], [ 8, %label10 ]
  %v6 = trunc i8 %a3 to i1
  br i1 %v6, label %b4, label %label10

label10:                                          ; preds = %count19, %count
  %v2.2 = phi i32 [ 0, %count19 ], [ %v2.1, %count ]
  %v7 = and i32 %v2.2, 3
  %v8 = icmp eq i32 %v7, 0
  br i1 %v8, label %count19, label %count

count19:                                          ; preds = %label10, %b4
  %v9 = trunc i8 %a2 to i1
  br i1 %v9, label %label10, label %b10

b10:                                              ; preds = %count19
  store i32 1, ptr addrspace(1) %out, align 4
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #0

attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
