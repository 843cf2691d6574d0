target triple = "nvptx64-nvidia-cuda"

%View = type { ptr, i32, float }

@bias = addrspace(4) externally_initialized constant i32 0
@unused = addrspace(1) externally_initialized global i32 0
@hidden = internal addrspace(1) global i32 0

define ptx_kernel void @add(ptr %out, ptr byval(%View) %view) {
  %in = load ptr, ptr %view
  %value = load i32, ptr %in
  %bias = load i32, ptr addrspace(4) @bias
  %sum = add i32 %value, %bias
  store i32 %sum, ptr %out
  ret void
}

define ptx_kernel void @second(ptr %node, ptr %out) {
  %next = load ptr, ptr %node
  %field = getelementptr i8, ptr %next, i64 8
  %value = load i64, ptr %field
  store i64 %value, ptr %out
  ret void
}

define ptx_kernel void @count(ptr %out) {
  %old = atomicrmw add ptr addrspace(1) @hidden, i32 1 monotonic
  store i32 %old, ptr %out
  ret void
}

define ptx_kernel void @_Z3onePi(ptr %out) {
  store i32 1, ptr %out
  ret void
}

define ptx_kernel void @slice(ptr noalias dereferenceable(8) %out) {
  store i32 1, ptr %out
  ret void
}
