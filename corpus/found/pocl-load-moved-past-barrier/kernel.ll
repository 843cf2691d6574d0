target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

@shared0 = internal addrspace(3) global [16 x i64] undef, align 16

; Function Attrs: convergent
define spir_kernel void @fuzz(ptr addrspace(1) %in3, ptr addrspace(1) %out2) #0 {
b2:
  %tid = call spir_func i64 @_Z12get_local_idj(i32 0)
  %v5 = getelementptr i32, ptr addrspace(1) %in3, i64 %tid
  %v6 = load i32, ptr addrspace(1) %v5, align 4
  %v16 = getelementptr [16 x i64], ptr addrspace(3) @shared0, i32 0, i32 %v6
  store i64 %tid, ptr addrspace(3) %v16, align 8
  call spir_func void @_Z7barrierj(i32 1)
  %v27 = load i64, ptr addrspace(3) %v16, align 8
  call spir_func void @_Z7barrierj(i32 1)
  %own = getelementptr [16 x i64], ptr addrspace(3) @shared0, i32 0, i64 %tid
  store i64 99, ptr addrspace(3) %own, align 8
  call spir_func void @_Z7barrierj(i32 1)
  %v1 = getelementptr i64, ptr addrspace(1) %out2, i64 %tid
  store i64 %v27, ptr addrspace(1) %v1, align 8
  ret void
}

; Function Attrs: convergent
declare spir_func i64 @_Z12get_local_idj(i32) #0

; Function Attrs: convergent
declare spir_func void @_Z7barrierj(i32) #0

attributes #0 = { convergent }
