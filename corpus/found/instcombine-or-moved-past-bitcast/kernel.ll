target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @fuzz(ptr %out, i32 %a1) {
entry:
  %v2 = trunc i32 %a1 to i24
  %v3 = insertelement <4 x i24> splat (i24 -8388608), i24 %v2, i32 2
  %v4 = or <4 x i24> %v3, splat (i24 9)
  %v5 = bitcast <4 x i24> %v4 to <3 x i32>
  store <3 x i32> %v5, ptr %out, align 16
  ret void
}
