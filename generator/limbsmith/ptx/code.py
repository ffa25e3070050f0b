"""PTX as a list of instructions, and the means to build one."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from limbsmith.ptx.words import VECTOR_WORDS, split_words

ZERO = "0"
ONE = "1"
ONES = "0xFFFFFFFF"


def literal(word: int) -> str:
    return str(word) if word < 10 else f"0x{word:X}"


def literals(value: int, count: int) -> list[str]:
    return [literal(word) for word in split_words(value, count)]


def registers(stem: str, count: int) -> list[str]:
    return [f"{stem}{index}" for index in range(count)]


def padded(words: Sequence[str], size: int) -> list[str]:
    return [*words, *[ZERO] * (size - len(words))]


def padded_to_vectors(words: Sequence[str]) -> list[str]:
    return padded(words, len(words) + -len(words) % VECTOR_WORDS)


class Instruction(NamedTuple):
    opcode: str
    operands: tuple[str, ...]
    guard: str | None = None

    def __str__(self) -> str:
        guard = f"@{self.guard} " if self.guard else ""
        return f"{guard}{self.opcode} {', '.join(self.operands)}".rstrip() + ";"


class Comment(NamedTuple):
    text: str

    def __str__(self) -> str:
        return f"// {self.text}"


class LoopStart(NamedTuple):
    label: str

    def __str__(self) -> str:
        return f'{self.label}: .pragma "nounroll";'


def vector(registers: Iterable[str]) -> str:
    return f"{{{', '.join(registers)}}}"


class Code:
    """A routine's body, with the type of every register that it writes."""

    def __init__(self) -> None:
        self.lines: list[Instruction | Comment | LoopStart] = []
        self.registers: dict[str, str] = {}
        self.loops: list[tuple[slice, int]] = []
        """Each loop's lines and rounds. Loops do not nest."""
        self._guard: str | None = None

    @property
    def instructions(self) -> list[Instruction]:
        """What a thread executes: a loop's body comes once for each round."""
        repeats = [self.lines[body] * (rounds - 1) for body, rounds in self.loops]
        return [x for lines in (self.lines, *repeats) for x in lines if isinstance(x, Instruction)]

    def comment(self, text: str) -> None:
        self.lines.append(Comment(text))

    def emit(self, opcode: str, *operands: str) -> None:
        self.lines.append(Instruction(opcode, operands, self._guard))

    def assign(self, opcode: str, target: str, *sources: str, kind: str = "u32") -> str:
        """Append an instruction that writes the register `target`, and return its name."""
        self.registers[target] = kind
        self.emit(opcode, target, *sources)
        return target

    def assign_vector(self, opcode: str, targets: Sequence[str], *sources: str) -> list[str]:
        self.registers |= dict.fromkeys(targets, "u32")
        self.emit(opcode, vector(targets), *sources)
        return list(targets)

    def test(self, relation: str, target: str, x: str, y: str) -> str:
        """A predicate: whether x and y, as words, are in a relation such as "ne"."""
        return self.assign(f"setp.{relation}.u32", target, x, y, kind="pred")

    def repeat(self, counter: str, rounds: int, *, rolled: bool = True) -> Iterator[str]:
        """Yields each round's number; or, if rolled, once the register that holds it.

        What one round hands to the next must therefore be in the same registers as it found.
        """
        if not rolled:
            yield from map(str, range(rounds))
            return
        self.assign("mov.u32", counter, ZERO)
        first, label = len(self.lines), f"next_{counter}"
        self.lines.append(LoopStart(label))
        yield counter
        self.assign("add.u32", counter, counter, "1")
        with self.guarded(self.test("ne", "more", counter, str(rounds))):
            self.emit("bra.uni", label)
        self.loops.append((slice(first, len(self.lines)), rounds))

    @contextmanager
    def guarded(self, predicate: str) -> Iterator[None]:
        """What is emitted meanwhile runs only in the threads where the predicate holds."""
        self._guard = predicate
        yield
        self._guard = None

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
