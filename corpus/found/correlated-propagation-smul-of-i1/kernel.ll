target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare { i1, i1 } @llvm.smul.with.overflow.i1(i1, i1)

define void @fuzz(i8 %a1, i8* %out) {
entry:
  %v2 = trunc i8 %a1 to i1
  %v3 = call { i1, i1 } @llvm.smul.with.overflow.i1(i1 %v2, i1 %v2)
  %v4 = extractvalue { i1, i1 } %v3, 1
  %v5 = zext i1 %v4 to i8
  store i8 %v5, i8* %out, align 1
  ret void
}
