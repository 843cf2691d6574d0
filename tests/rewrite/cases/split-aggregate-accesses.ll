; launch: {"block": [4], "buffers": {"out": {"type": "i32", "count": 64, "fill": 0}, "in": {"type": "i32", "count": 64, "random": {"seed": 1, "min": -100, "max": 100}}}, "args": ["out", "in"]}
target triple = "nvptx64-nvidia-cuda"

; gone: load <{
; gone: store <{
; has: load i16, ptr %1, align 1
define ptx_kernel void @k(ptr %out, ptr %in) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to = getelementptr [16 x i32], ptr %out, i32 %id
  %from = getelementptr [16 x i32], ptr %in, i32 %id
  %x = load i32, ptr %from
  %packed = load <{ i8, [2 x i16], { i8, i32 } }>, ptr %from, align 4 ; site
  store i8 1, ptr %from
  %changed = insertvalue <{ i8, [2 x i16], { i8, i32 } }> %packed, i32 %x, 2, 1
  store <{ i8, [2 x i16], { i8, i32 } }> %changed, ptr %to, align 4 ; site
  %whole = load volatile [2 x i32], ptr %from
  ret void
}
