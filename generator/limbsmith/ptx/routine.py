"""A routine: a body of PTX with its parameters and its contract."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from limbsmith.ptx.code import Code
from limbsmith.ptx.cost import Cost
from limbsmith.ptx.words import WORD_BYTES, vector_words


class Slot(NamedTuple):
    """One scalar of a parameter, under its names in PTX, in C++ and in memory."""

    register: str
    expression: str
    offset: int
    bits: int = 32


@dataclass(frozen=True)
class Parameter:
    name: str
    cpp_type: str
    slots: tuple[Slot, ...]
    """Empty if the parameter is there only for its type."""
    alignment: int = 4

    @property
    def registers(self) -> list[str]:
        return [slot.register for slot in self.slots]

    @property
    def is_scalar(self) -> bool:
        return [slot.expression for slot in self.slots] == [self.name]

    @property
    def size(self) -> int:
        end = self.slots[-1].offset + self.slots[-1].bits // 8
        return -(-end // self.alignment) * self.alignment


def scalar(name: str, cpp_type: str = "Word", bits: int = 32) -> Parameter:
    return Parameter(name, cpp_type, (Slot(name, name, 0, bits),), alignment=bits // 8)


def word_slots(stem: str, owner: str, words: int, first_word: int = 0) -> list[Slot]:
    """Of the Number that C++ calls `owner`, and that starts at that word of its parameter."""
    return [
        Slot(f"{stem}{i}", f"{owner}.word[{i}]", WORD_BYTES * (first_word + i))
        for i in range(words)
    ]


def number_alignment(words: int) -> int:
    return WORD_BYTES * vector_words(words)


def number(name: str, words: int) -> Parameter:
    """Mirrors Number in types.cuh."""
    slots = tuple(word_slots(name, name, words))
    return Parameter(name, f"Number<{words}>", slots, number_alignment(words))


def lane_slice(name: str, words: int, lanes: int) -> Parameter:
    """One lane's `words` of a number. Mirrors SliceOf in types.cuh."""
    whole = number(name, words)
    return replace(whole, cpp_type=f"internal::LaneSlice<{words}, {lanes}>") if lanes > 1 else whole


class Contract(NamedTuple):
    equation: str
    needs: str
    gives: str


@dataclass(frozen=True)
class Routine:
    name: str
    contract: Contract
    output: Parameter | None
    inputs: Sequence[Parameter]
    code: Code
    results: Sequence[str]
    """The registers that hold the output's slots when the code ends."""
    least_wide_multiplies: int = 0
    """What the schoolbook method cannot do without."""

    @cached_property
    def cost(self) -> Cost:
        return Cost.of(self.code.instructions)

    @property
    def has_side_effects(self) -> bool:
        """Whether the compiler must leave each call where it stands."""
        return bool(self.cost.memory_accesses or self.cost.exchanges)

    @cached_property
    def loads(self) -> list[tuple[Parameter, Slot]]:
        """The input slots that the code reads."""
        operands = {operand for line in self.code.instructions for operand in line.operands}
        names = set(re.findall(r"\w+", " ".join([*operands, *self.results])))
        return [(p, slot) for p in self.inputs for slot in p.slots if slot.register in names]

    @property
    def stores(self) -> list[tuple[Slot, str]]:
        """Each output slot with the register that it comes from."""
        return list(zip(self.output.slots if self.output else (), self.results, strict=True))
