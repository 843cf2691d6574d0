target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

; Function Attrs: convergent
define ptx_kernel void @fuzz(i32 %fuel, ptr addrspace(1) %out) #0 {
entry:
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  br label %loop16

loop16:                                           ; preds = %label43, %entry
  %fuel19.0 = phi i32 [ 40, %entry ], [ %fuel19.4, %label43 ]
  %fuel15.0 = phi i32 [ %fuel, %entry ], [ %v7, %label43 ]
  %v3.0 = phi i32 [ 129, %entry ], [ %v2.3, %label43 ]
  %v2.3 = phi i32 [ %tid, %entry ], [ %v3.0, %label43 ]
  %v.2 = phi i32 [ 0, %entry ], [ %v.5, %label43 ]
  %v1 = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  store i32 %v.2, ptr addrspace(1) %v1, align 4
  %v2 = icmp uge i32 6, %v3.0
  br i1 %v2, label %latch38, label %label

label:                                            ; preds = %again39, %loop16
  %i17.1 = phi i32 [ %v3, %again39 ], [ 1, %loop16 ]
  br i1 %v2, label %loop30, label %latch38

loop30:                                           ; preds = %label
  br label %latch38

latch38:                                          ; preds = %loop30, %label, %loop16
  %i17.3 = phi i32 [ %i17.1, %label ], [ %i17.1, %loop30 ], [ 2, %loop16 ]
  %v.5 = phi i32 [ 1, %label ], [ 7, %loop30 ], [ 1, %loop16 ]
  %v3 = add i32 %i17.3, -1
  %v4 = icmp sge i32 %i17.3, 0
  br i1 %v4, label %again39, label %label43

again39:                                          ; preds = %latch38
  %v5 = add i32 %fuel19.0, -1
  %v6 = icmp sgt i32 %v5, 0
  br i1 %v6, label %label, label %label43

label43:                                          ; preds = %again39, %latch38
  %fuel19.4 = phi i32 [ 40, %latch38 ], [ %v5, %again39 ]
  %v7 = add i32 %fuel15.0, -1
  %v8 = icmp sgt i32 %v7, 0
  br i1 %v8, label %loop16, label %done46

done46:                                           ; preds = %label43
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x() #1

attributes #0 = { convergent }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
