target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @fuzz(ptr addrspace(1) %out, i32 %a1) {
entry:
  %v2 = insertvalue <{ i7, i32 }> <{ i7 2, i32 1 }>, i32 %a1, 1
  %v3 = call i32 @helper0(<{ i7, i32 }> %v2)
  store i32 %v3, ptr addrspace(1) %out, align 4
  ret void
}

; Function Attrs: noinline
define internal i32 @helper0(<{ i7, i32 }> %a1) #0 {
entry:
  %v2 = extractvalue <{ i7, i32 }> %a1, 1
  ret i32 %v2
}

attributes #0 = { noinline }
