target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @mix_low_half(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from, align 4
  %low = trunc i32 %x to i16
  %shifted = ashr i16 %low, 8
  %wide = zext i16 %shifted to i32
  %mixed = xor i32 %x, %wide
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %mixed, ptr addrspace(1) %to, align 4
  ret void
}
