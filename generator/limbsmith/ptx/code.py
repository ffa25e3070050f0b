"""Straight-line PTX as a list of instructions, and the means to build one."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

ZERO = "0"


class Instruction(NamedTuple):
    opcode: str
    operands: tuple[str, ...]
    guard: str | None = None

    def __str__(self) -> str:
        guard = f"@{self.guard} " if self.guard else ""
        return f"{guard}{self.opcode} {', '.join(self.operands)};"


class Comment(NamedTuple):
    text: str

    def __str__(self) -> str:
        return f"// {self.text}"


class Code:
    """A routine's body, with the type of every register that it writes."""

    def __init__(self) -> None:
        self.lines: list[Instruction | Comment] = []
        self.registers: dict[str, str] = {}

    @property
    def instructions(self) -> list[Instruction]:
        return [line for line in self.lines if isinstance(line, Instruction)]

    def comment(self, text: str) -> None:
        self.lines.append(Comment(text))

    def assign(self, opcode: str, target: str, *sources: str, kind: str = "u32") -> str:
        """Append an instruction that writes the register `target`, and return its name."""
        self.registers[target] = kind
        self.lines.append(Instruction(opcode, (target, *sources)))
        return target

    def store(self, opcode: str, address: str, source: str, guard: str | None = None) -> None:
        self.lines.append(Instruction(opcode, (address, source), guard))

    @contextmanager
    def carry_chain(self) -> Iterator["CarryChain"]:
        chain = CarryChain(self)
        yield chain
        chain.cut()


class CarryChain:
    """Links instructions through the carry flag, and picks each one's carry suffixes."""

    def __init__(self, code: Code) -> None:
        self._code = code
        self._last_link: int | None = None

    @property
    def carrying(self) -> bool:
        """Whether the next link takes a carry in."""
        return self._last_link is not None

    def add(self, target: str, x: str, y: str) -> str:
        return self._link("add", "", target, x, y)

    def sub(self, target: str, x: str, y: str) -> str:
        return self._link("sub", "", target, x, y)

    def mad(self, half: str, target: str, x: str, y: str, addend: str) -> str:
        """target = the `half` ("lo" or "hi") of x * y, plus addend and the carry."""
        if addend == ZERO and not self.carrying:
            return self._code.assign(f"mul.{half}.u32", target, x, y)
        return self._link("mad", f".{half}", target, x, y, addend)

    def cut(self) -> None:
        """Drop the last link's carry, which the caller knows to be zero or does not want."""
        if self._last_link is not None:
            last = self._code.lines[self._last_link]
            assert isinstance(last, Instruction)
            self._code.lines[self._last_link] = last._replace(opcode=last.opcode.replace(".cc", ""))
        self._last_link = None

    def _link(self, name: str, half: str, target: str, *sources: str) -> str:
        opcode = f"{name}{'c' if self.carrying else ''}{half}.cc.u32"
        self._last_link = len(self._code.lines)
        return self._code.assign(opcode, target, *sources)
