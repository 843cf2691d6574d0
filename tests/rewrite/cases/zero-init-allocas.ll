; launch: {"block": [4], "buffers": {"out": {"type": "i32", "count": 64, "fill": 0}, "in": {"type": "i32", "count": 64, "random": {"seed": 1, "min": -100, "max": 100}}}, "args": ["out", "in"]}
target triple = "nvptx64-nvidia-cuda"

; has: call void @llvm.lifetime.start.p0(ptr %late)\n  store i32 0, ptr %late
; has: @llvm.memset.p0.i64(ptr align 4 %array, i8 0, i64 16,
define ptx_kernel void @k(ptr %out, ptr %in) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to = getelementptr [16 x i32], ptr %out, i32 %id
  %from = getelementptr [16 x i32], ptr %in, i32 %id
  %x = load i32, ptr %from
  %array = alloca [4 x i32] ; site
  %late = alloca i32 ; site
  %filled = alloca i32
  %n = add i32 %id, 1
  %many = alloca i16, i32 %n ; site
  store i32 %x, ptr %filled
  call void @llvm.lifetime.start.p0(ptr %late)
  %unset = load i32, ptr %late
  store i32 %x, ptr %array
  %a = load i32, ptr %array
  %m = load i16, ptr %many
  store i32 %a, ptr %to
  ret void
}
