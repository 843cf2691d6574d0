; SPIR-V's spellings of the built-ins.
target triple = "spir64-unknown-unknown"

@__spirv_BuiltInLocalInvocationId = external addrspace(1) constant <3 x i64>

declare i32 @_Z17__spirv_GroupIAddiii(i32, i32, i32)
declare i32 @_Z27__spirv_GroupNonUniformUMaxiijj(i32, i32, i32, i32)
declare i32 @_Z33__spirv_GroupNonUniformShuffleXoriij(i32, i32, i32)
declare i32 @_Z18__spirv_AtomicIAddPU3AS1iiii(ptr addrspace(1), i32, i32, i32)
declare void @_Z22__spirv_ControlBarrieriii(i32, i32, i32)
declare i32 @_Z17__spirv_ocl_u_minjj(i32, i32)
declare i32 @_Z32__spirv_ConvertFToS_Rint_sat_rtpf(float)
declare i32 @_Z16get_sub_group_idv()

; block: 8
; out: 0 1 3 6 10 15 21 28
define spir_kernel void @scan_of_a_group(ptr addrspace(1) %out) !intel_reqd_sub_group_size !0 {
  %ids = load <3 x i64>, ptr addrspace(1) @__spirv_BuiltInLocalInvocationId
  %id = extractelement <3 x i64> %ids, i32 0
  %t = trunc i64 %id to i32
  %a = call i32 @_Z17__spirv_GroupIAddiii(i32 2, i32 1, i32 %t)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %a, ptr addrspace(1) %at
  ret void
}

; block: 8
; out: 1 1 3 3 5 5 7 7
define spir_kernel void @clusters(ptr addrspace(1) %out) !intel_reqd_sub_group_size !0 {
  %ids = load <3 x i64>, ptr addrspace(1) @__spirv_BuiltInLocalInvocationId
  %id = extractelement <3 x i64> %ids, i32 0
  %t = trunc i64 %id to i32
  %a = call i32 @_Z27__spirv_GroupNonUniformUMaxiijj(i32 3, i32 3, i32 %t, i32 2)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %a, ptr addrspace(1) %at
  ret void
}

; block: 8
; out: 2 3 0 1 6 7 4 5
define spir_kernel void @shuffle(ptr addrspace(1) %out) !intel_reqd_sub_group_size !0 {
  %ids = load <3 x i64>, ptr addrspace(1) @__spirv_BuiltInLocalInvocationId
  %id = extractelement <3 x i64> %ids, i32 0
  %t = trunc i64 %id to i32
  %a = call i32 @_Z33__spirv_GroupNonUniformShuffleXoriij(i32 3, i32 %t, i32 2)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %a, ptr addrspace(1) %at
  ret void
}

; block: 2
; out: 0 1
define spir_kernel void @unsigned_by_name(ptr addrspace(1) %out) !intel_reqd_sub_group_size !0 {
  %ids = load <3 x i64>, ptr addrspace(1) @__spirv_BuiltInLocalInvocationId
  %id = extractelement <3 x i64> %ids, i32 0
  %t = trunc i64 %id to i32
  %a = call i32 @_Z17__spirv_ocl_u_minjj(i32 %t, i32 -1)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %a, ptr addrspace(1) %at
  ret void
}

; block: 1
; out: 2
define spir_kernel void @rounding_by_name(ptr addrspace(1) %out) !intel_reqd_sub_group_size !0 {
  %ids = load <3 x i64>, ptr addrspace(1) @__spirv_BuiltInLocalInvocationId
  %id = extractelement <3 x i64> %ids, i32 0
  %t = trunc i64 %id to i32
  %a = call i32 @_Z32__spirv_ConvertFToS_Rint_sat_rtpf(float 1.25)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %a, ptr addrspace(1) %at
  ret void
}

; block: 3
; out: 3 3 3 - - - - 3
define spir_kernel void @a_barrier_after_atomics(ptr addrspace(1) %out) !intel_reqd_sub_group_size !0 {
  %ids = load <3 x i64>, ptr addrspace(1) @__spirv_BuiltInLocalInvocationId
  %id = extractelement <3 x i64> %ids, i32 0
  %t = trunc i64 %id to i32
  %sum = getelementptr i32, ptr addrspace(1) %out, i32 7
  call i32 @_Z18__spirv_AtomicIAddPU3AS1iiii(ptr addrspace(1) %sum, i32 1, i32 0, i32 %t)
  call void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 528)
  %a = load i32, ptr addrspace(1) %sum
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %a, ptr addrspace(1) %at
  ret void
}

define spir_kernel void @the_size_of_sub_groups_is_not_guessed(ptr addrspace(1) %out) {
  %a = call i32 @_Z16get_sub_group_idv() ; expect: subgroup-size
  ret void
}

!0 = !{i32 8}
