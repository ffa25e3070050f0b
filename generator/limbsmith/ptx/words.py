"""The 32-bit word, and integers as lists of words."""

WORD_BITS = 32
WORD_BYTES = 4
WORD_MAX = (1 << WORD_BITS) - 1
VECTOR_WORDS = 4
"""The most that one load or store moves."""


def words_of(value: int) -> int:
    return -(-value.bit_length() // WORD_BITS)


def split_words(value: int, count: int) -> list[int]:
    """Least significant first."""
    return [value >> WORD_BITS * i & WORD_MAX for i in range(count)]


def montgomery_factor(n: int) -> int:
    """-1/n mod 2^32, for an odd n."""
    return -pow(n, -1, 1 << WORD_BITS) & WORD_MAX


def vector_words(words: int) -> int:
    """The longest vector that an array of numbers with this many words is aligned for."""
    return min(words & -words, VECTOR_WORDS)
