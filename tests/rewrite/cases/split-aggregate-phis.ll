; launch: {"block": [4], "buffers": {"out": {"type": "i32", "count": 64, "fill": 0}, "in": {"type": "i32", "count": 64, "random": {"seed": 1, "min": -100, "max": 100}}}, "args": ["out", "in"]}
target triple = "nvptx64-nvidia-cuda"

; gone: phi {
; gone: phi [
define ptx_kernel void @k(ptr %out, ptr %in) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to = getelementptr [16 x i32], ptr %out, i32 %id
  %from = getelementptr [16 x i32], ptr %in, i32 %id
  %x = load i32, ptr %from
  br label %loop
loop:
  %state = phi { i32, [2 x i32] } [ { i32 0, [2 x i32] [i32 1, i32 2] }, %entry ], [ %next, %loop ] ; site
  %same = phi [1 x i32] [ [i32 9], %entry ], [ %same, %loop ] ; site
  %i = extractvalue { i32, [2 x i32] } %state, 0
  %old = extractvalue { i32, [2 x i32] } %state, 1, 1
  %nine = extractvalue [1 x i32] %same, 0
  %i.next = add i32 %i, 1
  %new = mul i32 %old, %nine
  %counted = insertvalue { i32, [2 x i32] } %state, i32 %i.next, 0
  %next = insertvalue { i32, [2 x i32] } %counted, i32 %new, 1, 1
  %more = icmp ult i32 %i, %id
  br i1 %more, label %loop, label %done
done:
  store { i32, [2 x i32] } %state, ptr %to
  ret void
}
