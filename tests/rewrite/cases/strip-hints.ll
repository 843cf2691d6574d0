; launch: {"block": [4], "buffers": {"out": {"type": "i32", "count": 64, "fill": 0}, "in": {"type": "i32", "count": 64, "random": {"seed": 1, "min": -100, "max": 100}}}, "args": ["out", "in"]}
target triple = "nvptx64-nvidia-cuda"

; gone: nsw
; gone: !range
; gone: !invariant.load
; gone: fast
; gone: noalias
; gone: call void @llvm.assume
; has: store atomic i32 %w, ptr %out monotonic, align 4
define ptx_kernel void @k(ptr noalias %out, ptr %in) { ; site
  %x = load i8, ptr %in, !range !0 ; site
  %y = load i8, ptr %in, !invariant.load !1 ; site
  %sum = add nsw i8 %x, 1 ; site
  %plain = xor i8 %sum, %y
  %f = sitofp i8 %plain to float
  %g = fmul fast float %f, 2.0 ; site
  call void @llvm.assume(i1 true) ; site
  %w = zext i8 %plain to i32
  store i32 %w, ptr %out, align 4 ; site
  store atomic i32 %w, ptr %out monotonic, align 4
  ret void
}

!0 = !{i8 -128, i8 127}
!1 = !{}
