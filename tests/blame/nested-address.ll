; The address of @table is nested in the initialiser of @view, and stands alone in that of @plain.
target triple = "spir64"

@table = addrspace(1) global [4 x i32] [i32 10, i32 20, i32 30, i32 40]
@plain = addrspace(1) global ptr addrspace(1) @table
@view = addrspace(1) global { i64, ptr addrspace(1) } { i64 2, ptr addrspace(1) @table }

define spir_kernel void @read(ptr addrspace(1) %out) {
  %start = load ptr addrspace(1), ptr addrspace(1) @plain
  %first = load i32, ptr addrspace(1) %start
  %index = load i64, ptr addrspace(1) @view
  %field = getelementptr i8, ptr addrspace(1) @view, i64 8
  %base = load ptr addrspace(1), ptr addrspace(1) %field
  %from = getelementptr i32, ptr addrspace(1) %base, i64 %index
  %third = load i32, ptr addrspace(1) %from
  %sum = add i32 %first, %third
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
