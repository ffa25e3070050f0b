"""Montgomery's product, with M, the product of the first base, as its radix.

The quotient q = -a b / n mod M is linear in the bytes of a b's residues in the first base. So is
q n in the second base, and one matrix product gives it, for a q that is left unreduced. That makes
r = (a b + q n) / M in the second base. Another matrix product takes r back to the first, too large
by a multiple of the second base's product; a tile of fractions tells which multiple.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from limbsmith.ptx import warpgroup
from limbsmith.ptx.code import ZERO, Code
from limbsmith.ptx.routine import Contract, Routine
from limbsmith.rns import slots
from limbsmith.rns.bases import LOW_BITS, MOST_TERMS, PRIME_BITS, Bases, Constant
from limbsmith.rns.slots import Slots

_HIGH_BITS = PRIME_BITS - LOW_BITS
_ROWS = (0, 1)
_TILES_AT_ONCE, _TILES_AT_ONCE_IF_CRAMPED = 10, 7
"""Each has eight registers of sums."""
_MOST_SLOTS_WITH_ROOM = 13
"""Beyond, ECM's ladder has no registers to start one group of tiles before the last is used up."""


def _weigh(
    code: Code, bases: Bases, rows: Sequence[Sequence[str]], matrix: int, tiles: int
) -> Iterator[tuple[int, int, list[str]]]:
    """Yields each tile and row with its four sums, as they come from the tensor cores."""
    zero = code.assign("mov.u32", "zero", ZERO)
    words = [word for slot in zip(*rows, strict=True) for word in slot] + [zero, zero]
    is_cramped = bases.slots > _MOST_SLOTS_WITH_ROOM
    parts = -(-tiles // (_TILES_AT_ONCE_IF_CRAMPED if is_cramped else _TILES_AT_ONCE))
    for first, end in pairwise(tiles * i // parts for i in range(parts + 1)):
        if is_cramped:
            slots.end_basic_block(code)
        steps = [
            (words[4 * step :][:4], matrix + (step * tiles + first) * warpgroup.TILE_BYTES)
            for step in range(bases.steps)
        ]
        sums = warpgroup.multiply(code, "tiles", steps, end - first)
        for tile, own in enumerate(sums, start=first):
            yield from ((tile, row, own[row]) for row in _ROWS)


def _join(code: Code, name: str, parts: Sequence[str], bits: int = 8) -> str:
    lower, upper = parts
    return code.assign("add.u32", name, code.assign("shl.b32", "shifted", upper, str(bits)), lower)


def _to_second_base(
    code: Code, bases: Bases, xs: Sequence[Sequence[str]], ys: Sequence[Sequence[str]]
) -> list[list[str]]:
    each, size = Slots(code, bases), bases.slots
    code.comment("Multiply in the first base.")
    products: list[list[str]] = [[], []]
    for slot in range(size):
        for row in _ROWS:
            whole = each.multiply_add(xs[row][slot], ys[row][slot])
            products[row].append(each.divide(f"product{row}_{slot}", whole, slot))
    code.comment("Weigh those bytes into q n, and add the product in the second base.")
    results: list[list[str]] = [[], []]
    for tile, row, sums in _weigh(code, bases, products, 0, size):
        slot = size + tile
        weighed = [_join(code, "low", sums[:2]), _join(code, "high", sums[2:])]
        whole = each.multiply_add(xs[row][slot], ys[row][slot], weighed)
        results[row].append(each.below_twice(each.divide(f"r{row}_{slot}", whole, slot), slot))
    return results


def _to_first_base(code: Code, bases: Bases, second: Sequence[Sequence[str]]) -> list[list[str]]:
    each = Slots(code, bases)
    code.comment("Weigh the result's bytes. The first base's scale makes each excess count as 1.")
    results: list[list[str]] = [[], []]
    for tile, row, sums in _weigh(code, bases, second, bases.second_matrix, bases.slots + 1):
        low, high = _join(code, "low", sums[:2], LOW_BITS - 8), _join(code, "high", sums[2:])
        excess, slot = f"excess{row}", tile - 1
        if tile == 0:
            code.assign("add.u32", high, high, code.assign("shr.u32", low, low, str(LOW_BITS)))
            code.assign("add.u32", high, high, str(1 << _HIGH_BITS - 1))
            code.assign("shr.u32", excess, high, str(_HIGH_BITS))
            continue
        total = _join(code, "total", [code.assign("add.u32", low, low, excess), high], LOW_BITS)
        quotient = code.assign("shr.u32", "q", high, str(_HIGH_BITS))
        negated = each.constant(Constant.NEGATED, slot)
        result = code.assign("mad.lo.u32", f"r{row}_{slot}", quotient, negated, total)
        if bases.estimate_may_fall_short:
            each.least(result, "add.u32", Constant.NEGATED, slot)
        results[row].append(result)
    return results


def mont_mul(bases: Bases, needs: str) -> Routine:
    code, a, b = Code(), slots.pair("a", bases), slots.pair("b", bases)
    xs, ys = ([p.registers[: 2 * bases.slots], p.registers[2 * bases.slots :]] for p in (a, b))
    code.comment("Keep ptxas from merging products, and from keeping every tile's descriptor.")
    zero = slots.end_basic_block(code)
    code.assign("add.u32", "tiles", warpgroup.describe(code, "table"), zero)
    second = _to_second_base(code, bases, xs, ys)
    first = _to_first_base(code, bases, second)
    contract = Contract(
        equation="r = a * b / M mod n, for both numbers of each pair",
        needs=f"|a|, |b| <= {MOST_TERMS} B, with B = {2 * bases.byte_sum} n; {needs}",
        gives="|r| <= B",
    )
    results = [*first[0], *second[0], *first[1], *second[1]]
    inputs = (a, b, slots.modulus(bases))
    return Routine("mont_mul", contract, slots.pair("r", bases), inputs, code, results)
