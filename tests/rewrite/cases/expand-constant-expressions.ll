; launch: {"block": [4], "buffers": {"out": {"type": "i32", "count": 64, "fill": 0}, "in": {"type": "i32", "count": 64, "random": {"seed": 1, "min": -100, "max": 100}}}, "args": ["out", "in"]}
target triple = "nvptx64-nvidia-cuda"

; gone: addrspacecast (
; gone: getelementptr (
@table = internal addrspace(1) constant [3 x i32] [i32 5, i32 6, i32 7]

define ptx_kernel void @k(ptr %out, ptr %in) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to = getelementptr [16 x i32], ptr %out, i32 %id
  %from = getelementptr [16 x i32], ptr %in, i32 %id
  %x = load i32, ptr %from
  %a = load i32, ptr getelementptr (i32, ptr addrspacecast (ptr addrspace(1) @table to ptr), i32 1) ; site
  %nested = extractvalue { i32, [1 x ptr] } { i32 1, [1 x ptr] [ptr addrspacecast (ptr addrspace(1) @table to ptr)] }, 1, 0 ; site
  %b = load i32, ptr addrspace(1) @table
  switch i32 %id, label %other [ i32 0, label %join  i32 1, label %join ]
other:
  br label %join
join:
  %p = phi ptr [ addrspacecast (ptr addrspace(1) @table to ptr), %entry ], [ addrspacecast (ptr addrspace(1) @table to ptr), %entry ], [ %from, %other ] ; site
  %c = load i32, ptr %p
  %d = load i32, ptr %nested
  %ab = add i32 %a, %b
  %cd = mul i32 %c, %d
  %all = add i32 %ab, %cd
  store i32 %all, ptr %to
  ret void
}
