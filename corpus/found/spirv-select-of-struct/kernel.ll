target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @fuzz(ptr addrspace(1) %out, i8 %a1) {
entry:
  %v2 = insertvalue { i10, i8, [1 x i32] } { i10 9, i8 124, [1 x i32] zeroinitializer }, i8 %a1, 1
  %v3 = insertvalue { i10, i8, [1 x i32] } %v2, i10 32, 0
  %v4 = trunc i8 %a1 to i1
  %v5 = select i1 %v4, { i10, i8, [1 x i32] } %v3, { i10, i8, [1 x i32] } %v2
  %v6 = extractvalue { i10, i8, [1 x i32] } %v5, 2
  %v7 = extractvalue [1 x i32] %v6, 0
  store i32 %v7, ptr addrspace(1) %out, align 4
  ret void
}
