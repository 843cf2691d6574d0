target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @fuzz(<2 x i32>* %in, i8* %out) {
entry:
  %v1 = load <2 x i32>, <2 x i32>* %in, align 8
  %v2 = extractelement <2 x i32> %v1, i64 1
  %v3 = trunc i32 %v2 to i2
  %v4 = zext i2 %v3 to i8
  store i8 %v4, i8* %out, align 1
  ret void
}
