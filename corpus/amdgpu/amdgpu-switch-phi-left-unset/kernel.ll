target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7"
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @fuzz(ptr addrspace(1) %out5, i8 %a1, i16 %a2, i16 %a3, i16 %a5, i8 %a6) {
b2:
  switch i16 %a5, label %case7.i [
    i16 10, label %case.i
    i16 15, label %case6.i
    i16 14, label %case6.i
    i16 9, label %case6.i
  ]

case.i:                                           ; preds = %b2
  br label %case5.i

case5.i:                                          ; preds = %case.i
  br label %join.i

join.i:                                           ; preds = %case5.i
  %v6.i = add i16 %a5, %a3
  br label %helper0.exit

case6.i:                                          ; preds = %b2, %b2, %b2
  %v8.i = add i16 %a5, %a2
  br label %helper0.exit

case7.i:                                          ; preds = %b2
  %v11.i = xor i8 %a6, %a1
  br label %helper0.exit

helper0.exit:                                     ; preds = %case7.i, %case6.i, %join.i
  %v1.0.i = phi i16 [ %v6.i, %join.i ], [ %a5, %case7.i ], [ %v8.i, %case6.i ]
  %v.0.i = phi i8 [ %a6, %join.i ], [ %v11.i, %case7.i ], [ %a6, %case6.i ]
  %v17.i = trunc i16 %v1.0.i to i8
  %v18.i = add i8 %v.0.i, %v17.i
  store i8 %v18.i, ptr addrspace(1) %out5, align 1
  ret void
}
