"""Plain products and squares, of twice their operands' width."""

from collections.abc import Sequence
from typing import NamedTuple

from limbsmith.arithmetic.accumulator import Accumulator
from limbsmith.arithmetic.additive import add_words
from limbsmith.ptx.code import Code


class Row(NamedTuple):
    """words * factor, starting at `position`."""

    position: int
    words: Sequence[str]
    factor: str


def triangle(code: Code, a: Sequence[str]) -> list[list[str]]:
    """For each i: a[i], then twice the words above it, less the bit that leaves the top word.

    With a[i] as the factor of each, at position 2i, they give a square in which each cross product
    comes once.
    """
    words = len(a)
    if words > 1:
        code.comment("Double a: dbl takes the bit from the word below, shl does not.")
    shifted = [code.assign("shl.b32", f"shl{i}", a[i], "1") for i in range(1, words)]
    doubled = [
        code.assign("shf.l.wrap.b32", f"dbl{i}", a[i - 1], a[i], "1") for i in range(2, words)
    ]
    return [[a[i], *shifted[i : i + 1], *doubled[i:]] for i in range(words)]


def lost_products(code: Code, a: Sequence[str], factors: Sequence[str]) -> list[str]:
    """What `triangle` leaves out, to be added one width higher: a's top bit times the factors."""
    code.comment("The products with the bit that doubling pushed out of the top word.")
    mask = code.assign("shr.s32", "mask", a[-1], "31")
    return [code.assign("and.b32", f"lost{i}", word, mask) for i, word in enumerate(factors[:-1])]


def sum_rows(code: Code, stem: str, rows: Sequence[Row], addend: Sequence[str] = ()) -> list[str]:
    """The rows and the addend, which must fit in one word more than the last row reaches.

    Each row must end one word above the one before, and the addend no higher than the first.
    """
    total = Accumulator(code, addend, stem=stem)
    low: list[str] = []
    for row in rows:
        total.limit = row.position + len(row.words) + 1
        low += total.settle_and_add_row(*row)
    first = len(low)
    return low + add_words(code, *total.addends(first), total.limit - first, f"{stem}high")


def product(
    code: Code, stem: str, xs: Sequence[str], ys: Sequence[str], addend: Sequence[str] = ()
) -> list[str]:
    """xs * ys + addend, where the addend has no more words than xs."""
    code.comment(f"Multiply {xs[0]} to {xs[-1]} by {ys[0]} to {ys[-1]}.")
    return sum_rows(code, stem, [Row(i, xs, y) for i, y in enumerate(ys)], addend)


def square(
    code: Code, stem: str, a: Sequence[str], addend: Sequence[str] = (), top_bit_clear: bool = False
) -> list[str]:
    rows = [Row(2 * i, words, a[i]) for i, words in enumerate(triangle(code, a))]
    code.comment(f"Square {a[0]} to {a[-1]}.")
    total = sum_rows(code, stem, rows, addend)
    if top_bit_clear:
        return total
    low, high = total[: len(a)], total[len(a) :]
    return low + add_words(code, high, lost_products(code, a, a), len(a), f"{stem}whole")
