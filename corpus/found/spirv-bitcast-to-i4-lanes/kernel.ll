target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @fuzz(ptr addrspace(1) %in) {
entry:
  br label %b1

b1:                                               ; preds = %b1, %entry
  %v2 = load <2 x i32>, ptr addrspace(1) %in, align 8
  %v3 = mul <2 x i32> %v2, %v2
  %v4 = extractelement <2 x i32> %v3, i64 0
  %v5 = trunc i32 %v4 to i4
  switch i4 %v5, label %b1 [
    i4 0, label %b6
  ]

b6:                                               ; preds = %b1
  ret void
}
