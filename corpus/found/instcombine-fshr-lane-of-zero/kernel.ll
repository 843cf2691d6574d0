target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare <3 x i8> @llvm.fshr.v3i8(<3 x i8>, <3 x i8>, <3 x i8>)

define void @fuzz(<3 x i8>* %out, <3 x i8>* %in) {
entry:
  %v1 = load <3 x i8>, <3 x i8>* %in, align 4
  %v2 = call <3 x i8> @llvm.fshr.v3i8(<3 x i8> %v1, <3 x i8> <i8 -128, i8 -128, i8 -128>, <3 x i8> <i8 -128, i8 7, i8 7>)
  store <3 x i8> %v2, <3 x i8>* %out, align 4
  ret void
}
