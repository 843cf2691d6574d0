target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <5 x i32> @llvm.fshr.v5i32(<5 x i32>, <5 x i32>, <5 x i32>) #0

define void @fuzz(ptr %out, ptr %in) {
entry:
  %v1 = load <5 x i32>, ptr %in, align 16
  %v2 = call <5 x i32> @llvm.fshr.v5i32(<5 x i32> splat (i32 2147483647), <5 x i32> %v1, <5 x i32> <i32 536868864, i32 -536870912, i32 2097152, i32 -7, i32 -2147483648>)
  store <5 x i32> %v2, ptr %out, align 16
  ret void
}

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
