"""Montgomery products by coarsely integrated operand scanning (CIOS).

Each round adds one row of the product, then cancels the sum's lowest word with a multiple of n.
After round i, the sum is below (x + n) * 2^(32(i + 1)), where x bounds the rows.
"""

from collections.abc import Sequence
from typing import Self

from limbsmith.arithmetic.accumulator import Accumulator
from limbsmith.arithmetic.additive import add_words, mod_add, mod_sub, subtract_if_possible
from limbsmith.arithmetic.products import Row, lost_products, triangle
from limbsmith.arithmetic.ring import Ring
from limbsmith.field import Field
from limbsmith.ptx.code import Code
from limbsmith.ptx.routine import Routine, scalar

_MOST_WORDS = 48
"""A multiply holds four numbers in registers, and a thread has 255."""


def _scan(code: Code, ring: Ring, rows: Sequence[Row], *, doubled: bool = False) -> list[str]:
    """(the rows' sum + a multiple of n) / 2^(32 rows), with a word above R unless lazy.

    In the lazy form x + n < 3n < R. `doubled` rows allow up to 5n, until the last round.
    """
    total = Accumulator(code)
    for i, row in enumerate(rows):
        code.comment(f"Add the row of {row.factor}, and cancel word {i}.")
        overflows = not ring.lazy or (doubled and i < len(rows) - 1)
        total.limit = i + 1 + ring.words + overflows
        total.add_row(*row)
        total.cancel_word(i, ring.n, "factor")
    return _merge(code, total, len(rows))


def _merge(code: Code, total: Accumulator, start: int) -> list[str]:
    code.comment("Merge the even and odd sums.")
    return add_words(code, *total.addends(start), total.limit - start)


def _multiply(code: Code, ring: Ring, xs: Sequence[str], factors: Sequence[str]) -> list[str]:
    """xs * factors / 2^(32 factors) mod n, below xs * factors / 2^(32 factors) + n."""
    rows = [Row(i, xs, factor) for i, factor in enumerate(factors)]
    return _scan(code, ring, rows)


def _into_range(code: Code, ring: Ring, value: Sequence[str]) -> Sequence[str]:
    """Bring a value below 2n into the ring's range."""
    return value if ring.lazy else subtract_if_possible(code, value, ring.n)


def divide(code: Code, ring: Ring, value: Sequence[str], words: int) -> list[str]:
    """value / 2^(32 words) mod n, below value / 2^(32 words) + n."""
    total = Accumulator(code, value)
    for i in range(words):
        code.comment(f"Cancel word {i}.")
        total.limit = i + 1 + ring.words  # value + (2^32 - 1) n is below 2^32 R
        total.cancel_word(i, ring.n, "factor")
    return _merge(code, total, words)


def mont_mul(ring: Ring) -> Routine:
    code, a, b = Code(), ring.number("a"), ring.number("b")
    result = _into_range(code, ring, _multiply(code, ring, a.registers, b.registers))
    return ring.routine("mont_mul", (a, b), code, result)


def mont_sqr(ring: Ring) -> Routine:
    code, operand = Code(), ring.number("a")
    a = operand.registers
    rows = [Row(2 * i, row, a[i]) for i, row in enumerate(triangle(code, a))]
    total = _scan(code, ring, rows, doubled=True)
    if not ring.lazy and ring.words > 1:
        total = add_words(code, total, lost_products(code, a, a), len(total))
    return ring.routine("mont_sqr", (operand,), code, _into_range(code, ring, total))


def mont_mul_word(ring: Ring) -> Routine:
    code, a, w = Code(), ring.number("a"), scalar("w")
    result = subtract_if_possible(code, _multiply(code, ring, a.registers, w.registers), ring.n)
    return ring.routine("mont_mul_word", (a, w), code, result)


def to_mont(ring: Ring) -> Routine:
    code, a = Code(), ring.number("a")
    result = _into_range(code, ring, _multiply(code, ring, ring.r_squared, a.registers))
    return ring.routine("to_mont", (a,), code, result)


def from_mont(ring: Ring) -> Routine:
    code, a = Code(), ring.number("a")
    result = divide(code, ring, a.registers, ring.words)
    if ring.lazy:  # a = n comes out as n
        result = subtract_if_possible(code, result, ring.n)
    return ring.routine("from_mont", (a,), code, result)


class Cios(Field):
    strategy = "cios"
    summary = "CIOS, one number to a thread"
    reach = f"1 to {_MOST_WORDS} words in one lane"

    @classmethod
    def serving(cls, words: int) -> list[Self]:
        return [cls(words)] if words <= _MOST_WORDS else []

    def arithmetic(self, ring: Ring) -> list[Routine]:
        makers = (mont_mul, mont_sqr, mod_add, mod_sub, mont_mul_word, to_mont, from_mont)
        return [make(ring) for make in makers]
