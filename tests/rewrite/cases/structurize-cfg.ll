; launch: {"block": [4], "buffers": {"out": {"type": "i32", "count": 64, "fill": 0}, "in": {"type": "i32", "count": 64, "random": {"seed": 1, "min": -100, "max": 100}}}, "args": ["out", "in"]}
target triple = "nvptx64-nvidia-cuda"

; has: Flow
define i32 @structured(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %end
body:
  %odd = trunc i32 %i to i1
  br i1 %odd, label %then, label %latch
then:
  br label %latch
latch:
  %step = phi i32 [ 1, %body ], [ 2, %then ]
  %next = add i32 %i, %step
  br label %head
end:
  ret i32 %i
}

define i32 @short_circuit(i32 %a, i32 %b) { ; site
entry:
  %first = icmp sgt i32 %a, 0
  br i1 %first, label %second, label %no
second:
  switch i32 %b, label %yes [ i32 1, label %no  i32 77, label %never ]
yes:
  ret i32 %a
no:
  %why = phi i32 [ 1, %entry ], [ 2, %second ]
  ret i32 %why
never:
  unreachable
}

define ptx_kernel void @k(ptr %out, ptr %in) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to = getelementptr [16 x i32], ptr %out, i32 %id
  %from = getelementptr [16 x i32], ptr %in, i32 %id
  %x = load i32, ptr %from
  %y = call i32 @structured(i32 %id)
  %z = call i32 @short_circuit(i32 %x, i32 %y)
  store i32 %z, ptr %to
  ret void
}
