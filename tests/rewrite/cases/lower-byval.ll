; launch: {"buffers": {"out": {"type": "i32", "count": 64, "fill": 0}, "in": {"type": "i32", "count": 64, "random": {"seed": 1, "min": -100, "max": 100}}}, "args": ["out", [3, 4], [5, 6]]}
target triple = "nvptx64-nvidia-cuda"

; has: @k(ptr %out, { i32, i32 } %dense, ptr byval({ i8, i32 }) align 4 %padded)
; has: @bump(ptr %pair)
define internal i32 @bump(ptr byval({ i32, i32 }) %pair) { ; site
  %old = load i32, ptr %pair
  store i32 99, ptr %pair
  ret i32 %old
}

define ptx_kernel void @k(ptr %out, ptr byval({ i32, i32 }) align 4 %dense, ptr byval({ i8, i32 }) align 4 %padded) { ; site
  %a = call i32 @bump(ptr byval({ i32, i32 }) %dense)
  %b = load i32, ptr %dense
  %field = getelementptr i8, ptr %padded, i32 4
  %c = load i32, ptr %field
  %ab = mul i32 %a, %b
  %abc = add i32 %ab, %c
  store i32 %abc, ptr %out
  ret void
}
