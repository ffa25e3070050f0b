"""The carry chains on plain numbers, from which the header's templates make other operations."""

from collections.abc import Sequence

from limbsmith.arithmetic import products
from limbsmith.arithmetic.accumulator import Accumulator
from limbsmith.arithmetic.additive import add_words
from limbsmith.ptx.code import ONES, ZERO, Code, padded, registers
from limbsmith.ptx.routine import Contract, Parameter, Routine, number, scalar
from limbsmith.ptx.words import WORD_BITS


def _routine(
    name: str,
    equation: str,
    inputs: Sequence[Parameter],
    code: Code,
    results: Sequence[str],
    *,
    needs: str = "nothing",
    wide_multiplies: int = 0,
) -> Routine:
    contract = Contract(equation, needs, gives="all of r, which may overlap an input")
    output = number("r", len(results))
    return Routine(name, contract, output, inputs, code, results, wide_multiplies)


def _with_flag(name: str, equation: str, flag: str, words: int) -> Routine:
    """The flag enters the chain through an instruction that overflows just if it is set."""
    code, a, b = Code(), number("a", words), number("b", words)
    columns = zip(
        registers("t", words + 1),
        padded(a.registers, words + 1),
        padded(b.registers, words + 1),
        strict=True,
    )
    with code.carry_chain() as chain:
        link, trigger = (chain.add, ONES) if flag == "carry" else (chain.sub, ZERO)
        link("unused", trigger, flag)
        total = [link(*column) for column in columns]
    return _routine(name, equation, (a, b, scalar(flag)), code, total, needs=f"{flag} is 0 or 1")


def add_carry(words: int) -> Routine:
    return _with_flag("add_carry", "r = a + b + carry", "carry", words)


def sub_borrow(words: int) -> Routine:
    equation = "r = a - b - borrow, in two's complement"
    return _with_flag("sub_borrow", equation, "borrow", words)


def mul_word(words: int) -> Routine:
    code, a, w = Code(), number("a", words), scalar("w")
    total = products.product(code, "", a.registers, w.registers)
    return _routine("mul_word", "r = a * w", (a, w), code, total, wide_multiplies=words)


def mul_low(words: int) -> Routine:
    code, a, b = Code(), number("a", words), number("b", words)
    total = Accumulator(code)
    total.limit = words
    for i, factor in enumerate(b.registers[:-1]):
        total.add_row(i, a.registers[: words - 1 - i], factor)
    *low, top = add_words(code, *total.addends(0), words)
    code.comment("The top word's products need only their low halves.")
    for x, y in zip(a.registers, reversed(b.registers), strict=True):
        code.assign("mad.lo.u32", top, x, y, top)
    equation, least = f"r = a * b mod 2^{WORD_BITS * words}", words * (words - 1) // 2
    return _routine("mul_low", equation, (a, b), code, [*low, top], wide_multiplies=least)


def mul_wide(words: int) -> Routine:
    code, a, b = Code(), number("a", words), number("b", words)
    total = products.product(code, "", a.registers, b.registers)
    return _routine("mul_wide", "r = a * b", (a, b), code, total, wide_multiplies=words**2)


def sqr_wide(words: int) -> Routine:
    code, a = Code(), number("a", words)
    total, least = products.square(code, "", a.registers), words * (words + 1) // 2
    return _routine("sqr_wide", "r = a * a", (a,), code, total, wide_multiplies=least)


def routines(words: int) -> list[Routine]:
    builders = (add_carry, sub_borrow, mul_word, mul_low, mul_wide, sqr_wide)
    return [build(words) for build in builders]
