target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define internal i32 @helper0(i64 %a1, i8 signext %a2) {
entry:
  %v3 = sext i8 %a2 to i64
  %v4 = icmp uge i64 %v3, %a1
  %v5 = select i1 %v4, i64 2147483647, i64 0
  %v6 = add i64 %v5, 1
  %v7 = call i64 @llvm.umin.i64(i64 %v6, i64 %a1)
  %v8 = trunc i64 %v7 to i32
  ret i32 %v8
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.umin.i64(i64, i64) #0

define void @fuzz(ptr %out, i8 %a1, i32 %a2) {
entry:
  %v3 = sext i32 %a2 to i64
  %v4 = call i32 @helper0(i64 %v3, i8 signext -1)
  %v5 = call i32 @helper0(i64 1, i8 signext %a1)
  store i32 %v4, ptr %out, align 4
  ret void
}

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
