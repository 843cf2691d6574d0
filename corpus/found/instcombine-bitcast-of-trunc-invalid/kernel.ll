target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @fuzz(ptr %in, ptr %out) {
entry:
  %v1 = load <3 x i64>, ptr %in, align 16
  %v2 = trunc <3 x i64> %v1 to <3 x i57>
  %v3 = trunc <3 x i57> %v2 to <3 x i32>
  %v4 = bitcast <3 x i32> %v3 to <4 x i24>
  %v5 = and <4 x i24> %v4, splat (i24 15)
  %v6 = zext <4 x i24> %v5 to <4 x i32>
  store <4 x i32> %v6, ptr %out, align 16
  ret void
}
