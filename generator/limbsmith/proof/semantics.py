"""What each instruction does, as the PTX manual defines it, to values that are polynomials.

A register's polynomial always equals its 32 bits, read as an unsigned integer.
"""

import operator
import re
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import NamedTuple, Self

from limbsmith.proof.facts import WORD, WORD_BITS, Facts
from limbsmith.proof.polynomial import Polynomial, constant
from limbsmith.ptx.code import Instruction

_ONES = WORD - 1
_SUM = re.compile(r"(add|sub|mad)(c?)(?:\.(lo|hi))?(\.cc)?\.u32")
_IMMEDIATE = re.compile(r"-?(?:0[xX][0-9a-fA-F]{1,8}|[1-9][0-9]{0,9}|0)")


class UnprovedError(Exception):
    """The reason, and the index of the instruction at which the proof stopped, if known."""

    def __init__(self, reason: str, step: int | None = None) -> None:
        super().__init__(reason)
        self.step = step


class UndecidedError(UnprovedError):
    """The instruction can be followed only once more is known of these values."""

    def __init__(self, reason: str, *values: Polynomial) -> None:
        super().__init__(reason)
        self.values = values


def slot_operand(slot: str) -> str:
    """The operand that stands for a word of a parameter. No register can have this name."""
    return f"<{slot}>"


@cache
def immediate(operand: str) -> int | None:
    is_word = _IMMEDIATE.fullmatch(operand) and -WORD // 2 <= int(operand, 0) < WORD
    return int(operand, 0) % WORD if is_word else None


class _Flag(NamedTuple):
    is_borrow: bool
    value: Polynomial


class Thread:
    """One thread's registers, for all the inputs that the facts allow."""

    def __init__(self, facts: Facts, registers: Mapping[str, Polynomial | bool]) -> None:
        self.facts = facts
        self.registers = dict(registers)
        self.flag: _Flag | None = None

    def under(self, facts: Facts) -> Self:
        twin = type(self)(facts, self.registers)
        twin.flag = self.flag
        return twin

    def execute(self, instruction: Instruction) -> None:
        """If this raises, the registers and the flag are as they were."""
        opcode, operands, guard = instruction
        sources, operation = _decode(opcode)
        if len(operands) != 1 + len(sources):
            raise UnprovedError(f"{opcode} takes {1 + len(sources)} operands")
        if guard:
            raise UnprovedError("the prover does not know guards")
        values = [read(self, name) for read, name in zip(sources, operands[1:], strict=True)]
        self.registers[operands[0]] = operation(self, *values)

    def word(self, operand: str) -> Polynomial:
        value = self.registers.get(operand)
        if isinstance(value, Polynomial):
            return value
        if (number := immediate(operand)) is not None:
            return constant(number)
        raise UnprovedError(f"{operand} is read, but no word has been written to it")

    def predicate(self, operand: str) -> bool:
        value = self.registers.get(operand)
        if isinstance(value, bool):
            return value
        raise UnprovedError(f"{operand} is read, but no predicate has been written to it")

    def known(self, value: Polynomial) -> int | None:
        least, most = self.facts.span(value)
        return least if least == most else None


def _multiply(half: str, thread: Thread, x: Polynomial, y: Polynomial) -> Polynomial:
    product = x * y
    low, high = thread.facts.split(product)
    if x.terms == y.terms:
        thread.facts.cap(low, WORD - 4)  # no square is 5, 6 or 7 modulo 8
    elif all(coefficient % 2 == 0 for coefficient in product.terms.values()):
        thread.facts.cap(low, WORD - 2)
    return low if half == "lo" else high


def _sum(
    subtracts: bool, takes: bool, gives: bool, thread: Thread, x: Polynomial, y: Polynomial
) -> Polynomial:
    if takes:
        if thread.flag is None:
            raise UnprovedError("the carry flag is read before it is set")
        if thread.flag.is_borrow != subtracts:
            raise UnprovedError("the flag passes between an addition and a subtraction")
        y += thread.flag.value
    low, high = thread.facts.split(x + WORD - y) if subtracts else thread.facts.new_split(x + y)
    if gives:
        thread.flag = _Flag(subtracts, constant(1) - high if subtracts else high)
    return low


def _count(thread: Thread, value: Polynomial) -> int:
    count = thread.known(value)
    if count is None or count >= WORD_BITS:
        raise UnprovedError("the prover knows only shifts by a constant below 32")
    return count


def _shift_left(thread: Thread, x: Polynomial, count: Polynomial) -> Polynomial:
    bits = _count(thread, count)
    return thread.facts.split(x, WORD_BITS - bits)[0] * (1 << bits)


def _shift_right(thread: Thread, x: Polynomial, count: Polynomial) -> Polynomial:
    return thread.facts.split(x, _count(thread, count))[1]


def _shift_signed(thread: Thread, x: Polynomial, count: Polynomial) -> Polynomial:
    sign = thread.facts.split(x, WORD_BITS - 1)[1]
    return _shift_right(thread, x, count) + sign * (WORD - (WORD >> _count(thread, count)))


def _funnel(thread: Thread, low: Polynomial, high: Polynomial, count: Polynomial) -> Polynomial:
    moved_in = thread.facts.split(low, WORD_BITS - _count(thread, count))[1]
    return _shift_left(thread, high, count) + moved_in


def _mask(thread: Thread, x: Polynomial, y: Polynomial) -> tuple[bool, Polynomial]:
    """Whether the operand that is a mask is all ones rather than zero; and the other operand."""
    for mask, other in ((x, y), (y, x)):
        if (value := thread.known(mask)) in (0, _ONES):
            return value == _ONES, other
    raise UndecidedError("neither operand is shown to be zero or all ones", x, y)


def _and(thread: Thread, x: Polynomial, y: Polynomial) -> Polynomial:
    """A mask gets its cases even beside a constant, since later carries may hang on its bit."""
    for value in (x, y):
        if thread.known(value) is None and thread.facts.sole_bit(value) is not None:
            raise UndecidedError("the mask is not known", value)
    ones, other = _mask(thread, x, y)
    return other if ones else constant(0)


def _xor(thread: Thread, x: Polynomial, y: Polynomial) -> Polynomial:
    ones, other = _mask(thread, x, y)
    return constant(_ONES) - other if ones else other


def _minimum(thread: Thread, x: Polynomial, y: Polynomial) -> Polynomial:
    """The lesser of x and 1 is the borrow out of 0 - x."""
    if thread.known(y) != 1:
        raise UnprovedError("the prover knows only the minimum with 1")
    return y - thread.facts.split(constant(WORD) - x)[1]


def _compare(
    relation: Callable[[int, int], bool], thread: Thread, x: Polynomial, y: Polynomial
) -> bool:
    least, most = thread.facts.span(x - y)
    outcomes = {relation(gap, 0) for gap in (least, 0, most) if least <= gap <= most}
    if len(outcomes) > 1:
        raise UndecidedError("the comparison is not shown to follow from a carry", x, y)
    return outcomes.pop()


class _Meaning(NamedTuple):
    sources: tuple[Callable[[Thread, str], Polynomial | bool], ...]
    operation: Callable[..., Polynomial | bool]


def _on_words(count: int, operation: Callable[..., Polynomial | bool]) -> _Meaning:
    return _Meaning((Thread.word,) * count, operation)


_MEANINGS = {
    "mov.u32": _on_words(1, lambda thread, x: x),
    "mul.lo.u32": _on_words(2, partial(_multiply, "lo")),
    "mul.hi.u32": _on_words(2, partial(_multiply, "hi")),
    "shl.b32": _on_words(2, _shift_left),
    "shr.u32": _on_words(2, _shift_right),
    "shr.s32": _on_words(2, _shift_signed),
    "shf.l.wrap.b32": _on_words(3, _funnel),
    "and.b32": _on_words(2, _and),
    "xor.b32": _on_words(2, _xor),
    "min.u32": _on_words(2, _minimum),
    "selp.u32": _Meaning(
        (Thread.word, Thread.word, Thread.predicate), lambda thread, x, y, holds: x if holds else y
    ),
    **{
        f"setp.{name}.u32": _on_words(2, partial(_compare, getattr(operator, name)))
        for name in ("eq", "ne", "lt", "gt", "ge")
    },
}


@cache
def _decode(opcode: str) -> _Meaning:
    if opcode in _MEANINGS:
        return _MEANINGS[opcode]
    match = _SUM.fullmatch(opcode)
    if not match or (match[1] == "mad") != bool(match[3]):
        raise UnprovedError(f"the prover does not know {opcode}")
    name, takes, half, gives = match.groups()
    add = partial(_sum, name == "sub", bool(takes), bool(gives))
    if name != "mad":
        return _on_words(2, add)
    multiply = partial(_multiply, half)
    return _on_words(3, lambda thread, x, y, z: add(thread, multiply(thread, x, y), z))
