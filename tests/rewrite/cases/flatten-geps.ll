; launch: {"block": [4], "buffers": {"out": {"type": "i32", "count": 64, "fill": 0}, "in": {"type": "i32", "count": 64, "random": {"seed": 1, "min": -100, "max": 100}}}, "args": ["out", "in"]}
target triple = "nvptx64-nvidia-cuda"

; has: %back = getelementptr i8, ptr %in,
; has: %field = getelementptr inbounds i8, ptr %out,
; gone: [4 x i8]
define ptx_kernel void @k(ptr %out, ptr %in) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to = getelementptr [16 x i32], ptr %out, i32 %id
  %from = getelementptr [16 x i32], ptr %in, i32 %id
  %x = load i32, ptr %from
  %ahead = getelementptr inbounds i32, ptr %from, i32 4 ; site
  %minus = sub i32 -1, %id
  %short = trunc i32 %minus to i8
  %back = getelementptr inbounds i32, ptr %ahead, i8 %short ; site
  %y = load i32, ptr %back
  %field = getelementptr inbounds [4 x i8], ptr %out, i32 %id ; site
  store i32 %y, ptr %field
  ret void
}
