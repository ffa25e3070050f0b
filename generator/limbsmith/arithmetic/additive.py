"""Addition, subtraction and the one-word product in one thread, which strategies share."""

from collections.abc import Sequence

from limbsmith.arithmetic.accumulator import Accumulator
from limbsmith.arithmetic.ring import Ring
from limbsmith.ptx.code import ZERO, Code, padded, registers
from limbsmith.ptx.routine import Routine, scalar


def add_words(
    code: Code, xs: Sequence[str], ys: Sequence[str], words: int, stem: str = "t"
) -> list[str]:
    """The low `words` words of x + y; an operand's missing words are zeros."""
    xs, ys = padded(xs, words), padded(ys, words)
    with code.carry_chain() as chain:
        return [chain.add(*row) for row in zip(registers(stem, words), xs, ys, strict=True)]


def subtract_words(
    code: Code, xs: Sequence[str], ys: Sequence[str], stem: str = "diff"
) -> tuple[list[str], str]:
    """x - y in as many words as y, and a word that is all ones if x < y, else zero.

    x may have one more word than y, provided that x - y then fits without it.
    """
    low, top = xs[: len(ys)], xs[len(ys)] if len(xs) > len(ys) else ZERO
    with code.carry_chain() as chain:
        words = [chain.sub(*row) for row in zip(registers(stem, len(ys)), low, ys, strict=True)]
        return words, chain.sub(f"{stem}_borrow", top, ZERO)


def subtract_if_possible(code: Code, value: Sequence[str], multiple: Sequence[str]) -> list[str]:
    """value - multiple, unless that is negative; then value."""
    code.comment("Subtract the modulus, unless that borrows.")
    difference, borrow = subtract_words(code, value, multiple)
    keep = code.test("ne", "keep", borrow, ZERO)
    return [
        code.assign("selp.u32", f"r{i}", value[i], word, keep) for i, word in enumerate(difference)
    ]


def mod_add(ring: Ring) -> Routine:
    code, a, b = Code(), ring.number("a"), ring.number("b")
    total = add_words(code, a.registers, b.registers, ring.words + (not ring.has_spare_bit))
    result = subtract_if_possible(code, total, ring.bound)
    return ring.routine("mod_add", (a, b), code, result)


def mod_sub(ring: Ring) -> Routine:
    code, a, b = Code(), ring.number("a"), ring.number("b")
    difference, borrow = subtract_words(code, a.registers, b.registers)
    code.comment("Add the modulus back if that borrowed.")
    back = [code.assign("and.b32", f"back{i}", word, borrow) for i, word in enumerate(ring.bound)]
    result = add_words(code, difference, back, ring.words)
    return ring.routine("mod_sub", (a, b), code, result)


def mont_mul_word(ring: Ring) -> Routine:
    code, a, w = Code(), ring.number("a"), scalar("w")
    total = Accumulator(code)
    total.limit = ring.words + 1 + (not ring.has_spare_bit)
    total.add_row(0, a.registers, w.name)
    total.cancel_word(0, ring.n, ring.factor)
    value = add_words(code, *total.addends(1), total.limit - 1)
    return ring.routine("mont_mul_word", (a, w), code, subtract_if_possible(code, value, ring.n))
