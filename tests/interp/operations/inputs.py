"""Seeded inputs for each type, as bits: edge values among random ones."""

import math
import struct
from random import Random

WIDTHS = {"f16": 16, "bf16": 16, "f32": 32, "f64": 64, "n": 32, "fp8x4": 32}
FRACTION_BITS = {"f16": 10, "bf16": 7, "f32": 23, "f64": 52}
EDGES = [0, 1, 0.5, 1.5, 2, 2.5, 3, 0.25, 0.75, math.pi, 255.5, 448, 464, 32767.5, 65504, 65520, 2.0**31, 2.0**32,
         2.0**63, 2.0**64, 88.7, 1e-5, 6e-8, math.inf, math.nan]


def width(kind: str) -> int:
    return WIDTHS.get(kind) or int(kind[1:])


def bits_of(kind: str, number: float) -> int:
    if kind == "bf16":
        return bits_of("f32", number) >> 16
    if kind == "f16" and abs(number) >= 65520:
        number = math.copysign(math.inf, number)
    return int.from_bytes(struct.pack({"f16": "<e", "f32": "<f", "f64": "<d"}[kind], number), "little")


def float_bits(kind: str, random: Random) -> int:
    normal, infinity = 1 << FRACTION_BITS[kind], bits_of(kind, math.inf)
    size = random.choice([
        bits_of(kind, random.choice(EDGES)),
        bits_of(kind, random.choice(EDGES[:4] + EDGES[-2:])),
        random.choice([1, normal - 1, normal, infinity - 1, bits_of(kind, 1) - 1, bits_of(kind, 1) + 1]),
        bits_of(kind, random.random()),
        bits_of(kind, random.uniform(0, 12)),
        int(random.random() * infinity)])
    return size | (random.random() < 0.4) << width(kind) - 1


def value(kind: str, random: Random) -> int:
    """`whole.` and `tame.` before a float type ask for small whole numbers and for ordinary ones."""
    style, _, kind = kind.rpartition(".")
    if kind == "n":
        return int(random.random() * 70) if random.random() < 0.9 else random.choice([0, 31, 32, 64, 255])
    if kind == "fp8x4":
        bytes_ = [0x38, 0x3C, 0x40, 0xB8, 0xC0, 0] if style == "whole" else [*range(0x20, 0x50), *range(0xA0, 0xD0)]
        return sum(random.choice(bytes_) << 8 * i for i in range(4))
    if kind in FRACTION_BITS:
        if style:
            return bits_of(kind, int(random.uniform(-4, 4)) if style == "whole" else random.uniform(-4, 4))
        return float_bits(kind, random)
    bits = width(kind)
    edge = random.choice([0, 1 << bits - 1, 1 << int(random.random() * bits)]) + random.choice([-1, 0, 0, 1])
    return (edge if random.random() < 0.5 else random.getrandbits(bits)) % (1 << bits)


def buffer(kind: str, count: int) -> dict[str, object]:
    random = Random(kind)
    scalar = kind.rpartition(".")[2]
    return {"type": scalar if scalar in FRACTION_BITS else f"u{width(scalar)}",
            "values": [hex(value(kind, random)) for _ in range(count)]}
