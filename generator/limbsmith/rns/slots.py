"""What the routines share: their parameters, the primes' constants, and arithmetic on one slot."""

from collections.abc import Sequence

from limbsmith.ptx import warp
from limbsmith.ptx.code import ONES, ZERO, Code, LoopStart, registers
from limbsmith.ptx.routine import Parameter, Slot, number_alignment, word_slots
from limbsmith.ptx.words import VECTOR_WORDS, WORD_BYTES
from limbsmith.rns.bases import LANES, Bases, Constant


def value(name: str, bases: Bases) -> Parameter:
    """Mirrors RnsForm in templates/rns/types.cuh."""
    words = 2 * bases.slots
    slots = tuple(word_slots(name, name, words))
    return Parameter(name, f"internal::RnsForm<{words}>", slots, number_alignment(words))


def pair(name: str, bases: Bases) -> Parameter:
    words = 2 * bases.slots
    slots = (
        *word_slots(f"{name}0_", f"{name}.first", words),
        *word_slots(f"{name}1_", f"{name}.second", words, words),
    )
    kind = f"internal::Both<internal::RnsForm<{words}>>"
    return Parameter(name, kind, slots, number_alignment(words))


def modulus(bases: Bases) -> Parameter:
    slots = (Slot("table", "m.table", 0), Slot("constants", "m.constants", WORD_BYTES))
    return Parameter("m", f"Rns<{bases.words}>::Modulus", slots)


def end_basic_block(code: Code) -> str:
    """A loop of one round, which ptxas cannot see through. Gives a zero that it cannot foresee.

    Without it, ptxas starts each product before the last is finished, and runs out of registers.
    """
    label = f"block{len(code.lines)}"
    rest, zero = code.assign("mov.u32", "rest", "table"), code.assign("mov.u32", "unforeseen", ONES)
    code.lines.append(LoopStart(label))
    code.assign("add.u32", zero, zero, "1")
    warp.barrier(code)
    with code.guarded(code.test("ne", "more", code.assign("shr.u32", rest, rest, "31"), ZERO)):
        code.emit("bra.uni", label)
    return zero


class Slots:
    """Emits one routine's work on single residues."""

    def __init__(self, code: Code, bases: Bases) -> None:
        self._code, self._bases = code, bases
        self._loaded: dict[tuple[Constant, int], list[str]] = {}

    def constant(self, array: Constant, slot: int) -> str:
        """It is loaded with its neighbours where it is first needed.

        The load is volatile, or ptxas would keep all constants in registers throughout a loop.
        """
        index, place = divmod(slot, VECTOR_WORDS)
        if (array, index) not in self._loaded:
            names = registers(f"{array.name.lower()}{index}_", VECTOR_WORDS)
            first = array * self._bases.array_words + LANES * VECTOR_WORDS * index
            self._loaded[array, index] = self._code.assign_vector(
                "ld.volatile.shared.v4.u32", names, warp.at("constants", first)
            )
        return self._loaded[array, index][place]

    def multiply_add(self, x: str, y: str, addend: Sequence[str] = (ZERO, ZERO)) -> list[str]:
        """Two words, which must not overflow."""
        with self._code.carry_chain() as chain:
            return [chain.mad(h, h, x, y, a) for h, a in zip(("lo", "hi"), addend, strict=True)]

    def divide(self, target: str, total: Sequence[str], slot: int) -> str:
        """Two words over 2^32, modulo the slot's prime. It is below their upper one plus p + 1."""
        factor, prime = (self.constant(each, slot) for each in (Constant.FACTOR, Constant.PRIME))
        quotient = self._code.assign("mul.lo.u32", "q", total[0], factor)
        with self._code.carry_chain() as chain:
            chain.mad("lo", "cancelled", quotient, prime, total[0])
            return chain.mad("hi", target, quotient, prime, total[1])

    def least(self, x: str, opcode: str, array: Constant, slot: int) -> str:
        """Changes x by a constant, if that makes it smaller."""
        other = self._code.assign(opcode, "other", x, self.constant(array, slot))
        return self._code.assign("min.u32", x, x, other)

    def below_twice(self, x: str, slot: int) -> str:
        """For an x below 4p."""
        return self.least(x, "sub.u32", Constant.TWICE, slot)
