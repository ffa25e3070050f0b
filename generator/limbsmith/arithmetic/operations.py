"""A ring's seven routines, from the parts in which strategies differ."""

from collections.abc import Callable, Sequence

from limbsmith.arithmetic import additive, slices
from limbsmith.arithmetic.ring import Ring
from limbsmith.ptx.code import Code
from limbsmith.ptx.routine import Routine

Product = Callable[[Code, Ring, Sequence[str], Sequence[str]], Sequence[str]]
"""Emits x * y / R in the ring's range. If x and y are the same registers, it is a square."""
Division = Callable[[Code, Ring, Sequence[str]], Sequence[str]]
"""Emits x / R, below n."""


def routines(
    ring: Ring, multiply: Product, divide: Division, multiply_any: Product | None = None
) -> list[Routine]:
    """`multiply_any` is for an x below n and any y, if `multiply` cannot take those."""
    a, b = ring.number("a"), ring.number("b")
    linear = slices if ring.lanes > 1 else additive

    def build(name: str, emit: Callable[..., Sequence[str]], *operands: Sequence[str]) -> Routine:
        code = Code()
        inputs = [parameter for parameter in (a, b) if parameter.registers in operands]
        return ring.routine(name, inputs, code, emit(code, ring, *operands))

    return [
        build("mont_mul", multiply, a.registers, b.registers),
        build("mont_sqr", multiply, a.registers, a.registers),
        linear.mod_add(ring),
        linear.mod_sub(ring),
        linear.mont_mul_word(ring),
        build("to_mont", multiply_any or multiply, ring.r_squared, a.registers),
        build("from_mont", divide, a.registers),
    ]
