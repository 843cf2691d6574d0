; launch: {"block": [4], "buffers": {"out": {"type": "i32", "count": 64, "fill": 0}, "in": {"type": "i32", "count": 64, "random": {"seed": 1, "min": -100, "max": 100}}}, "args": ["out", "in"]}
target triple = "nvptx64-nvidia-cuda"

; has: select i1 %odd, float -1.000000e+00, float 0.000000e+00
; gone: zext <2 x i1>
define ptx_kernel void @k(ptr %out, ptr %in) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to = getelementptr [16 x i32], ptr %out, i32 %id
  %from = getelementptr [16 x i32], ptr %in, i32 %id
  %x = load i32, ptr %from
  %odd = trunc i32 %x to i1
  %f = sitofp i1 %odd to float ; site
  %v = load <2 x i32>, ptr %from
  %signs = icmp slt <2 x i32> %v, zeroinitializer
  %ones = zext <2 x i1> %signs to <2 x i32> ; site
  %long = sext i32 %x to i64
  store <2 x i32> %ones, ptr %to
  %third = getelementptr i32, ptr %to, i32 2
  store float %f, ptr %third
  ret void
}
