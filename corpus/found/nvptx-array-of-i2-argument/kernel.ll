target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @fuzz(ptr addrspace(1) %out, i8 %a1) {
entry:
  %v2 = trunc i8 %a1 to i2
  %v3 = insertvalue [3 x i2] [i2 1, i2 -2, i2 -2], i2 %v2, 1
  %v4 = call <4 x i64> @helper4([3 x i2] %v3)
  store <4 x i64> %v4, ptr addrspace(1) %out, align 16
  ret void
}

; Function Attrs: noinline
define internal <4 x i64> @helper4([3 x i2] %a1) #0 {
entry:
  %v2 = extractvalue [3 x i2] %a1, 1
  %v3 = sext i2 %v2 to i64
  %v4 = insertelement <4 x i64> splat (i64 -5), i64 %v3, i32 3
  ret <4 x i64> %v4
}

attributes #0 = { noinline }
