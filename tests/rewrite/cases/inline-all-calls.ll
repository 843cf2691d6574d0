; launch: {"block": [4], "buffers": {"out": {"type": "i32", "count": 64, "fill": 0}, "in": {"type": "i32", "count": 64, "random": {"seed": 1, "min": -100, "max": 100}}}, "args": ["out", "in"]}
target triple = "nvptx64-nvidia-cuda"

; gone: @inner
; gone: @outer
; has: @countdown
define internal i32 @inner(i32 %a) noinline optnone {
  %b = mul i32 %a, 3
  ret i32 %b
}

define internal i32 @outer(i32 %a) {
  %b = call i32 @inner(i32 %a) ; site
  ret i32 %b
}

define internal i32 @countdown(i32 %a) {
  %done = icmp eq i32 %a, 0
  br i1 %done, label %end, label %more
more:
  %less = sub i32 %a, 1
  %r = call i32 @countdown(i32 %less)
  ret i32 %r
end:
  ret i32 7
}

define ptx_kernel void @k(ptr %out, ptr %in) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to = getelementptr [16 x i32], ptr %out, i32 %id
  %from = getelementptr [16 x i32], ptr %in, i32 %id
  %x = load i32, ptr %from
  %y = call i32 @outer(i32 %x) ; site
  %z = call i32 @countdown(i32 %id)
  %sum = add i32 %y, %z
  store i32 %sum, ptr %to
  ret void
}
