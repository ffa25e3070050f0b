"""What a kernel's field is made of."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from limbsmith import points
from limbsmith.arithmetic import cios
from limbsmith.arithmetic.ring import WORD_BITS, Form, Ring
from limbsmith.errors import Error
from limbsmith.ptx.routine import Routine

MAX_WORDS = 48
"""A multiply holds four numbers in registers, and a thread has 255."""

_STRATEGIES: dict[str, Callable[[Ring], list[Routine]]] = {"cios": cios.routines}


def parse_words(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10 and 1 <= int(text) <= MAX_WORDS):
        raise Error(f"a width is a number of 32-bit words from 1 to {MAX_WORDS}, not '{text}'")
    return int(text)


def parse_widths(text: str) -> list[int]:
    """A comma-separated list, sorted and without repeats."""
    return sorted({parse_words(item.strip()) for item in text.split(",")})


@dataclass(frozen=True)
class Field:
    """With a kernel's name, the four attributes are the key of an image."""

    words: int
    strategy: str = "cios"
    lanes: int = 1
    """The threads that share one value."""
    modulus_source: str = "launch"

    @property
    def bits(self) -> int:
        return WORD_BITS * self.words

    @property
    def label_words(self) -> int:
        return points.LABEL_WORDS

    @property
    def inlined_products(self) -> int:
        """How many products a loop can hold before it outgrows registers or instruction cache."""
        return 8 if self.words <= 20 else 4 if self.words <= 24 else 2

    @cached_property
    def routines(self) -> list[Routine]:
        build = _STRATEGIES[self.strategy]
        arithmetic = [routine for form in Form for routine in build(Ring(self.words, form))]
        return [*arithmetic, points.write_point(self.words)]
