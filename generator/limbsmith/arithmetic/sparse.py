"""Montgomery's reduction for a fixed modulus that has few signed digits, such as 2^255 - 19.

Let n = P - M, from the positive and the negative digits, and let Q be the quotient. Its complement
~Q = R - 1 - Q turns every term into an addition:

    T + Q n = T + M + Q P + ~Q M - R M

The low half is summed by columns, since each gives the next word of Q; the high half by rows.
"""

from collections.abc import Sequence
from typing import NamedTuple

from limbsmith.arithmetic.accumulator import quotient_word
from limbsmith.arithmetic.additive import add_words, subtract_words
from limbsmith.arithmetic.products import product
from limbsmith.arithmetic.ring import Ring
from limbsmith.ptx.code import ONES, ZERO, Code, literal, literals, padded
from limbsmith.ptx.words import WORD_BITS, WORD_MAX, montgomery_factor, words_of


class _Digit(NamedTuple):
    position: int
    size: int
    negative: bool


def _digits(n: int) -> list[_Digit]:
    """Those that are not zero, each at most 2^31 in size."""
    digits, position = [], 0
    while n:
        negative = n & WORD_MAX > 2 ** (WORD_BITS - 1)
        size = (-n if negative else n) & WORD_MAX
        digits += [_Digit(position, size, negative)] if size else []
        n, position = (n >> WORD_BITS) + negative, position + 1
    return digits


class _Column:
    """A sum in as few words as its largest value needs."""

    def __init__(self, code: Code) -> None:
        self._code = code
        self._position = 0
        self._largest = 0
        self.words: list[str] = []

    def add(self, word: str, largest: int = WORD_MAX) -> None:
        targets, addends = self._grow(largest)
        with self._code.carry_chain() as chain:
            rows = zip(targets, addends, padded([word], len(targets)), strict=True)
            self.words = [chain.add(*row) for row in rows]

    def add_product(self, word: str, size: int) -> None:
        if size == 1:
            self.add(word)
            return
        targets, addends = self._grow(WORD_MAX * size)
        with self._code.carry_chain() as chain:
            for half, target, addend in zip(("lo", "hi"), targets, addends, strict=False):
                chain.mad(half, target, word, literal(size), addend)
            for target, addend in zip(targets[2:], addends[2:], strict=True):
                chain.add(target, addend, ZERO)
        self.words = targets

    def advance(self) -> None:
        """Drops the lowest word, which is zero."""
        self._position += 1
        self._largest >>= WORD_BITS
        self.words = self.words[1:]

    def _grow(self, largest: int) -> tuple[list[str], list[str]]:
        self._largest += largest
        count = words_of(self._largest)
        return [f"column{self._position + i}" for i in range(count)], padded(self.words, count)


def _times(code: Code, words: Sequence[str], size: int) -> Sequence[str]:
    if size == 1:
        return words
    if size.bit_count() > 1:
        return product(code, "row_", words, [literal(size)])
    pairs = enumerate(zip([ZERO, *words], [*words, ZERO], strict=True))
    bits = str(size.bit_length() - 1)
    return [code.assign("shf.l.wrap.b32", f"row{i}", *pair, bits) for i, pair in pairs]


def reduce(code: Code, ring: Ring, value: Sequence[str], words: int) -> list[str]:
    """(value + Q n) / R, below value / R + n. It must fit in `words` words."""
    assert ring.fixed
    digits, low, high = _digits(ring.fixed.n), value[: ring.words], value[ring.words :]
    minus = sum(d.size << WORD_BITS * d.position for d in digits if d.negative)
    quotients: dict[bool, list[str]] = {False: [], True: []}  # Q, and ~Q for negative digits
    column, first = _Column(code), digits[0]
    for i, word in enumerate(low):
        code.comment(f"Sum column {i}, and cancel it.")
        column.add(word)
        if offset := minus >> WORD_BITS * i & WORD_MAX:
            column.add(literal(offset), offset)
        for digit in digits[1:]:
            if digit.position <= i:
                column.add_product(quotients[digit.negative][i - digit.position], digit.size)
        names = [f"q{i}", f"not_q{i}"]
        inverse = literal(montgomery_factor(first.size))
        own = quotient_word(code, names[first.negative], column.words[0], inverse)
        other = code.assign("xor.b32", names[not first.negative], own, ONES)
        quotients[first.negative].append(own)
        quotients[not first.negative].append(other)
        column.add_product(own, first.size)
        column.advance()

    code.comment("Add the last column's carry, less M.")
    size = min(words, max(len(column.words), words_of(minus)))
    carry, sign = subtract_words(code, padded(column.words, size), literals(minus, size), "rest")
    total = add_words(code, high, [*carry, *[sign] * (words - size)], words)
    for digit in digits[1:]:
        code.comment(f"Add what is left of the row of digit {digit.position}.")
        row = _times(code, quotients[digit.negative][-digit.position :], digit.size)
        total = add_words(code, total, row[:words], words)
    return total
