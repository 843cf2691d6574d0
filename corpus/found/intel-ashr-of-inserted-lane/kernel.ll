target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @fuzz(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %tid = call spir_func i64 @_Z12get_local_idj(i32 0)
  %v1 = getelementptr i32, ptr addrspace(1) %in, i64 %tid
  %v2 = load i32, ptr addrspace(1) %v1, align 4
  %v3 = insertelement <2 x i32> splat (i32 17), i32 -522609604, i32 %v2
  %v4 = ashr <2 x i32> %v3, splat (i32 31)
  %v5 = getelementptr <2 x i32>, ptr addrspace(1) %out, i64 %tid
  store <2 x i32> %v4, ptr addrspace(1) %v5, align 8
  ret void
}

; Function Attrs: convergent
declare spir_func i64 @_Z12get_local_idj(i32) #0

attributes #0 = { convergent }

!opencl.ocl.version = !{!0}

!0 = !{i32 2, i32 0}
