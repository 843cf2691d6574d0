target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare <2 x i16> @llvm.ctlz.v2i16(<2 x i16>, i1 immarg) #0

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.vector.reduce.umin.v2i32(<2 x i32>) #0

define void @fuzz(ptr %out, ptr %in) {
entry:
  %v1 = load <2 x i16>, ptr %in, align 4
  %v2 = call <2 x i16> @llvm.ctlz.v2i16(<2 x i16> %v1, i1 false)
  %v3 = sub <2 x i16> <i16 202, i16 1023>, %v2
  %v4 = sext <2 x i16> %v3 to <2 x i32>
  %v5 = call i32 @llvm.vector.reduce.umin.v2i32(<2 x i32> %v4)
  store i32 %v5, ptr %out, align 4
  ret void
}

attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
