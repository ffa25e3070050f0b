"""CIOS on numbers that are split over several lanes.

Round j takes lane j's words as factors. Every lane adds their rows with its own slices of a and n,
the first lane chooses the quotients, and then the sum moves down by one lane. Until the end, a
lane keeps what it carries out in an excess word.
"""

from collections.abc import Sequence
from typing import Self

from limbsmith.arithmetic import operations, slices
from limbsmith.arithmetic.additive import add_words
from limbsmith.arithmetic.products import lost_products, triangle
from limbsmith.arithmetic.ring import Ring
from limbsmith.arithmetic.slices import Group
from limbsmith.field import Field
from limbsmith.ptx.code import Code
from limbsmith.ptx.routine import Routine

_THREAD_WORDS = range(2, 33)
_MOST_UNROLLED_PRODUCTS = 256
"""Small batches wait on latency, which straight code lets the compiler overlap."""


def _scan(
    group: Group, ring: Ring, xs: Sequence[str], ys: Sequence[str], start: Sequence[str] = ()
) -> tuple[list[str], str]:
    """(start + xs * ys + a multiple of n) / R, and its word above R. xs and ys may be empty.

    In a square, a lane adds half of its slice's products with lane j's, and lane j adds the other
    half in that lane's round.
    """
    code, words, squaring = group.code, ring.words, bool(xs) and xs == ys
    rows = triangle(code, xs) if squaring else [list(xs)] * len(ys)
    state = slices.start_sum(code, words, start)
    rolled = ring.lanes * words**2 > _MOST_UNROLLED_PRODUCTS
    for source in code.repeat("source", ring.lanes, rolled=rolled):
        total = slices.resume_sum(code, state)
        factors, low = [], []
        for i in range(words):
            code.comment(f"Add row {i} of lane {source}, and cancel word {i}.")
            total.limit = i + words + 2
            if rows:
                factors.append(group.fetch(f"y{i}", ys[i], source))
                total.add_row(2 * i if squaring else i, rows[i], factors[i])
            low.append(total.cancel_word(i, ring.n, ring.factor, group.from_first))
        shifted = slices.shift_down(group, total, low)
        if squaring:
            add_words(code, shifted, lost_products(code, xs, factors), words + 1)
    return group.settle(state[:-1], state[-1])


def _multiply(code: Code, ring: Ring, xs: Sequence[str], ys: Sequence[str]) -> list[str]:
    group = Group(code, ring.lanes)
    value, above = _scan(group, ring, xs, ys)
    return value if ring.lazy else group.subtract_if_possible(value, ring.n, above)


def _divide(code: Code, ring: Ring, xs: Sequence[str]) -> list[str]:
    group = Group(code, ring.lanes)
    value, _ = _scan(group, ring, (), (), start=xs)
    return group.subtract_if_possible(value, ring.n) if ring.lazy else value  # n comes out as n


class Split(Field):
    strategy = "split"
    summary = "CIOS, with each number split over several lanes"
    reach = f"2, 4, 8, 16 or 32 lanes, with {_THREAD_WORDS[0]} to {_THREAD_WORDS[-1]} words in each"
    needs = "all 32 lanes of the warp"

    @classmethod
    def serving(cls, words: int) -> list[Self]:
        shapes = [(-(-words // lanes), lanes) for lanes in (2, 4, 8, 16, 32)]
        return [cls(each * lanes, lanes) for each, lanes in shapes if each in _THREAD_WORDS]

    def arithmetic(self, ring: Ring) -> list[Routine]:
        return operations.routines(ring, _multiply, _divide)
