// 128-bit multiply-add and bit tricks in hand-written PTX.
__global__ void mad128(uint4 *out, unsigned *bits, const uint4 *x, unsigned m) {
  uint4 a = x[threadIdx.x], r;
  asm("mul.lo.u32 %0, %4, %8;\n\tmul.hi.u32 %1, %4, %8;\n\t"
      "mad.lo.cc.u32 %1, %5, %8, %1;\n\tmadc.hi.u32 %2, %5, %8, 0;\n\t"
      "mad.lo.cc.u32 %2, %6, %8, %2;\n\tmadc.hi.u32 %3, %6, %8, 0;\n\tmad.lo.u32 %3, %7, %8, %3;"
      : "=&r"(r.x), "=&r"(r.y), "=&r"(r.z), "=&r"(r.w)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(m));
  asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(r.x) : "r"(a.w));
  asm volatile("addc.u32 %0, %0, 0;" : "+r"(r.y));
  out[threadIdx.x] = r;
  unsigned majority, field, below, steps;
  asm("lop3.b32 %0, %1, %2, %3, 0xE8;" : "=r"(majority) : "r"(a.x), "r"(a.y), "r"(a.z));
  asm("bfe.u32 %0, %1, %2, 5;" : "=r"(field) : "r"(a.w), "r"(threadIdx.x));
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(below));
  asm("{\n.reg .pred p;\n.reg .u32 v;\nmov.u32 v, %1;\nmov.u32 %0, 0;\n"
      "again:\nadd.u32 %0, %0, 1;\nshr.u32 v, v, 3;\nsetp.ne.u32 p, v, 0;\n@p bra again;\n}"
      : "=r"(steps) : "r"(a.y));
  bits[threadIdx.x] = (majority & below) + field + steps;
}
