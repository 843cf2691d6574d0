target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @add(ptr noalias %a, ptr noalias %b, ptr noalias %c) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %group = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %first = mul nuw nsw i32 %group, %size
  %i = add nuw nsw i32 %first, %thread
  %a.at = getelementptr inbounds float, ptr %a, i32 %i
  %b.at = getelementptr inbounds float, ptr %b, i32 %i
  %c.at = getelementptr inbounds float, ptr %c, i32 %i
  %x = load float, ptr %a.at
  %y = load float, ptr %b.at
  %sum = fadd float %x, %y
  store float %sum, ptr %c.at
  ret void
}
