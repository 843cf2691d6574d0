target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7"
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @fuzz(ptr addrspace(1) %out, i32 %a1) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  br label %b11

label6:                                           ; preds = %b11, %count20
  %fuel22.2 = phi i32 [ %a1, %b11 ], [ %v6, %count20 ]
  %left19.2 = phi i32 [ %v13, %b11 ], [ %v5, %count20 ]
  %left.2 = phi i32 [ %v12, %b11 ], [ %left.3, %count20 ]
  br label %loop12

loop12:                                           ; preds = %stay15, %label6
  %left.3 = phi i32 [ %left.2, %label6 ], [ %left.4, %stay15 ]
  %i9.0 = phi i16 [ 7, %label6 ], [ %v3, %stay15 ]
  %v2 = icmp sge i16 %i9.0, 0
  br i1 %v2, label %again13, label %then18

stay15:                                           ; preds = %count, %again13
  %left.4 = phi i32 [ 3, %again13 ], [ %v9, %count ]
  %v3 = add i16 %i9.0, -1
  br label %loop12

then18:                                           ; preds = %loop12
  %v4 = icmp eq i32 %tid, 3
  br i1 %v4, label %count20, label %again35

count20:                                          ; preds = %then18
  %v5 = add i32 %left19.2, -1
  %v6 = add i32 %fuel22.2, -1
  %v7 = icmp sgt i32 %v6, 0
  br i1 %v7, label %label6, label %again35

again13:                                          ; preds = %loop12
  %v8 = icmp eq i32 %tid, 1
  br i1 %v8, label %stay15, label %count

count:                                            ; preds = %again13
  %v9 = add i32 %left.3, -1
  %v10 = icmp sgt i32 %v9, 0
  br i1 %v10, label %b11, label %stay15

b11:                                              ; preds = %count, %entry
  %v12 = phi i32 [ 3, %entry ], [ %v9, %count ]
  %v13 = phi i32 [ 4, %entry ], [ %left19.2, %count ]
  br label %label6

again35:                                          ; preds = %count20, %then18
  %left19.6 = phi i32 [ %left19.2, %then18 ], [ %v5, %count20 ]
  %v14 = getelementptr i32, ptr addrspace(1) %out, i32 %left19.6
  store i32 0, ptr addrspace(1) %v14, align 4
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #0

attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
