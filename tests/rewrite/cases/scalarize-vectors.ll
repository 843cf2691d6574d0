; launch: {"block": [4], "buffers": {"out": {"type": "i32", "count": 64, "fill": 0}, "in": {"type": "i32", "count": 64, "random": {"seed": 1, "min": -100, "max": 100}}}, "args": ["out", "in"]}
target triple = "nvptx64-nvidia-cuda"

; gone: phi <
; gone: add <
; gone: load <
; gone: call i16 @llvm.vector
define ptx_kernel void @k(ptr %out, ptr %in) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to = getelementptr [16 x i32], ptr %out, i32 %id
  %from = getelementptr [16 x i32], ptr %in, i32 %id
  %x = load i32, ptr %from
  %v = load <4 x i16>, ptr %from ; site
  br label %loop
loop:
  %sum = phi <4 x i16> [ <i16 1, i16 2, i16 3, i16 4>, %entry ], [ %next, %loop ] ; site
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %turned = shufflevector <4 x i16> %sum, <4 x i16> poison, <4 x i32> <i32 1, i32 2, i32 3, i32 0>
  %next = add <4 x i16> %turned, %v ; site
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i, %id
  br i1 %more, label %loop, label %done
done:
  %negative = icmp slt <4 x i16> %next, zeroinitializer ; site
  %size = call <4 x i16> @llvm.abs.v4i16(<4 x i16> %next, i1 false) ; site
  %odd = trunc i32 %x to i1
  %either = select i1 %odd, <4 x i16> %size, <4 x i16> %v ; site
  %mixed = select <4 x i1> %negative, <4 x i16> %either, <4 x i16> %sum ; site
  %floats = sitofp <4 x i16> %mixed to <4 x float> ; site
  %total = call float @llvm.vector.reduce.fadd.v4f32(float 1.0e8, <4 x float> %floats) ; site
  %least = call i16 @llvm.vector.reduce.smin.v4i16(<4 x i16> %mixed) ; site
  %places = getelementptr i32, ptr %to, <2 x i32> <i32 4, i32 5> ; site
  %first = extractelement <2 x ptr> %places, i32 0
  %second = extractelement <2 x ptr> %places, i32 1
  %words = bitcast <4 x i16> %mixed to <2 x i32>
  store <2 x i32> %words, ptr %to ; site
  store float %total, ptr %first
  store i16 %least, ptr %second
  ret void
}
