; launch: {"block": [4], "buffers": {"out": {"type": "i32", "count": 64, "fill": 0}, "in": {"type": "i32", "count": 64, "random": {"seed": 1, "min": -100, "max": 100}}}, "args": ["out", "in"]}
target triple = "nvptx64-nvidia-cuda"

; gone: call i32 @llvm.smin
; has: freeze i32 %x
; has: call float @llvm.fabs
define ptx_kernel void @k(ptr %out, ptr %in) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to = getelementptr [16 x i32], ptr %out, i32 %id
  %from = getelementptr [16 x i32], ptr %in, i32 %id
  %x = load i32, ptr %from
  %least = call i32 @llvm.smin.i32(i32 %x, i32 %id) ; site
  %checked = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %least, i32 50000000) ; site
  %unused = call { i32, i1 } @llvm.umul.with.overflow.i32(i32 poison, i32 %x) ; site
  %v = load <2 x i32>, ptr %from
  %turned = call <2 x i32> @llvm.fshl.v2i32(<2 x i32> %v, <2 x i32> %v, <2 x i32> <i32 0, i32 37>) ; site
  %size = call float @llvm.fabs.f32(float 1.0)
  %pair = insertvalue { { i32, i1 }, <2 x i32> } poison, { i32, i1 } %checked, 0
  %both = insertvalue { { i32, i1 }, <2 x i32> } %pair, <2 x i32> %turned, 1
  store { { i32, i1 }, <2 x i32> } %both, ptr %to
  ret void
}
