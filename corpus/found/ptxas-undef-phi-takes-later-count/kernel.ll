target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

; Function Attrs: convergent
define ptx_kernel void @fuzz(i32 %fuel, i16 %a1, ptr addrspace(1) %out) #0 {
entry:
  br label %loop

loop:                                             ; preds = %latch43, %entry
  %fuel23.0 = phi i32 [ %fuel, %entry ], [ %v13, %latch43 ]
  %i.0 = phi i16 [ 1, %entry ], [ %v12, %latch43 ]
  %maybe9.0 = phi i32 [ poison, %entry ], [ %maybe9.3, %latch43 ]
  br label %loop30

loop30:                                           ; preds = %latch40, %loop
  %i25.0 = phi i16 [ %a1, %loop ], [ %v10, %latch40 ]
  %maybe9.1 = phi i32 [ %maybe9.0, %loop ], [ %maybe9.3, %latch40 ]
  %v5.3 = phi i16 [ 0, %loop ], [ %v5.5, %latch40 ]
  %v2 = trunc i16 %v5.3 to i8
  %v3 = xor i32 %fuel23.0, 9
  %v4 = and i32 %v3, 3
  %v5 = trunc i32 %v4 to i8
  br label %loop39

loop39:                                           ; preds = %again, %loop30
  %maybe9.2 = phi i32 [ %maybe9.1, %loop30 ], [ %v7, %again ]
  %i34.0 = phi i8 [ %v5, %loop30 ], [ %v2, %again ]
  %fuel38.0 = phi i32 [ %fuel, %loop30 ], [ %v8, %again ]
  %v6 = icmp sgt i8 %i34.0, 0
  br i1 %v6, label %again, label %latch40

again:                                            ; preds = %loop39
  %v7 = zext i16 %i.0 to i32
  %v8 = add i32 %fuel38.0, -1
  %v9 = icmp sgt i32 %v8, 0
  br i1 %v9, label %loop39, label %latch40

latch40:                                          ; preds = %again, %loop39
  %maybe9.3 = phi i32 [ %v7, %again ], [ %maybe9.2, %loop39 ]
  %v5.5 = phi i16 [ %a1, %again ], [ 0, %loop39 ]
  %v10 = add i16 %i25.0, -1
  %v11 = icmp sgt i16 %v10, 0
  br i1 %v11, label %loop30, label %latch43

latch43:                                          ; preds = %latch40
  %v12 = add i16 %i.0, -4
  %v13 = add i32 %fuel23.0, -1
  %v14 = icmp sgt i32 %v13, 0
  br i1 %v14, label %loop, label %b15

b15:                                              ; preds = %latch43
  store i32 %maybe9.3, ptr addrspace(1) %out, align 4
  ret void
}

attributes #0 = { convergent }
