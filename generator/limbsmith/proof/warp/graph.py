"""Values as a graph of operations on the inputs. What is constant is worked out at once."""

import operator
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TypeAlias

from limbsmith.proof.facts import WORD, WORD_BITS

ONES = WORD - 1


@dataclass(eq=False, slots=True)
class Node:
    """A word, or a flag or predicate as 0 or 1."""

    operation: str
    operands: tuple["Value", ...]
    label: Hashable
    """Tells apart what the operands do not, such as inputs."""
    step: int | None
    """The index of the first instruction that computes it."""
    serial: int


Value: TypeAlias = int | Node


def _permute(low: int, high: int, selector: int) -> int:
    both = (high << WORD_BITS | low).to_bytes(8, "little")
    chosen = [(both[selector >> 4 * i & 7], selector >> 4 * i & 8) for i in range(4)]
    return int.from_bytes([-(byte >> 7) & 255 if sign else byte for byte, sign in chosen], "little")


def _dot(total: int, *factors: int) -> int:
    return total + sum(x * y for x, y in zip(factors[::2], factors[1::2], strict=True))


MEANINGS: dict[str, Callable[..., int]] = {
    "sum": lambda x, y, carry: x + y + carry,
    "difference": lambda x, y, borrow: x - y - borrow,
    "mul.lo.u32": operator.mul,
    "mul.hi.u32": lambda x, y: x * y >> WORD_BITS,
    "shl.b32": lambda x, count: x << min(count, WORD_BITS),
    "shr.u32": operator.rshift,
    "shr.s32": lambda x, count: (x - (x >> WORD_BITS - 1) * WORD) >> count,
    "shf.l.wrap.b32": lambda low, high, count: (high * WORD + low) << count % 32 >> WORD_BITS,
    "bfe.u32": lambda x, first, count: x >> (first & 255) & (1 << (count & 255)) - 1,
    "prmt.b32": _permute,
    "min.u32": min,
    "and.b32": operator.and_,
    "or.b32": operator.or_,
    "xor.b32": operator.xor,
    "or.pred": operator.or_,
    "selp.u32": lambda x, y, holds: x if holds else y,
    "byte": lambda x, index: x >> 8 * index & 255,
    "word": lambda *parts: int.from_bytes(parts, "little"),
    "dot": _dot,
    **{f"setp.{name}.u32": getattr(operator, name) for name in ("eq", "ne", "lt", "gt", "ge")},
}
"""Each result is taken modulo 2^32. The node "flag" is the carry or borrow of its one operand."""


def is_a(value: object, operation: str) -> bool:
    return isinstance(value, Node) and value.operation == operation


class Graph:
    def __init__(self) -> None:
        self.step: int | None = None
        """The instruction that new nodes belong to."""
        self._nodes: dict[tuple[str, tuple[Value, ...], Hashable], Node] = {}

    def node(self, operation: str, *operands: Value, label: Hashable = None) -> Node:
        key = (operation, operands, label)
        if (node := self._nodes.get(key)) is None:
            node = self._nodes[key] = Node(*key, self.step, len(self._nodes))
        return node

    def apply(self, operation: str, *operands: Value) -> Value:
        if Node not in map(type, operands):
            return MEANINGS[operation](*operands) % WORD
        if operation == "selp.u32" and isinstance(operands[2], int):
            return operands[0] if operands[2] else operands[1]
        return self.node(operation, *operands)

    def chain(self, operation: str, x: Value, y: Value, flag: Value) -> tuple[Value, Value]:
        """A "sum" or a "difference", and its flag."""
        if isinstance(x, int) and isinstance(y, int) and isinstance(flag, int):
            exact = MEANINGS[operation](x, y, flag)
            return exact % WORD, int(not 0 <= exact < WORD)
        addends = [each for each in (x, y, flag) if each != 0]
        if len(addends) == 1 and (operation == "sum" or x != 0):
            return addends[0], 0
        value = self.node(operation, x, y, flag)
        return value, self.node("flag", value)

    def byte(self, word: Value, index: int) -> Value:
        match word:
            case Node("word", parts):
                return parts[index]
            case Node("shr.u32", (whole, int(count))) if count % 8 == 0 and index + count // 8 < 4:
                return self.byte(whole, index + count // 8)
        return self.apply("byte", word, index)

    def word(self, *parts: Value) -> Value:
        """From four bytes."""
        match parts[0]:
            case Node("byte", (whole, 0)) if parts == tuple(self.byte(whole, i) for i in range(4)):
                return whole
        return self.apply("word", *parts)
