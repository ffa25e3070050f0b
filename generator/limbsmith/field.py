"""What a kernel's field is made of."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

from limbsmith import points
from limbsmith.architectures import OLDEST_ARCHITECTURE
from limbsmith.arithmetic import integers
from limbsmith.arithmetic.ring import Form, Ring, Team
from limbsmith.errors import Error
from limbsmith.ptx.routine import Routine
from limbsmith.ptx.warp import WARP_LANES
from limbsmith.ptx.words import WORD_BITS

MAX_WORDS = 1024
"""A warp has 32 lanes, and a thread has registers for a product of 32 words."""
BLOCK_THREADS = 256
"""Of the kernels in the catalogue."""


def parse_words(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10 and 1 <= int(text) <= MAX_WORDS):
        raise Error(f"a width is a number of 32-bit words from 1 to {MAX_WORDS}, not '{text}'")
    return int(text)


def parse_widths(text: str) -> list[int]:
    """A comma-separated list, sorted and without repeats."""
    return sorted({parse_words(item.strip()) for item in text.split(",")})


class SharedMemory(NamedTuple):
    """What a block needs: a table that depends on the modulus, then scratch space."""

    table_bytes: int = 0
    thread_bytes: int = 0
    table_parts: int = 0
    """The calls of fill_table that make the table, which the block's threads share out."""

    @property
    def block_bytes(self) -> int:
        return self.table_bytes + BLOCK_THREADS * self.thread_bytes


@dataclass(frozen=True)
class Field(ABC):
    """Each module in strategies/ has one subclass.

    The strategy and the three attributes are, with a kernel's name, the key of an image.
    """

    strategy: ClassVar[str]
    summary: ClassVar[str]
    reach: ClassVar[str]
    """The widths and lanes that `serving` knows, for an error message."""
    oldest_architecture: ClassVar[int] = OLDEST_ARCHITECTURE
    is_architecture_specific: ClassVar[bool] = False
    """Whether no later architecture has its instructions."""
    is_positional: ClassVar[bool] = True
    """Whether the routines work on a number's words. If not, a conversion costs products."""
    formats: ClassVar[tuple[str, ...]] = ("cuh", "ptx")
    products_at_once: ClassVar[int] = 1
    least_block: ClassVar[int] = WARP_LANES
    """A block's threads are a multiple of this."""
    needs: ClassVar[str] = ""
    """What the routines ask of a warp. If empty, they serve any single thread."""

    words: int
    lanes: int = 1
    """The threads that share one value."""
    modulus_source: str = "launch"
    """Where a kernel gets its modulus: from the "launch", from its "thread", or "fixed"."""

    @classmethod
    @abstractmethod
    def serving(cls, words: int) -> list[Self]:
        """This strategy's fields for a width. They may be a little wider."""

    @abstractmethod
    def arithmetic(self, ring: Ring) -> list[Routine]:
        """The multiply first. A positional field has those of arithmetic/operations.py."""

    def runs_on(self, architecture: int) -> bool:
        if self.is_architecture_specific:
            return architecture == self.oldest_architecture
        return architecture >= self.oldest_architecture

    def target(self, architecture: int) -> str:
        """What follows sm_ or compute_ in a compiler's options."""
        return f"{architecture}{'a' * self.is_architecture_specific}"

    @property
    def stored_words(self) -> int:
        """What a value takes in the routines' form, in all of its lanes."""
        return self.words

    @property
    def shared_memory(self) -> SharedMemory:
        return SharedMemory()

    def set_up(self) -> list[Routine]:
        """fill_table, if there is a table."""
        return []

    @property
    def inlined_products(self) -> int:
        """How many products a loop can hold before it outgrows registers or instruction cache."""
        return 8 if self.thread_words <= 20 else 4 if self.thread_words <= 24 else 2

    @property
    def may_spill(self) -> bool:
        """Whether a product may outgrow a thread's registers, on some architectures or on all."""
        return bool(self.needs) and self.thread_words > 28

    @property
    def name(self) -> str:
        """As --strategy takes it."""
        return self.name_with_lanes if self.lanes > 1 else self.strategy

    @property
    def name_with_lanes(self) -> str:
        return f"{self.strategy}:{self.lanes}"

    @property
    def options(self) -> str:
        """What makes `limbsmith emit` give this field."""
        return f"--words {self.words}" + f" --strategy {self.name}" * bool(self.needs)

    @property
    def stem(self) -> str:
        """Tells this field's files and symbols from those of any other."""
        return f"{self.words}_{self.name.replace(':', '')}" if self.needs else str(self.words)

    @property
    def guard(self) -> str:
        """Tells this field's part of a header from that of any other."""
        return self.stem

    @property
    def cpp_name(self) -> str:
        lanes = f", {self.lanes}" if self.lanes > 1 else ""
        return f"{self.strategy.capitalize()}<{self.words}{lanes}>"

    @property
    def bits(self) -> int:
        return WORD_BITS * self.words

    @property
    def thread_words(self) -> int:
        return self.words // self.lanes

    @property
    def label_words(self) -> int:
        return points.LABEL_WORDS

    @property
    def forms(self) -> list[Form]:
        return [*Form]

    def ring(self, form: Form) -> Ring:
        team = Team(self.cpp_name, self.lanes, self.needs) if self.needs else None
        return Ring(self.thread_words, form, team)

    @property
    def rings(self) -> list[Ring]:
        return [self.ring(form) for form in self.forms]

    @cached_property
    def modular_routines(self) -> list[Routine]:
        return [*self.set_up(), *(each for ring in self.rings for each in self.arithmetic(ring))]

    @cached_property
    def integer_routines(self) -> list[Routine]:
        return integers.routines(self.words) if self.lanes == 1 else []

    @cached_property
    def write_point(self) -> Routine:
        return points.write_point(self.words, self.lanes)

    @property
    def routines(self) -> list[Routine]:
        return [*self.modular_routines, *self.integer_routines, self.write_point]
