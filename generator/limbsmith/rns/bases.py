"""The two bases of primes for a width, and where their constants lie in shared memory.

A number is spread over four lanes. Each lane has a *slot* for every fourth prime of the first base,
then one for every fourth of the second. A slot holds the residue times a scale, below twice its
prime. templates/rns/tables.cuh derives the scales and fills the memory.
"""

from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cache, cached_property
from itertools import count, islice
from math import isqrt, prod

from limbsmith.ptx import warpgroup
from limbsmith.ptx.words import VECTOR_WORDS, WORD_BITS, WORD_BYTES

LANES = 4
PRIME_BITS = 30
LOW_BITS = 14
"""A weight for the first base is two digits with this many bits, and two bytes above them."""
MOST_TERMS = 8
"""An operand may be the sum of this many products."""
_SECOND_BASE_GAP = 2**14
"""Just within this distance of 2^30, every residue is u + 2^32 v for a u and a v of 16 bits."""


class Constant(IntEnum):
    """The arrays that have a word for each slot."""

    PRIME = 0
    TWICE = auto()
    NEGATED = auto()
    """2^32 - p."""
    FACTOR = auto()
    """-1/p mod 2^32."""
    COFACTOR_INVERSE = auto()
    """2^32 / (scale * the base's other primes)."""
    MODULUS = auto()
    """This and the rest are numbers, in the form of any other."""
    MINUS_ONE = auto()
    WORD_RADIX = auto()
    RADIX = auto()
    MONTGOMERY_ONE = auto()
    MONTGOMERY_SQUARED = auto()


@cache
def _primes(start: int, step: int, how_many: int) -> list[int]:
    def is_prime(x: int) -> bool:
        return pow(2, x - 1, x) == 1 and all(x % d for d in range(3, isqrt(x) + 1, 2))

    return [*islice(filter(is_prime, count(start, step)), how_many)]


@dataclass(frozen=True)
class Bases:
    words: int
    slots: int
    """In each base."""

    @staticmethod
    def serving(words: int) -> "Bases":
        least = WORD_BITS * words // (LANES * PRIME_BITS) + 1
        return next(b for slots in count(least) if (b := Bases(words, slots))._has_room)

    @property
    def size(self) -> int:
        return LANES * self.slots

    @property
    def candidates(self) -> list[int]:
        """The first base takes the first of these that do not divide n."""
        most_divisors = WORD_BITS * self.words // (PRIME_BITS - 1)
        return _primes(2**PRIME_BITS - 1, -2, self.size + most_divisors)

    @property
    def second(self) -> list[int]:
        return _primes(2**PRIME_BITS - _SECOND_BASE_GAP + 1, 2, self.size)

    @property
    def byte_sum(self) -> int:
        """The most that the bytes of a base's residues add up to."""
        return self.size * (3 * 255 + 127)

    @property
    def _has_room(self) -> bool:
        """A product is at most 2 byte_sum n, since its quotient is left unreduced."""
        radix, operand = 1 << WORD_BITS * self.words, MOST_TERMS * 2 * self.byte_sum
        first = prod(self.candidates[-self.size :])
        return operand**2 * radix <= self.byte_sum * first and 4 * operand * radix < prod(
            self.second
        )

    @cached_property
    def estimate_may_fall_short(self) -> bool:
        """Whether a weighed sum can reach 2p, with its top bits taken as its quotient by p."""
        least = self.candidates[-1]
        top = 1 << PRIME_BITS
        most = top + self.byte_sum * ((1 << LOW_BITS) + top - least)
        return most >= 2 * least

    @property
    def steps(self) -> int:
        """Each takes two slots to the tensor cores."""
        return -(-self.slots // 2)

    @property
    def second_matrix(self) -> int:
        """This and the following are offsets in bytes. The first matrix is at 0."""
        return self.steps * self.slots * warpgroup.TILE_BYTES

    @property
    def constants(self) -> int:
        return self.second_matrix + self.steps * (self.slots + 1) * warpgroup.TILE_BYTES

    @property
    def array_words(self) -> int:
        """An array is vectors of four slots, each for all lanes in turn."""
        return LANES * VECTOR_WORDS * -(-2 * self.slots // VECTOR_WORDS)

    @property
    def scratch(self) -> int:
        """Two words for each prime while the matrices are made, then n's words and a zero."""
        return self.constants + WORD_BYTES * len(Constant) * self.array_words

    @property
    def table_bytes(self) -> int:
        return self.scratch + WORD_BYTES * 4 * self.size
