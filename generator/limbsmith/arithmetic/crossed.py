"""A 64 x 64 to 128-bit multiply whose halves are added crosswise."""

from limbsmith.ptx.code import ZERO, Code
from limbsmith.ptx.routine import Contract, Routine, number


def _product(code: Code, stem: str, x: str, y: str) -> list[str]:
    return [code.assign(f"mul.{half}.u32", f"{stem}_{half}", x, y) for half in ("lo", "hi")]


def mul_add_crossed() -> Routine:
    code, x, y, a = Code(), number("x", 2), number("y", 2), number("a", 4)
    (x0, x1), (y0, y1) = x.registers, y.registers

    code.comment("The two products at the odd position, with their carry.")
    middle = _product(code, "middle", x0, y1)
    with code.carry_chain() as chain:
        chain.mad("lo", middle[0], x1, y0, middle[0])
        chain.mad("hi", middle[1], x1, y0, middle[1])
        middle.append(chain.add("middle_carry", ZERO, ZERO))
    code.comment("Add them to those at the even positions.")
    product = _product(code, "low", x0, y0) + _product(code, "high", x1, y1)
    with code.carry_chain() as chain:
        for word, addend in zip(product[1:], middle, strict=True):
            chain.add(word, word, addend)
    code.comment("Each half of the product joins the other half of a.")
    result = []
    for half in (0, 2):
        with code.carry_chain() as chain:
            result += [chain.add(f"r{i}", a.registers[i], product[i ^ 2]) for i in (half, half + 1)]

    contract = Contract(
        equation="r0 = a0 + hi, r1 = a1 + lo, in 64-bit halves, where x * y = hi * 2^64 + lo",
        needs="nothing",
        gives="each half modulo 2^64, with no carry between them. r may be the same object as a",
    )
    return Routine("mul_add_crossed", contract, number("r", 4), (x, y, a), code, result, 4)
