target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @fuzz(ptr %out, ptr %in) {
entry:
  %v1 = load <4 x i32>, ptr %in, align 16
  %v2 = trunc <4 x i32> %v1 to <4 x i24>
  %v3 = bitcast <4 x i24> %v2 to <3 x i32>
  %v4 = ashr <3 x i32> %v3, splat (i32 16)
  %v5 = shl <3 x i32> %v4, splat (i32 16)
  store <3 x i32> %v5, ptr %out, align 16
  ret void
}
