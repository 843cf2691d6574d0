; launch: {"block": [4], "buffers": {"out": {"type": "i32", "count": 64, "fill": 0}, "in": {"type": "i32", "count": 64, "random": {"seed": 1, "min": -100, "max": 100}}}, "args": ["out", "in"]}
target triple = "nvptx64-nvidia-cuda"

; has: phi i32 [ %x, %edge ], [ 1, %edge1 ]
define ptx_kernel void @k(ptr %out, ptr %in) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to = getelementptr [16 x i32], ptr %out, i32 %id
  %from = getelementptr [16 x i32], ptr %in, i32 %id
  %x = load i32, ptr %from
  switch i32 %id, label %join [ i32 0, label %join  i32 1, label %one  i32 2, label %one ] ; site
one:
  %odd = trunc i32 %x to i1
  br i1 %odd, label %join, label %join ; site
join:
  %y = phi i32 [ %x, %entry ], [ %x, %entry ], [ 1, %one ], [ 1, %one ]
  store i32 %y, ptr %to
  ret void
}
