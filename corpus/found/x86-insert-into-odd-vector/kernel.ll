target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @fuzz(i32 %a1, <4 x i64>* %out) {
entry:
  %v2 = insertelement <4 x i52> <i52 1484583552590866, i52 1484583552590866, i52 1484583552590866, i52 1484583552590866>, i52 27, i32 %a1
  %v3 = zext <4 x i52> %v2 to <4 x i64>
  store <4 x i64> %v3, <4 x i64>* %out, align 16
  ret void
}
