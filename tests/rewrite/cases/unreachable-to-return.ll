; launch: {"block": [4], "buffers": {"out": {"type": "i32", "count": 64, "fill": 0}, "in": {"type": "i32", "count": 64, "random": {"seed": 1, "min": -100, "max": 100}}}, "args": ["out", "in"]}
target triple = "nvptx64-nvidia-cuda"

; gone: noreturn {
; has: call void @llvm.trap()\n  ret void
define void @throw() noreturn {
  unreachable
}

define ptx_kernel void @k(ptr %out, ptr %in) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to = getelementptr [16 x i32], ptr %out, i32 %id
  %from = getelementptr [16 x i32], ptr %in, i32 %id
  %x = load i32, ptr %from
  switch i32 %id, label %fine [ i32 100, label %throws  i32 101, label %traps ]
throws:
  call void @throw()
  unreachable ; site
traps:
  call void @llvm.trap()
  unreachable ; site
fine:
  store i32 %x, ptr %to
  ret void
}
