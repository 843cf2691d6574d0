; launch: {"block": [4], "buffers": {"out": {"type": "i32", "count": 64, "fill": 0}, "in": {"type": "i32", "count": 64, "random": {"seed": 1, "min": -100, "max": 100}}}, "args": ["out", "in"]}
target triple = "nvptx64-nvidia-cuda"

; has: Function Attrs: convergent
define void @wait() { ; site
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}

define void @uncalled() {
  call void asm sideeffect "bar.sync 0;", ""() ; site
  call void asm sideeffect "membar.gl;", ""()
  ret void
}

define void @wait_twice() { ; site
  call void @wait()
  call void @wait()
  ret void
}

define i32 @plain(i32 %a) {
  ret i32 %a
}

define ptx_kernel void @k(ptr %out, ptr %in) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to = getelementptr [16 x i32], ptr %out, i32 %id
  %from = getelementptr [16 x i32], ptr %in, i32 %id
  %x = load i32, ptr %from
  call void @wait_twice()
  %y = call i32 @plain(i32 %x)
  store i32 %y, ptr %to
  ret void
}
