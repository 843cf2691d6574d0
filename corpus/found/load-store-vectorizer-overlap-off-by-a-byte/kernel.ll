target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @fuzz(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %at11 = getelementptr i8, ptr addrspace(1) %in, i64 11
  %at16 = getelementptr i8, ptr addrspace(1) %in, i64 16
  %word = load i32, ptr addrspace(1) %at11, align 1
  %low = load <4 x i32>, ptr addrspace(1) %in, align 16
  %high = load <4 x i32>, ptr addrspace(1) %at16, align 16
  %first = insertelement <4 x i32> %low, i32 %word, i32 0
  %sum = add <4 x i32> %first, %high
  store <4 x i32> %sum, ptr addrspace(1) %out, align 16
  ret void
}
