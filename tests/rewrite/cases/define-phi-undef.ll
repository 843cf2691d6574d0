; launch: {"block": [4], "buffers": {"out": {"type": "i32", "count": 64, "fill": 0}, "in": {"type": "i32", "count": 64, "random": {"seed": 1, "min": -100, "max": 100}}}, "args": ["out", "in"]}
target triple = "nvptx64-nvidia-cuda"

; gone: [ undef
; gone: i16 poison
define ptx_kernel void @k(ptr %out, ptr %in) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to = getelementptr [16 x i32], ptr %out, i32 %id
  %from = getelementptr [16 x i32], ptr %in, i32 %id
  %x = load i32, ptr %from
  %odd = trunc i32 %id to i1
  br i1 %odd, label %arm, label %join
arm:
  br label %join
join:
  %a = phi i32 [ undef, %entry ], [ %x, %arm ] ; site
  %b = phi { <2 x i16>, i32 } [ { <2 x i16> <i16 1, i16 poison>, i32 2 }, %entry ], [ zeroinitializer, %arm ] ; site
  %c = phi i32 [ 3, %entry ], [ %x, %arm ]
  %two = extractvalue { <2 x i16>, i32 } %b, 1
  %sum = add i32 %two, %c
  %y = select i1 %odd, i32 %a, i32 %sum
  store i32 %y, ptr %to
  ret void
}
