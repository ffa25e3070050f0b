"""Montgomery products by coarsely integrated operand scanning (CIOS).

Each round adds one row of the product, then cancels the sum's lowest word with a multiple of n.
After round i, the sum is below (x + n) * 2^(32(i + 1)), where x bounds the rows.
"""

from collections.abc import Sequence
from typing import Self

from limbsmith.arithmetic import operations
from limbsmith.arithmetic.accumulator import Accumulator
from limbsmith.arithmetic.additive import add_words, subtract_if_possible
from limbsmith.arithmetic.products import Row, lost_products, triangle
from limbsmith.arithmetic.ring import Ring
from limbsmith.field import Field
from limbsmith.ptx.code import Code
from limbsmith.ptx.routine import Routine

MOST_WORDS = 48
"""A multiply holds four numbers in registers, and a thread has 255."""


def _scan(
    code: Code, ring: Ring, rows: Sequence[Row], weight: Sequence[str], *, doubled: bool = False
) -> list[str]:
    """(the rows' sum + a multiple of n) / 2^(32 rows), with a word above R if no bit is spare.

    With a spare bit, x + n < R. `doubled` rows allow up to 2x + n until the last round, and a fold
    2^32 n more: two cancelling rounds must follow, which leave n / 2^32 of that.
    """
    total = Accumulator(code)
    runs_high = doubled
    for i, row in enumerate(rows):
        folds = bool(weight) and 0 < i < len(rows) - 2  # in round 0, ptxas would add multiplies
        code.comment(f"Add the row of {row.factor}, and {'fold' if folds else 'cancel'} word {i}.")
        runs_high |= folds
        overflows = not ring.has_spare_bit or (runs_high and i < len(rows) - 1)
        total.limit = i + 1 + ring.words + overflows
        total.add_row(*row)
        if folds:
            total.fold_word(i, weight)
        else:
            total.cancel_word(i, ring.n, ring.factor)
    return _merge(code, total, len(rows))


def _merge(code: Code, total: Accumulator, start: int) -> list[str]:
    code.comment("Merge the even and odd sums.")
    return add_words(code, *total.addends(start), total.limit - start)


def multiply(
    code: Code, ring: Ring, xs: Sequence[str], ys: Sequence[str], weight: Sequence[str] = ()
) -> Sequence[str]:
    """xs ys / R, in the ring's range.

    Given the `weight` 2^-32 mod n, the middle rounds add the lowest word times that, which needs
    no low multiply for a quotient. It raises the result by less than n / 2^32: the caller must know
    that there is room.
    """
    if xs == ys:
        rows = [Row(2 * i, row, xs[i]) for i, row in enumerate(triangle(code, xs))]
        value = _scan(code, ring, rows, weight, doubled=True)
        if not ring.has_spare_bit and ring.words > 1:
            value = add_words(code, value, lost_products(code, xs, xs), len(value))
    else:
        value = _scan(code, ring, [Row(i, xs, y) for i, y in enumerate(ys)], weight)
    return value if ring.lazy else subtract_if_possible(code, value, ring.n)


def cancel_words(code: Code, ring: Ring, value: Sequence[str], words: int) -> list[str]:
    """value / 2^(32 words) mod n, below value / 2^(32 words) + n."""
    total = Accumulator(code, value)
    for i in range(words):
        code.comment(f"Cancel word {i}.")
        total.limit = i + 1 + ring.words  # value + (2^32 - 1) n is below 2^32 R
        total.cancel_word(i, ring.n, ring.factor)
    return _merge(code, total, words)


def divide(code: Code, ring: Ring, xs: Sequence[str]) -> Sequence[str]:
    value = cancel_words(code, ring, xs, ring.words)
    return subtract_if_possible(code, value, ring.n) if ring.lazy else value  # n comes out as n


class Cios(Field):
    strategy = "cios"
    summary = "CIOS, one number to a thread"
    reach = f"1 to {MOST_WORDS} words in one lane"

    @classmethod
    def serving(cls, words: int) -> list[Self]:
        return [cls(words)] if words <= MOST_WORDS else []

    def arithmetic(self, ring: Ring) -> list[Routine]:
        return operations.routines(ring, multiply, divide)
