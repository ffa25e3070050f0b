"""The S-box and the round table, derived from the field GF(2)[x] / (x^8 + x^4 + x^3 + x + 1)."""

from functools import cache, reduce
from operator import xor

_POLYNOMIAL = 0x11B
_GENERATOR = 3
_AFFINE_CONSTANT = 0x63
_MIX_COLUMN = (2, 1, 1, 3)
"""The first column of the MixColumns matrix. Each next one is the last, moved down a row."""


def multiply(a: int, b: int) -> int:
    product = 0
    while b:
        product ^= a if b & 1 else 0
        a = a << 1 ^ (_POLYNOMIAL if a & 0x80 else 0)
        b >>= 1
    return product


def _affine(byte: int) -> int:
    turned = ((byte << turn | byte >> 8 - turn) & 0xFF for turn in range(5))
    return reduce(xor, turned, _AFFINE_CONSTANT)


@cache
def s_box() -> tuple[int, ...]:
    """The affine map of each byte's inverse, with zero as its own."""
    powers = [1]
    while len(powers) < 255:
        powers.append(multiply(powers[-1], _GENERATOR))
    inverses = {power: powers[-exponent] for exponent, power in enumerate(powers)}
    return tuple(_affine(inverses.get(byte, 0)) for byte in range(256))


@cache
def round_table() -> tuple[int, ...]:
    """What a byte in row 0 adds to its column. For row r, turn the word left by r bytes."""
    return tuple(
        int.from_bytes(bytes(multiply(value, factor) for factor in _MIX_COLUMN), "little")
        for value in s_box()
    )
