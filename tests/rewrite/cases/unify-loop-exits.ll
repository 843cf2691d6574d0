; launch: {"block": [4], "buffers": {"out": {"type": "i32", "count": 64, "fill": 0}, "in": {"type": "i32", "count": 64, "random": {"seed": 1, "min": -100, "max": 100}}}, "args": ["out", "in"]}
target triple = "nvptx64-nvidia-cuda"

; has: loop.exit.guard
; has: irr.guard
define ptx_kernel void @k(ptr %out, ptr %in) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to = getelementptr [16 x i32], ptr %out, i32 %id
  %from = getelementptr [16 x i32], ptr %in, i32 %id
  %x = load i32, ptr %from
  br label %loop
loop: ; site
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %next = add i32 %i, %id
  switch i32 %next, label %latch [ i32 0, label %left  i32 4, label %right  i32 6, label %simple ]
latch:
  %more = icmp ult i32 %next, 7
  br i1 %more, label %loop, label %left
left:
  %l = phi i32 [ %next, %loop ], [ %i, %latch ], [ %r.next, %right ]
  %l.next = add i32 %l, 3
  %enough = icmp ugt i32 %l.next, 20
  br i1 %enough, label %simple, label %right
right: ; site
  %r = phi i32 [ %next, %loop ], [ %l.next, %left ]
  %r.next = mul i32 %r, 2
  br label %left
simple:
  %s = phi i32 [ %i, %loop ], [ %l.next, %left ], [ %s.next, %simple ]
  %s.next = add i32 %s, 7
  %again = icmp ult i32 %s.next, 50
  br i1 %again, label %simple, label %done
done:
  store i32 %s.next, ptr %to
  ret void
}
