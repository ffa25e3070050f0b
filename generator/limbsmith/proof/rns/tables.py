"""What bind() puts in shared memory, as far as the proofs need it. This much of it is trusted."""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count, islice
from math import isqrt, prod
from typing import NamedTuple

from limbsmith.proof.facts import WORD

MOST_TERMS = 8
FIRST_WEIGHTS, SECOND_WEIGHTS = (1, 2**8, WORD, 2**40), (1, 2**6, 2**14, 2**22)
"""What the four digits of an entry weigh in each matrix."""
CONSTANTS = ("prime", "twice", "negated", "factor", "cofactor_inverse")


class Digit(NamedTuple):
    """Of the entry for one byte of a row's residues. The second matrix starts with fractions."""

    matrix: int
    byte: int
    column: int
    digit: int


class Constant(NamedTuple):
    name: str
    prime: int
    """Its index, through the first base and then the second."""


@cache
def _primes(start: int, step: int, how_many: int) -> list[int]:
    found = (x for x in count(start, step) if all(x % d for d in range(3, isqrt(x) + 1, 2)))
    return [*islice(found, how_many)]


@dataclass(frozen=True)
class Tables:
    words: int
    slots: int

    @property
    def size(self) -> int:
        return 4 * self.slots

    @property
    def first(self) -> list[int]:
        """Any of these may be in any place of the first base."""
        return _primes(2**30 - 1, -2, self.size + 32 * self.words // 29)

    @property
    def second(self) -> list[int]:
        return _primes(2**30 - 2**14 + 1, 2, self.size)

    @property
    def bound(self) -> int:
        """The multiple of n that a product stays within: twice the most that q / M can be."""
        return 2 * self.size * (3 * 255 + 127)

    @property
    def has_room(self) -> bool:
        """Whether a b / M is within the rest of the bound, and an operand within M2 / 4."""
        operand, radix = MOST_TERMS * self.bound, 1 << 32 * self.words
        fits_first = 2 * operand**2 * radix <= self.bound * prod(self.first[-self.size :])
        return fits_first and 4 * operand * radix < prod(self.second)

    def most_of(self, place: Digit) -> int:
        if place.matrix == 0 and place.digit == 3:
            return max(p // (WORD % p) for p in self.second) >> 8
        return 63 if (place.matrix, place.digit) == (1, 0) else 255

    @cached_property
    def starts(self) -> tuple[int, int, int]:
        """Of each matrix, and of the constants."""
        step_bytes = 512 * -(-self.slots // 2)
        return 0, step_bytes * self.slots, step_bytes * (2 * self.slots + 1)

    def digit_at(self, offset: int) -> Digit | None:
        """None in the padding."""
        matrix = int(offset >= self.starts[1])
        tile, at = divmod(offset - self.starts[matrix], 512)
        step, slot = divmod(tile, self.slots + matrix)
        byte = 32 * step + 16 * (at // 128 % 2) + at % 16
        place = Digit(matrix, byte, 4 * slot + at // 32 % 4, 2 * (at // 256) + at // 16 % 2)
        return place if 0 <= offset < self.starts[2] and byte < 4 * self.size else None

    def constant_at(self, offset: int) -> Constant | None:
        array, word = divmod((offset - self.starts[2]) // 4, 16 * -(-self.slots // 2))
        index = 4 * (word // 16 * 4 + word % 4) + word // 4 % 4
        is_known = 0 <= array < len(CONSTANTS) and index < 2 * self.size
        return Constant(CONSTANTS[array], index) if is_known else None
