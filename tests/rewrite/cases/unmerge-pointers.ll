; launch: {"block": [4], "buffers": {"out": {"type": "i32", "count": 64, "fill": 0}, "in": {"type": "i32", "count": 64, "random": {"seed": 1, "min": -100, "max": 100}}}, "args": ["out", "in"]}
target triple = "nvptx64-nvidia-cuda"

; gone: phi ptr
; gone: select i1 %odd, ptr
@table = internal addrspace(1) constant [4 x i32] [i32 5, i32 6, i32 7, i32 8]

define ptx_kernel void @k(ptr %out, ptr %in) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to = getelementptr [16 x i32], ptr %out, i32 %id
  %from = getelementptr [16 x i32], ptr %in, i32 %id
  %x = load i32, ptr %from
  %odd = trunc i32 %id to i1
  %generic = addrspacecast ptr addrspace(1) @table to ptr
  %is.null = icmp eq ptr %generic, null ; site
  %either = select i1 %odd, ptr %generic, ptr %from
  %second = getelementptr i32, ptr %either, i32 1
  %a = load i32, ptr %second ; site
  br label %loop
loop:
  %walk = phi ptr [ %from, %entry ], [ %next, %loop ] ; site
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %next = getelementptr i32, ptr %walk, i32 2
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i, %id
  br i1 %more, label %loop, label %fork
fork:
  %b = load i32, ptr %walk
  br i1 %odd, label %arm, label %join
arm:
  %own = getelementptr i32, ptr %generic, i32 %id
  br label %join
join:
  %late = phi ptr [ %own, %arm ], [ %from, %fork ]
  %early = phi ptr [ %generic, %arm ], [ %from, %fork ]
  %c = load i32, ptr %late ; site
  store i32 %c, ptr %to
  %d = load i32, ptr %early ; site
  %ab = add i32 %a, %b
  %cd = mul i32 %c, %d
  %all = select i1 %is.null, i32 %ab, i32 %cd
  %sum = add i32 %all, %ab
  store i32 %sum, ptr %to
  ret void
}
