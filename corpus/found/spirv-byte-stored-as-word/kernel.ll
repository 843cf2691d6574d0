target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @fuzz(ptr addrspace(1) %out) {
entry:
  %v1 = trunc i32 0 to i4
  %v2 = zext i4 %v1 to i8
  store i8 %v2, ptr addrspace(1) %out, align 1
  ret void
}
