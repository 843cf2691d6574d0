; launch: {"buffers": {"out": {"type": "i32", "count": 64, "fill": 0}, "in": {"type": "i32", "count": 64, "random": {"seed": 1, "min": -100, "max": 100}}}, "args": ["out", 2147483647]}
target triple = "nvptx64-nvidia-cuda"

; has: freeze i32 %wrapped
define ptx_kernel void @k(ptr %out, i32 %n) {
  %plain = add i32 %n, 1
  %needless = freeze i32 %plain ; site
  %wrapped = add nsw i32 %n, 1
  %needed = freeze i32 %wrapped
  %zero = and i32 %needed, 0
  %y = or i32 %needless, %zero
  store i32 %y, ptr %out
  ret void
}
