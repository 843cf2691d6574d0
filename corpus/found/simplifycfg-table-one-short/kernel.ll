target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @fuzz(ptr addrspace(1) %out, i32 %a1, i8 %a2) {
entry:
  %v3 = trunc i32 %a1 to i4
  switch i4 %v3, label %join [
    i4 4, label %case3
    i4 6, label %case3
    i4 0, label %case3
    i4 5, label %case3
  ]

case3:                                            ; preds = %entry, %entry, %entry, %entry
  br label %join

join:                                             ; preds = %case3, %entry
  %case.0 = phi i32 [ 1, %entry ], [ 0, %case3 ]
  %v4 = trunc i32 %case.0 to i4
  %v5 = trunc i8 %a2 to i4
  %v6 = icmp ne i4 %v5, 0
  %v7 = select i1 %v6, i4 %v5, i4 -7
  %v8 = add i4 %v4, %v7
  %v9 = sext i4 %v8 to i32
  %v10 = getelementptr i32, ptr addrspace(1) %out, i32 %v9
  store i32 -16, ptr addrspace(1) %v10, align 4
  ret void
}
