; Generic operations that AIR lacks, in a kernel with no metadata but the list of its parameters.
target triple = "air64_v27-apple-macosx15.0.0"

@tile = internal addrspace(3) global [4 x i32] undef, align 4

declare void @air.wg.barrier(i32, i32) convergent

define void @k(ptr addrspace(1) %ints, ptr addrspace(1) %floats, ptr addrspace(1) %totals, i32 %id) {
entry:
  %ip = getelementptr <4 x i32>, ptr addrspace(1) %ints, i32 %id
  %fp = getelementptr <2 x float>, ptr addrspace(1) %floats, i32 %id
  %v = load <4 x i32>, ptr addrspace(1) %ip
  %valid = icmp ult i32 %id, 4
  br i1 %valid, label %body, label %fail

fail:
  call void @llvm.trap()
  unreachable

body:
  call void @llvm.assume(i1 %valid)
  %abs = call <4 x i32> @llvm.abs(<4 x i32> %v, i1 false)
  %least = call i32 @llvm.vector.reduce.smin(<4 x i32> %v)
  %sum = call i32 @llvm.vector.reduce.add(<4 x i32> %abs)
  %zeros = call i32 @llvm.ctlz(i32 %sum, i1 false)
  %flipped = call i32 @llvm.bitreverse(i32 %least)
  %most = call i32 @llvm.umax(i32 %least, i32 %sum)
  %r0 = insertelement <4 x i32> %abs, i32 %zeros, i32 0
  %r1 = insertelement <4 x i32> %r0, i32 %flipped, i32 1
  %r2 = insertelement <4 x i32> %r1, i32 %most, i32 2
  store <4 x i32> %r2, ptr addrspace(1) %ip

  %f = load <2 x float>, ptr addrspace(1) %fp
  %x = extractelement <2 x float> %f, i32 0
  %y = extractelement <2 x float> %f, i32 1
  %low = call float @llvm.minimum(float %x, float %y)
  %high = call float @llvm.maximum(float %x, float %y)
  %whole = call float @llvm.floor(float %x)
  %signed = call float @llvm.copysign(float %whole, float %high)
  %g0 = insertelement <2 x float> poison, float %low, i32 0
  %g1 = insertelement <2 x float> %g0, float %signed, i32 1
  store <2 x float> %g1, ptr addrspace(1) %fp

  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  store atomic i32 %sum, ptr addrspace(3) %own monotonic, align 4
  %swap = cmpxchg ptr addrspace(3) %own, i32 10, i32 77 monotonic monotonic
  %swapped = extractvalue { i32, i1 } %swap, 1
  call void @air.wg.barrier(i32 2, i32 1)
  %first = load atomic i32, ptr addrspace(3) @tile monotonic, align 4
  %part = select i1 %swapped, i32 1000, i32 %first
  atomicrmw add ptr addrspace(1) %totals, i32 %part seq_cst
  %second = getelementptr i32, ptr addrspace(1) %totals, i32 1
  atomicrmw umax ptr addrspace(1) %second, i32 %least monotonic
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2, !3, !4}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write"}
!3 = !{i32 2, !"air.buffer", !"air.location_index", i32 2, i32 1, !"air.read_write"}
!4 = !{i32 3, !"air.thread_position_in_threadgroup"}
