target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7"
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @fuzz(i32 %n, i32 %a1, ptr addrspace(1) %out) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %v2 = icmp sgt i32 %n, 1
  br i1 %v2, label %join7, label %loop

loop:                                             ; preds = %count27, %count13, %entry
  %left26.0 = phi i32 [ 1, %count27 ], [ 2, %entry ], [ %left26.1, %count13 ]
  %left12.0 = phi i32 [ 2, %count27 ], [ 2, %entry ], [ 1, %count13 ]
  %v2.0 = phi i32 [ %v2.2, %count27 ], [ 5, %entry ], [ 5, %count13 ]
  %v3 = shl i32 %n, 31
  br label %join7

join7:                                            ; preds = %loop, %entry
  %left26.1 = phi i32 [ %left26.0, %loop ], [ 2, %entry ]
  %left12.1 = phi i32 [ %left12.0, %loop ], [ 2, %entry ]
  %maybe.1 = phi i32 [ %v3, %loop ], [ 0, %entry ]
  %v2.1 = phi i32 [ %v2.0, %loop ], [ 5, %entry ]
  %v4 = and i32 %v2.1, 65536
  %v5 = icmp ne i32 %v4, 0
  br i1 %v5, label %join9, label %then8

then8:                                            ; preds = %join7
  br label %join9

join9:                                            ; preds = %then8, %join7
  %maybe.2 = phi i32 [ %maybe.1, %join7 ], [ %a1, %then8 ]
  %v6 = icmp ne i32 %tid, 3
  br i1 %v6, label %count13, label %then10

then10:                                           ; preds = %join9
  %v7 = add i32 5, %maybe.2
  br label %count27

count13:                                          ; preds = %join9
  %v8 = add i32 %left12.1, -1
  %v9 = icmp sgt i32 %v8, 0
  br i1 %v9, label %loop, label %count27

count27:                                          ; preds = %count13, %then10
  %v2.2 = phi i32 [ %v7, %then10 ], [ 5, %count13 ]
  %v10 = add i32 %left26.1, -1
  %v11 = icmp sgt i32 %v10, 0
  br i1 %v11, label %loop, label %b12

b12:                                              ; preds = %count27
  store i32 %maybe.2, ptr addrspace(1) %out, align 4
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #0

attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
