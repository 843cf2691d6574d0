; launch: {"block": [4], "buffers": {"out": {"type": "i32", "count": 64, "fill": 0}, "in": {"type": "i32", "count": 64, "random": {"seed": 1, "min": -100, "max": 100}}}, "args": ["out", "in"]}
target triple = "nvptx64-nvidia-cuda"

; gone: i24
; gone: i33
; gone: i65
; gone: i4\x20
define ptx_kernel void @k(ptr %out, ptr %in) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to = getelementptr [16 x i32], ptr %out, i32 %id
  %from = getelementptr [16 x i32], ptr %in, i32 %id
  %x = load i32, ptr %from
  %a = load i24, ptr %from ; site
  %wide = sext i24 %a to i33 ; site
  %two = trunc i32 %id to i2
  br label %loop
loop:
  %sum = phi i33 [ -5, %entry ], [ %next, %loop ] ; site
  %i = phi i2 [ 0, %entry ], [ %i.next, %loop ] ; site
  %next = add i33 %sum, %wide ; site
  %i.next = add i2 %i, 1 ; site
  %more = icmp ult i2 %i, %two ; site
  br i1 %more, label %loop, label %fork
fork:
  %big = zext i33 %next to i65 ; site
  %square = mul i65 %big, %big ; site
  %half = lshr i65 %square, 41 ; site
  %low = trunc i65 %half to i24 ; site
  switch i2 %i.next, label %done [ i2 -1, label %three ] ; site
three:
  %lanes = load <4 x i8>, ptr %from
  %signs = icmp slt <4 x i8> %lanes, zeroinitializer
  %mask = bitcast <4 x i1> %signs to i4 ; site
  %place = getelementptr i8, ptr %to, i32 32
  %back = getelementptr i8, ptr %place, i4 %mask ; site
  store i8 1, ptr %back
  br label %done
done:
  store i24 %low, ptr %to ; site
  ret void
}
