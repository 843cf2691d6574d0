target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

; Function Attrs: convergent
define spir_kernel void @fuzz(i16 %a1, i16 %a2, i32 %a3, ptr addrspace(1) %in, ptr addrspace(1) %out, ptr addrspace(1) %out2) #0 {
entry:
  %tid = call spir_func i64 @_Z12get_local_idj(i32 0)
  br label %b4

b4:                                               ; preds = %then, %entry
  %v5 = getelementptr i8, ptr addrspace(1) %in, i64 %tid
  %v6 = load i8, ptr addrspace(1) %v5, align 1
  %v7 = trunc i8 %v6 to i1
  br i1 %v7, label %then, label %then6

then:                                             ; preds = %b4
  %v8 = icmp ne i32 4, %a3
  br i1 %v8, label %b4, label %then6

then6:                                            ; preds = %then, %b4
  %i.1 = phi i32 [ 4, %then ], [ 3, %b4 ]
  br i1 %v7, label %join8, label %then7

then7:                                            ; preds = %then6
  %v9 = trunc i16 %a2 to i8
  %v10 = sub i8 %v9, 65
  %v11 = zext i8 %v10 to i32
  %v12 = trunc i32 %v11 to i16
  %v13 = xor i16 1, %v12
  %v14 = xor i16 %v13, %a1
  br label %join8

join8:                                            ; preds = %then7, %then6
  %v1.0 = phi i16 [ 1, %then6 ], [ %v14, %then7 ]
  call spir_func void @_Z7barrierj(i32 1)
  %v15 = getelementptr i32, ptr addrspace(1) %out2, i64 %tid
  store i32 %i.1, ptr addrspace(1) %v15, align 4
  %v16 = getelementptr i16, ptr addrspace(1) %out, i64 %tid
  store i16 %v1.0, ptr addrspace(1) %v16, align 2
  ret void
}

; Function Attrs: convergent
declare spir_func i64 @_Z12get_local_idj(i32) #0

; Function Attrs: convergent
declare spir_func void @_Z7barrierj(i32) #0

attributes #0 = { convergent }
