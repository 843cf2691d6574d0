target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

; Function Attrs: convergent
define ptx_kernel void @fuzz(ptr addrspace(1) %in2, ptr %in, ptr addrspace(1) %out) #0 {
entry:
  %v1 = load i64, ptr addrspace(1) %in2, align 8
  br label %done24

done24:                                           ; preds = %done31, %entry
  %fuel14.0 = phi i32 [ 40, %entry ], [ %v11, %done31 ]
  %v1.0 = phi i64 [ %v1, %entry ], [ %v10, %done31 ]
  br label %again29

again29:                                          ; preds = %again29, %done24
  %fuel27.0 = phi i32 [ 40, %done24 ], [ %v6, %again29 ]
  %v2 = load volatile i32, ptr %in, align 4
  %v3 = shl i64 %v1.0, 32
  %v4 = lshr i64 %v3, 32
  %v5 = sub i64 %v1.0, %v4
  %v6 = add i32 %fuel27.0, -1
  %v7 = icmp sgt i32 %v6, 0
  br i1 %v7, label %again29, label %done31

done31:                                           ; preds = %again29
  %v8 = call i1 @llvm.nvvm.vote.uni.sync(i32 -1, i1 true)
  %v9 = zext i1 %v8 to i64
  %v10 = add i64 %v5, %v9
  %v11 = add i32 %fuel14.0, -1
  %v12 = icmp sgt i32 %v11, 0
  br i1 %v12, label %done24, label %b13

b13:                                              ; preds = %done31
  store i64 %v10, ptr addrspace(1) %out, align 8
  ret void
}

; Function Attrs: convergent nocallback nounwind memory(inaccessiblemem: readwrite)
declare i1 @llvm.nvvm.vote.uni.sync(i32, i1) #1

attributes #0 = { convergent }
attributes #1 = { convergent nocallback nounwind memory(inaccessiblemem: readwrite) }
