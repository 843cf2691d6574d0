target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

; Function Attrs: convergent
define spir_kernel void @fuzz(i32 %n) #0 {
entry:
  call spir_func void @_Z7barrierj(i32 1)
  %v1 = icmp sgt i32 %n, 2
  br i1 %v1, label %label, label %count

label:                                            ; preds = %count, %entry
  %left.0 = phi i32 [ 4, %entry ], [ %v2, %count ]
  br label %count

count:                                            ; preds = %label, %entry
  %left.1 = phi i32 [ %left.0, %label ], [ 4, %entry ]
  %v2 = add i32 %left.1, -1
  %v3 = icmp sgt i32 %v2, 0
  br i1 %v3, label %label, label %stay16

stay16:                                           ; preds = %count
  ret void
}

; Function Attrs: convergent
declare spir_func void @_Z7barrierj(i32) #0

attributes #0 = { convergent }
