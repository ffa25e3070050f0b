"""Montgomery products by coarsely integrated operand scanning (CIOS).

Each round adds one row of the product, then cancels the sum's lowest word with a multiple of n.
After round i, the sum is below (x + n) * 2^(32(i + 1)), where x bounds the rows.
"""

from collections.abc import Sequence
from typing import NamedTuple

from limbsmith.arithmetic.accumulator import Accumulator
from limbsmith.arithmetic.additive import add_words, mod_add, mod_sub, subtract_if_possible
from limbsmith.arithmetic.ring import Ring
from limbsmith.ptx.code import Code
from limbsmith.ptx.routine import Routine, scalar


class _Row(NamedTuple):
    """words * factor, starting at `position`."""

    position: int
    words: Sequence[str]
    factor: str


def _scan(code: Code, ring: Ring, rows: Sequence[_Row], *, doubled: bool = False) -> list[str]:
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
    rows = [_Row(i, xs, factor) for i, factor in enumerate(factors)]
    return _scan(code, ring, rows)


def _into_range(code: Code, ring: Ring, value: Sequence[str]) -> Sequence[str]:
    """Bring a value below 2n into the ring's range."""
    return value if ring.lazy else subtract_if_possible(code, value, ring.n)


def mont_mul(ring: Ring) -> Routine:
    code, a, b = Code(), ring.number("a"), ring.number("b")
    result = _into_range(code, ring, _multiply(code, ring, a.registers, b.registers))
    least = 2 * ring.words**2
    return ring.routine(
        "mont_mul", "r = a * b / R", (a, b), code, result, least_wide_multiplies=least
    )


def mont_sqr(ring: Ring) -> Routine:
    """Row i is a[i] * (a[i], then twice the words above it): each cross product comes once."""
    code, operand = Code(), ring.number("a")
    a, words = operand.registers, ring.words
    if words > 1:
        code.comment("Double a: dbl takes the bit from the word below, shl does not.")
    shifted = [code.assign("shl.b32", f"shl{i}", a[i], "1") for i in range(1, words)]
    doubled = [
        code.assign("shf.l.wrap.b32", f"dbl{i}", a[i - 1], a[i], "1") for i in range(2, words)
    ]
    rows = [_Row(2 * i, [a[i], *shifted[i : i + 1], *doubled[i:]], a[i]) for i in range(words)]
    total = _scan(code, ring, rows, doubled=True)
    if not ring.lazy and words > 1:
        code.comment("Add the products with the bit that doubling pushed out of the top word.")
        mask = code.assign("shr.s32", "mask", a[-1], "31")
        lost = [code.assign("and.b32", f"lost{i}", word, mask) for i, word in enumerate(a[:-1])]
        total = add_words(code, total, lost, len(total))
    result = _into_range(code, ring, total)
    least = words * (words + 1) // 2 + words**2
    return ring.routine(
        "mont_sqr", "r = a * a / R", (operand,), code, result, least_wide_multiplies=least
    )


def mont_mul_word(ring: Ring) -> Routine:
    code, a, w = Code(), ring.number("a"), scalar("w")
    result = subtract_if_possible(code, _multiply(code, ring, a.registers, w.registers), ring.n)
    least = 2 * ring.words
    return ring.routine(
        "mont_mul_word", "r = a * w / 2^32", (a, w), code, result, least_wide_multiplies=least
    )


def to_mont(ring: Ring) -> Routine:
    code, a = Code(), ring.number("a")
    result = _into_range(code, ring, _multiply(code, ring, ring.r_squared, a.registers))
    least = 2 * ring.words**2
    return ring.routine(
        "to_mont", "r = a * R", (a,), code, result, least_wide_multiplies=least, needs="any a"
    )


def from_mont(ring: Ring) -> Routine:
    code, a = Code(), ring.number("a")
    total = Accumulator(code, a.registers)
    for i in range(ring.words):
        code.comment(f"Cancel word {i}.")
        total.limit = i + 1 + ring.words  # a + (2^32 - 1) n is below 2^32 R
        total.cancel_word(i, ring.n, "factor")
    result = _merge(code, total, ring.words)
    if ring.lazy:  # a = n comes out as n
        result = subtract_if_possible(code, result, ring.n)
    least = ring.words**2
    return ring.routine(
        "from_mont", "r = a / R", (a,), code, result, least_wide_multiplies=least, gives_below="n"
    )


def routines(ring: Ring) -> list[Routine]:
    makers = (mont_mul, mont_sqr, mod_add, mod_sub, mont_mul_word, to_mont, from_mont)
    return [make(ring) for make in makers]
