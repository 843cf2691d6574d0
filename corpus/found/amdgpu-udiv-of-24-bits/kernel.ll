target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @fuzz(i32 %a1, ptr addrspace(1) %out) {
entry:
  %v2 = trunc i32 %a1 to i24
  %v3 = udiv i24 -1672438, %v2
  %v4 = zext i24 %v3 to i32
  store i32 %v4, ptr addrspace(1) %out, align 4
  ret void
}
