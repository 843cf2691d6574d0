; launch: {"buffers": {"out": {"type": "i32", "count": 64, "fill": 0}, "in": {"type": "i32", "count": 64, "random": {"seed": 1, "min": -100, "max": 100}}}, "args": ["out", 3]}
target triple = "nvptx64-nvidia-cuda"

; has: store i32 %y.hidden, ptr %next
define ptx_kernel void @k(ptr %out, i32 %n) { ; site
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %y, %loop ] ; site
  %y = add i32 %i, 1 ; site
  %unused = add i32 %i, 2
  %packed = insertelement <2 x i4> poison, i4 1, i32 0
  %lane = extractelement <2 x i4> %packed, i32 0
  %next = getelementptr i32, ptr %out, i32 %i
  store i32 %y, ptr %next
  %more = icmp ult i32 %i, %n ; site
  br i1 %more, label %loop, label %done
done:
  ret void
}
