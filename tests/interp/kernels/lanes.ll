; Which lanes an operation without a mask sees.
target datalayout = "e-p:64:64-p3:32:32-p5:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"

define i32 @active() convergent {
  %mask = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %low = trunc i64 %mask to i32
  ret i32 %low
}

; block: 4
; out: 3 3 12 12 15 15 15 15
define amdgpu_kernel void @branches_split_and_rejoin(ptr addrspace(1) %out) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %to.low = icmp ult i32 %t, 2
  br i1 %to.low, label %low, label %high
low:
  %a = call i32 @active()
  br label %join
high:
  %b = call i32 @active()
  br label %join
join:
  %x = phi i32 [ %a, %low ], [ %b, %high ]
  %out.t = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %out.t
  %all = call i32 @active()
  %u = add i32 %t, 4
  %out.u = getelementptr i32, ptr addrspace(1) %out, i32 %u
  store i32 %all, ptr addrspace(1) %out.u
  ret void
}

; block: 2
; out: 1 2
define amdgpu_kernel void @branch_in_a_uniform_loop(ptr addrspace(1) %out) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %to.mine = icmp eq i32 %i, %t
  br i1 %to.mine, label %mine, label %latch
mine:
  %x = call i32 @active()
  %out.t = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %out.t
  br label %latch
latch:
  %next = add i32 %i, 1
  %to.loop = icmp ult i32 %next, 2
  br i1 %to.loop, label %loop, label %done
done:
  ret void
}

; block: 3
; out: 7 7 7
define amdgpu_kernel void @all_lanes_rejoin_after_a_loop(ptr addrspace(1) %out) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %to.loop = icmp ult i32 %i, %t
  br i1 %to.loop, label %loop, label %done
done:
  %x = call i32 @active()
  %out.t = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %out.t
  ret void
}

; block: 3
; out: 7 ? ?
define amdgpu_kernel void @some_lanes_have_left_the_loop(ptr addrspace(1) %out) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = call i32 @active()
  %next = add i32 %i, 1
  %to.loop = icmp ult i32 %i, %t
  br i1 %to.loop, label %loop, label %done
done:
  call void @llvm.amdgcn.s.barrier()
  %out.t = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %out.t
  ret void
}

; block: 3
; out: - 6 6
define amdgpu_kernel void @barrier_settles_the_lanes(ptr addrspace(1) %out) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %to.loop = icmp ult i32 %i, %t
  br i1 %to.loop, label %loop, label %done
done:
  call void @llvm.amdgcn.s.barrier()
  %to.some = icmp ne i32 %t, 0
  br i1 %to.some, label %some, label %join
some:
  %x = call i32 @active()
  %out.t = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %out.t
  br label %join
join:
  call void @llvm.amdgcn.s.barrier()
  ret void
}

; block: 2
; out: ? ?
define amdgpu_kernel void @irreducible_cycle(ptr addrspace(1) %out) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %to.a = icmp eq i32 %t, 0
  br i1 %to.a, label %a, label %b
a:
  %i = phi i32 [ 0, %entry ], [ %j, %b ]
  %x = call i32 @active()
  %next = add i32 %i, 1
  %to.b = icmp ult i32 %next, 3
  br i1 %to.b, label %b, label %done
b:
  %j = phi i32 [ 0, %entry ], [ %next, %a ]
  br label %a
done:
  %out.t = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %out.t
  ret void
}

; out: -1
define amdgpu_kernel void @null_of_shared_memory_is_all_ones(ptr addrspace(1) %out) {
  %p = addrspacecast ptr null to ptr addrspace(3)
  %x = ptrtoint ptr addrspace(3) %p to i32
  store i32 %x, ptr addrspace(1) %out
  ret void
}

; block: 2
define amdgpu_kernel void @another_threads_stack(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %slot = alloca i32, addrspace(5)
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 %t, ptr addrspace(5) %slot
  %generic = addrspacecast ptr addrspace(5) %slot to ptr
  %own = getelementptr ptr, ptr addrspace(1) %in, i32 %t
  store ptr %generic, ptr addrspace(1) %own
  call void @llvm.amdgcn.s.barrier()
  %u = xor i32 %t, 1
  %chosen = getelementptr ptr, ptr addrspace(1) %in, i32 %u
  %p = load ptr, ptr addrspace(1) %chosen
  %x = load i32, ptr %p ; expect: foreign-memory
  call void @llvm.amdgcn.s.barrier()
  store i64 0, ptr addrspace(1) %own
  %out.t = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %out.t
  ret void
}

; block: 2
; out: 0 1
define amdgpu_kernel void @the_own_stack_through_memory(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %slot = alloca i32, addrspace(5)
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 %t, ptr addrspace(5) %slot
  %generic = addrspacecast ptr addrspace(5) %slot to ptr
  %own = getelementptr ptr, ptr addrspace(1) %in, i32 %t
  store ptr %generic, ptr addrspace(1) %own
  call void @llvm.amdgcn.s.barrier()
  %u = xor i32 %t, 0
  %chosen = getelementptr ptr, ptr addrspace(1) %in, i32 %u
  %p = load ptr, ptr addrspace(1) %chosen
  %x = load i32, ptr %p
  call void @llvm.amdgcn.s.barrier()
  store i64 0, ptr addrspace(1) %own
  %out.t = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %out.t
  ret void
}
