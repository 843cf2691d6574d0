; launch: {"block": [4], "buffers": {"out": {"type": "i32", "count": 64, "fill": 0}, "in": {"type": "i32", "count": 64, "random": {"seed": 1, "min": -100, "max": 100}}}, "args": ["out", "in"]}
target triple = "nvptx64-nvidia-cuda"

; has: br label %first\n\nfirst:
define i32 @ordered(i32 %a) {
  br label %next
dead:
  br label %next
next:
  ret i32 %a
}

define i32 @backwards(i32 %a) { ; site
  br label %first
second:
  ret i32 %b
first:
  %b = add i32 %a, 1
  br label %second
}

define ptx_kernel void @k(ptr %out, ptr %in) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to = getelementptr [16 x i32], ptr %out, i32 %id
  %from = getelementptr [16 x i32], ptr %in, i32 %id
  %x = load i32, ptr %from
  %y = call i32 @ordered(i32 %x)
  %z = call i32 @backwards(i32 %y)
  store i32 %z, ptr %to
  ret void
}
