; options: --oracle opencl
; launch: {"buffers": {"out": {"type": "i8", "count": 1, "fill": 0}}, "args": ["out"],
; launch:  "subgroup_size": 32, "inferred": true}
; fault: store i8 1, => store i8 2,
; expect: unsupported subgroup-size
; twin: "inferred": true => "inferred": false
; expect: mismatch wrong-value
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(ptr addrspace(1) %out) {
  store i8 1, ptr addrspace(1) %out
  ret void
}
