target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

; Function Attrs: convergent
define ptx_kernel void @fuzz(ptr addrspace(1) %out, i8 %a1) #0 {
entry:
  %v2 = call i64 @helper1(i8 signext %a1)
  store i64 %v2, ptr addrspace(1) %out, align 8
  ret void
}

; Function Attrs: noinline
define internal i64 @helper1(i8 signext %a1) #1 {
entry:
  %v2 = zext i8 %a1 to i64
  %v3 = icmp sle i64 %v2, 227
  br i1 %v3, label %then, label %join

then:                                             ; preds = %entry
  ret i64 0

join:                                             ; preds = %entry
  ret i64 7
}

attributes #0 = { convergent }
attributes #1 = { noinline }
