target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @fuzz(ptr addrspace(1) %out, ptr addrspace(1) %out2, i8 %a1) {
entry:
  %v2 = trunc i8 %a1 to i4
  switch i4 %v2, label %case9 [
    i4 5, label %join10
    i4 1, label %join10
  ]

case9:                                            ; preds = %entry
  br label %join10

join10:                                           ; preds = %case9, %entry, %entry
  %record.0 = phi [3 x i2] [ [i2 -1, i2 -2, i2 1], %entry ], [ zeroinitializer, %case9 ], [ [i2 -1, i2 -2, i2 1], %entry ]
  %v3 = extractvalue [3 x i2] %record.0, 2
  %v4 = sext i2 %v3 to i32
  %v5 = extractvalue [3 x i2] %record.0, 1
  store i32 %v4, ptr addrspace(1) %out, align 4
  %v6 = zext i2 %v5 to i8
  store i8 %v6, ptr addrspace(1) %out2, align 1
  ret void
}
