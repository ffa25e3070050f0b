"""The routines whose cost is linear in the width. They are exact on integers, whatever n is."""

from math import prod

from limbsmith.ptx import warp
from limbsmith.ptx.code import ZERO, Code, literal
from limbsmith.ptx.routine import Contract, Routine, scalar
from limbsmith.ptx.words import WORD_BITS
from limbsmith.rns import slots
from limbsmith.rns.bases import LANES, MOST_TERMS, PRIME_BITS, Bases, Constant
from limbsmith.rns.slots import Slots

_FRACTION_BITS = 22
_NEEDS = "m from bind()"
_GIVES = "r may be the same object as an input"


def _sum(bases: Bases, name: str, sign: str, opcode: str, correction: str) -> Routine:
    code, a, b = Code(), slots.value("a", bases), slots.value("b", bases)
    each = Slots(code, bases)
    results = [
        each.least(code.assign(opcode, f"r{slot}", x, y), correction, Constant.TWICE, slot)
        for slot, (x, y) in enumerate(zip(a.registers, b.registers, strict=True))
    ]
    contract, inputs = Contract(f"r = a {sign} b", _NEEDS, _GIVES), (a, b, slots.modulus(bases))
    return Routine(name, contract, slots.value("r", bases), inputs, code, results)


def _low_word(bases: Bases) -> Routine:
    """By the Chinese remainder theorem in the second base, modulo 2^32."""
    code, a = Code(), slots.value("a", bases)
    each, total, fraction = Slots(code, bases), ZERO, ZERO
    for slot in range(bases.slots, 2 * bases.slots):
        weight = each.constant(Constant.COFACTOR_INVERSE, slot)
        share = each.divide("share", each.multiply_add(a.registers[slot], weight), slot)
        factor = each.constant(Constant.FACTOR, slot)
        total = code.assign("mad.lo.u32", "total", share, factor, total)
        top = code.assign("shr.u32", "top", share, str(PRIME_BITS - _FRACTION_BITS))
        fraction = code.assign("add.u32", "fraction", top, fraction)
    code.comment("Add the lanes' sums. The fraction, rounded, counts the excess.")
    lane = warp.lane_in_warp(code)
    for apart in (1, 2):
        source = code.assign("xor.b32", "source", lane, str(apart))
        for own in (total, fraction):
            code.assign("add.u32", own, own, warp.shuffle(code, "theirs", own, source, LANES))
    code.assign("add.u32", fraction, fraction, str(1 << _FRACTION_BITS - 1))
    excess = code.assign("shr.u32", "excess", fraction, str(_FRACTION_BITS))
    code.assign("add.u32", total, total, excess)
    code.assign("mul.lo.u32", total, total, literal(-prod(bases.second) % 2**WORD_BITS))
    contract = Contract(
        equation="r = a mod 2^32",
        needs=f"|a| <= {MOST_TERMS * 2 * bases.byte_sum} R; all 32 lanes of the warp; {_NEEDS}",
        gives="r in all four lanes",
    )
    return Routine("low_word", contract, scalar("r"), (a, slots.modulus(bases)), code, [total])


def _combine(bases: Bases) -> Routine:
    code, a, b = Code(), slots.value("a", bases), slots.value("b", bases)
    each, results = Slots(code, bases), []
    for slot, (x, y) in enumerate(zip(a.registers, b.registers, strict=True)):
        whole = each.multiply_add(y, "v", each.multiply_add(x, "u"))
        results.append(each.below_twice(each.divide(f"r{slot}", whole, slot), slot))
    contract = Contract(
        equation="r = (a * u + b * v) / 2^32",
        needs=f"the division is exact; b's residues are below their primes; {_NEEDS}",
        gives=_GIVES,
    )
    inputs = (a, scalar("u"), b, scalar("v"), slots.modulus(bases))
    return Routine("combine", contract, slots.value("r", bases), inputs, code, results)


def routines(bases: Bases) -> list[Routine]:
    return [
        _sum(bases, "mod_add", "+", "add.u32", "sub.u32"),
        _sum(bases, "mod_sub", "-", "sub.u32", "add.u32"),
        _low_word(bases),
        _combine(bases),
    ]
