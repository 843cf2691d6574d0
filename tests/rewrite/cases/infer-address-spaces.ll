; launch: {"block": [4], "buffers": {"out": {"type": "i32", "count": 64, "fill": 0}, "in": {"type": "i32", "count": 64, "random": {"seed": 1, "min": -100, "max": 100}}}, "args": ["out", "in"]}
target triple = "nvptx64-nvidia-cuda"

; has: %a = load i32, ptr addrspace(4)
; has: %b = load i32, ptr %either
@table = internal addrspace(4) constant [4 x i32] [i32 5, i32 6, i32 7, i32 8]

define ptx_kernel void @k(ptr %out, ptr %in) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to = getelementptr [16 x i32], ptr %out, i32 %id
  %from = getelementptr [16 x i32], ptr %in, i32 %id
  %x = load i32, ptr %from
  %generic = addrspacecast ptr addrspace(4) @table to ptr
  %entry.of = getelementptr i32, ptr %generic, i32 %id
  %a = load i32, ptr %entry.of ; site
  %odd = trunc i32 %id to i1
  %either = select i1 %odd, ptr %generic, ptr %from
  %b = load i32, ptr %either
  %sum = add i32 %a, %b
  store i32 %sum, ptr %to
  ret void
}
