; The C library on the host, whose calls passes also make.
target triple = "x86_64-unknown-linux-gnu"

@text = private constant [4 x i8] c"abc\00"

declare float @expf(float)
declare float @erff(float)
declare float @modff(float, ptr)
declare float @stepf(float, float)
declare i64 @strlen(ptr)
declare ptr @memcpy(ptr, ptr, i64)
declare i32 @bcmp(ptr, ptr, i64)

; type: f32
; out: ~2.71828183 ~0.84270079 0.75 2
define void @maths(ptr %out) {
  %a = call float @expf(float 1.0)
  %b = call float @erff(float 1.0)
  %whole = getelementptr float, ptr %out, i32 3
  %c = call float @modff(float 2.75, ptr %whole)
  %v0 = insertelement <3 x float> poison, float %a, i32 0
  %v1 = insertelement <3 x float> %v0, float %b, i32 1
  %v2 = insertelement <3 x float> %v1, float %c, i32 2
  store <3 x float> %v2, ptr %out
  ret void
}

define void @only_the_names_of_c(ptr %out) {
  %a = call float @stepf(float 1.0, float 2.0) ; expect: unsupported-operation
  ret void
}

; out: 3 1 2 -
define void @strings(ptr %out, ptr %in) {
  %length = call i64 @strlen(ptr @text)
  %to = call ptr @memcpy(ptr %out, ptr %in, i64 12)
  %differ = call i32 @bcmp(ptr %to, ptr %in, i64 12)
  %low = trunc i64 %length to i32
  %a = add i32 %low, %differ
  store i32 %a, ptr %out
  ret void
}
