"""The OpenCL C functions to try, by suite, as (result type, expression, operand types)."""

from itertools import product
from typing import Iterator

Function = tuple[str, str, list[str]]
INTEGERS = ["char", "uchar", "short", "uint", "int", "long", "ulong"]


def call(name: str, result: str, *operands: str) -> Function:
    return result, f"{name}({', '.join('abc'[:len(operands)])})", list(operands)


def integers() -> Iterator[Function]:
    for t in INTEGERS:
        for arity, names in enumerate(["abs clz popcount", "abs_diff add_sat sub_sat hadd rhadd min max mul_hi rotate",
                                       "clamp mad_hi mad_sat bitselect select"], 1):
            yield from (call(name, t, *[t] * arity) for name in names.split())
        yield from (call(f"convert_{t}_sat", t, other) for other in ["char", "int", "ulong", "float"])
    yield call("upsample", "long", "int", "uint")
    yield "int", "mad24(a >> 8, b >> 8, c)", ["int"] * 3
    yield "int", "select((int2)(a, b), (int2)(b, a), (int2)(c, b)).x", ["int"] * 3
    yield "int", "any((int2)(a, b)) + 2 * all((int3)(a, b, c))", ["int"] * 3
    yield "int", "shuffle2((int2)(a, b), (int2)(1, 2), (uint2)(c, 0)).x", ["int", "int", "uint"]
    for mode in ["rte", "rtz", "rtp", "rtn"]:
        yield call(f"convert_int_sat_{mode}", "int", "float")
        yield from (call(f"convert_float_{mode}", "float", t) for t in ["int", "double"])


def floats() -> Iterator[Function]:
    unary = """acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi degrees erf erfc exp exp2
        exp10 expm1 fabs floor log log2 log10 log1p logb radians rint round rsqrt sign sin sinh sinpi sqrt tan tanh trunc"""
    binary = "atan2 atan2pi copysign fdim fmax fmin fmod hypot maxmag minmag nextafter pow powr remainder step"
    for t in ["float", "double"]:
        for arity, names in enumerate([unary, binary, "fma mad clamp"], 1):
            yield from (call(name, t, *[t] * arity) for name in names.split())
        yield from ((t, f"{name}(a, b - 30)", [t, "n"]) for name in ["ldexp", "pown", "rootn"])
        yield from (call(name, "int", t) for name in "ilogb isfinite isinf isnan isnormal signbit".split())
        yield from (call(name, "int", t, t) for name in "isequal isless islessgreater isunordered".split())
        for name, (second, result) in product(["fract", "modf", "sincos"], [("", t), (", second", t)]):
            yield result, f"({{ {t} second; {name}(a, &second){second}; }})", [t]
        yield "int", "({ int second; frexp(a, &second), second; })", [t]
        yield t, "({ int second; frexp(a, &second); })", [t]
    three = ["tame.float"] * 3
    for name in ["dot(V, V.zxy)", "cross(V, V.zxy).y", "length(V)", "distance(V, V.yzx)", "normalize(V).z",
                 "fast_length(V)", "mix(a, b, fabs(c) / 4)", "smoothstep(a, a + 3, c)"]:
        yield "float", name.replace("V", "((float3)(a, b, c))"), three


SUITES = [integers, floats]
