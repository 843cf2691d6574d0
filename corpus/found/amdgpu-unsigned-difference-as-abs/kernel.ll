target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @fuzz(ptr addrspace(1) %out, i32 %a1) {
entry:
  %v2 = zext i32 %a1 to i64
  %v3 = insertelement <4 x i64> poison, i64 %v2, i64 0
  %v4 = shufflevector <4 x i64> %v3, <4 x i64> poison, <4 x i32> zeroinitializer
  %v5 = icmp ult <4 x i64> %v4, <i64 35184372088835, i64 -8026360890277861215, i64 2, i64 -2013790801945647888>
  %v6 = sub <4 x i64> <i64 35184372088835, i64 -8026360890277861215, i64 2, i64 -2013790801945647888>, %v4
  %v7 = sub <4 x i64> %v4, <i64 35184372088835, i64 -8026360890277861215, i64 2, i64 -2013790801945647888>
  %v8 = select <4 x i1> %v5, <4 x i64> %v6, <4 x i64> %v7
  store <4 x i64> %v8, ptr addrspace(1) %out, align 16
  ret void
}
