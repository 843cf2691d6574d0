target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @fuzz(i64 %a1, i8 %a2, ptr %out) {
entry:
  %v3 = trunc i8 %a2 to i1
  br i1 %v3, label %b4, label %b9

b4:                                               ; preds = %entry
  %v5 = insertelement <3 x i64> poison, i64 %a1, i64 0
  %v6 = shufflevector <3 x i64> %v5, <3 x i64> poison, <3 x i32> zeroinitializer
  %v7 = xor <3 x i64> %v6, <i64 -1, i64 -112, i64 -4>
  %v8 = bitcast <3 x i64> %v7 to <4 x i48>
  br label %b9

b9:                                               ; preds = %b4, %entry
  %v10 = phi <4 x i48> [ splat (i48 5308175108), %entry ], [ %v8, %b4 ]
  %v11 = zext <4 x i48> %v10 to <4 x i64>
  store <4 x i64> %v11, ptr %out, align 16
  ret void
}
