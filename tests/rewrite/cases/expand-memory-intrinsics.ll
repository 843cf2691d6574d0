; launch: {"block": [4], "buffers": {"out": {"type": "i32", "count": 64, "fill": 0}, "in": {"type": "i32", "count": 64, "random": {"seed": 1, "min": -100, "max": 100}}}, "args": ["out", "in"]}
target triple = "nvptx64-nvidia-cuda"

; gone: call void @llvm.memcpy
; gone: call void @llvm.memmove
define ptx_kernel void @k(ptr %out, ptr %in) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to = getelementptr [16 x i32], ptr %out, i32 %id
  %from = getelementptr [16 x i32], ptr %in, i32 %id
  %x = load i32, ptr %from
  %n = mul i32 %id, 5
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 64, i1 false) ; site
  %up = getelementptr i8, ptr %to, i32 3
  call void @llvm.memmove.p0.p0.i32(ptr %up, ptr %to, i32 %n, i1 false) ; site
  %half = getelementptr i8, ptr %to, i32 32
  %above = getelementptr i8, ptr %to, i32 34
  %global = addrspacecast ptr %half to ptr addrspace(1)
  call void @llvm.memmove.p1.p0.i32(ptr addrspace(1) %global, ptr %above, i32 9, i1 false) ; site
  %end = getelementptr i8, ptr %to, i32 48
  call void @llvm.memset.p0.i32(ptr %end, i8 7, i32 %n, i1 false) ; site
  call void @llvm.memset.p0.i32(ptr %end, i8 8, i32 0, i1 false) ; site
  call void @llvm.memset.p0.i32(ptr %end, i8 9, i32 1, i1 true)
  ret void
}
