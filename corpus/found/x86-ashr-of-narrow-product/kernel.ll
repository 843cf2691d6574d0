target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @fuzz(ptr %out, ptr %in) {
entry:
  %v1 = load <2 x i16>, ptr %in, align 8
  %v2 = sext <2 x i16> %v1 to <2 x i64>
  %v3 = mul <2 x i64> %v2, splat (i64 3)
  %v4 = ashr <2 x i64> %v3, splat (i64 20)
  %v5 = trunc <2 x i64> %v4 to <2 x i16>
  store <2 x i16> %v5, ptr %out, align 8
  ret void
}
