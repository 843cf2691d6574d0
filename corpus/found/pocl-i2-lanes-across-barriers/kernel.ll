target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

; Function Attrs: convergent
define spir_kernel void @fuzz(ptr addrspace(1) %in, ptr addrspace(1) %in2, ptr addrspace(1) %in3, ptr addrspace(1) %in4, ptr addrspace(1) %out, ptr addrspace(1) %in5, ptr addrspace(1) %in6, ptr addrspace(1) %in7, ptr addrspace(1) %out2, ptr addrspace(1) %out3, ptr addrspace(1) %out4, ptr addrspace(1) %out5, ptr addrspace(1) %out6, ptr addrspace(1) %out7, ptr addrspace(1) %out8) #0 {
entry:
  %tid = call spir_func i64 @_Z12get_local_idj(i32 0)
  %v1 = getelementptr i32, ptr addrspace(1) %in, i64 %tid
  %v2 = load i32, ptr addrspace(1) %v1, align 4
  %v3 = getelementptr <8 x i8>, ptr addrspace(1) %in7, i64 %tid
  %v4 = load <8 x i8>, ptr addrspace(1) %v3, align 8
  %v5 = trunc <8 x i8> %v4 to <8 x i2>
  %v6 = getelementptr <8 x i8>, ptr addrspace(1) %in4, i64 %tid
  %v7 = load <8 x i8>, ptr addrspace(1) %v6, align 8
  %v8 = trunc <8 x i8> %v7 to <8 x i2>
  %v9 = getelementptr <8 x i8>, ptr addrspace(1) %in6, i64 %tid
  %v10 = load <8 x i8>, ptr addrspace(1) %v9, align 8
  %v11 = trunc <8 x i8> %v10 to <8 x i2>
  call spir_func void @_Z7barrierj(i32 1)
  %v12 = extractelement <8 x i2> %v8, i64 1
  %v13 = sext i2 %v12 to i48
  %v14 = zext i2 %v12 to i48
  %v15 = mul i48 %v13, %v14
  call spir_func void @_Z7barrierj(i32 1)
  %v16 = load <8 x i8>, ptr addrspace(1) %in5, align 8
  %v17 = trunc <8 x i8> %v16 to <8 x i2>
  %v18 = sub <8 x i2> %v5, %v17
  %v19 = sdiv i48 %v15, 2
  %v20 = trunc i48 %v19 to i2
  %v21 = insertelement <8 x i2> poison, i2 %v20, i64 0
  %v22 = shufflevector <8 x i2> %v21, <8 x i2> poison, <8 x i32> zeroinitializer
  %v23 = add <8 x i2> %v22, splat (i2 -1)
  %v24 = sub <8 x i2> %v8, %v23
  %v25 = getelementptr i32, ptr addrspace(1) %out, i64 %tid
  store i32 6, ptr addrspace(1) %v25, align 4
  %v26 = ashr i32 %v2, 13
  %v27 = and i32 %v26, 1
  %v28 = getelementptr i32, ptr addrspace(1) %out2, i64 %tid
  store i32 %v27, ptr addrspace(1) %v28, align 4
  %v29 = icmp ne <8 x i2> %v18, %v11
  %v30 = getelementptr <8 x i8>, ptr addrspace(1) %out8, i64 %tid
  %v31 = zext <8 x i2> %v5 to <8 x i8>
  store <8 x i8> %v31, ptr addrspace(1) %v30, align 8
  %v32 = getelementptr <8 x i8>, ptr addrspace(1) %out3, i64 %tid
  store <8 x i8> %v7, ptr addrspace(1) %v32, align 8
  %v33 = load <8 x i8>, ptr addrspace(1) %in2, align 8
  %v34 = getelementptr <8 x i8>, ptr addrspace(1) %out4, i64 %tid
  store <8 x i8> %v33, ptr addrspace(1) %v34, align 8
  %v35 = load <8 x i8>, ptr addrspace(1) %in3, align 8
  %v36 = getelementptr <8 x i8>, ptr addrspace(1) %out5, i64 %tid
  store <8 x i8> %v35, ptr addrspace(1) %v36, align 8
  %v37 = getelementptr <8 x i8>, ptr addrspace(1) %out7, i64 %tid
  %v38 = zext <8 x i2> %v24 to <8 x i8>
  store <8 x i8> %v38, ptr addrspace(1) %v37, align 8
  %v39 = getelementptr <8 x i8>, ptr addrspace(1) %out6, i64 %tid
  %v40 = zext <8 x i1> %v29 to <8 x i8>
  store <8 x i8> %v40, ptr addrspace(1) %v39, align 8
  ret void
}

; Function Attrs: convergent
declare spir_func i64 @_Z12get_local_idj(i32) #0

; Function Attrs: convergent
declare spir_func void @_Z7barrierj(i32) #0

attributes #0 = { convergent }
