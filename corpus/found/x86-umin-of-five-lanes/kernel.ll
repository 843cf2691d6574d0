target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.vector.reduce.umin.v5i32(<5 x i32>) #0

define void @fuzz(ptr %in, ptr %out) {
entry:
  %v1 = load <5 x i32>, ptr %in, align 16
  %v2 = extractelement <5 x i32> %v1, i64 4
  %v3 = icmp ne i32 %v2, 1
  br i1 %v3, label %b4, label %b7

b4:                                               ; preds = %entry
  %v5 = or <5 x i32> %v1, splat (i32 15)
  %v6 = call i32 @llvm.vector.reduce.umin.v5i32(<5 x i32> %v5)
  store i32 %v6, ptr %out, align 4
  ret void

b7:                                               ; preds = %entry
  ret void
}

attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
