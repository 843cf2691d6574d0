target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

; Function Attrs: convergent
define spir_kernel void @fuzz(ptr addrspace(1) %out) #0 {
entry:
  %tid = call spir_func i64 @_Z12get_local_idj(i32 0)
  %v1 = and i64 %tid, 3
  switch i64 %v1, label %join27 [
    i64 2, label %case23
    i64 1, label %case23
    i64 0, label %case24
    i64 3, label %case26
  ]

case23:                                           ; preds = %entry, %entry
  br label %join27

case24:                                           ; preds = %entry
  br label %join27

case26:                                           ; preds = %entry
  br label %join27

join27:                                           ; preds = %case26, %case24, %case23, %entry
  %case21.0 = phi i64 [ 0, %entry ], [ 3, %case23 ], [ 1, %case24 ], [ %tid, %case26 ]
  call spir_func void @_Z7barrierj(i32 1)
  %v2 = getelementptr i64, ptr addrspace(1) %out, i64 %tid
  store i64 %case21.0, ptr addrspace(1) %v2, align 8
  ret void
}

; Function Attrs: convergent
declare spir_func i64 @_Z12get_local_idj(i32) #0

; Function Attrs: convergent
declare spir_func void @_Z7barrierj(i32) #0

attributes #0 = { convergent }
