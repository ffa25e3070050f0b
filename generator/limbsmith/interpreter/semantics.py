"""What each instruction does, as the PTX manual defines it."""

import re
from collections.abc import Callable
from functools import cache

import numpy as np

from limbsmith.errors import Error
from limbsmith.interpreter import memory, warps
from limbsmith.interpreter.machine import Lanes, Machine, Step

_CARRY = "the carry flag"
_MASK, _BITS, _ONE = np.uint64(2**32 - 1), np.uint64(32), np.uint64(1)
_BYTE, _SIGN = np.uint64(0xFF), np.uint64(2**31)
_CARRY_OPCODE = re.compile(r"(add|sub|mad)(c?)(?:\.(lo|hi))?(\.cc)?\.u32")


def _signed(x: Lanes) -> Lanes:
    return x.astype(np.uint32).view(np.int32).astype(np.uint64)


def _dot_product(x: Lanes, y: Lanes, total: Lanes) -> Lanes:
    for shift in np.arange(0, 32, 8, dtype=np.uint64):
        total = total + (x >> shift & _BYTE) * (y >> shift & _BYTE)
    return total & _MASK


def _permute(x: Lanes, y: Lanes, selector: Lanes) -> Lanes:
    if np.any(selector & np.uint64(0x8888)):
        raise Error("the interpreter does not know prmt's sign extension")
    both, result = y << _BITS | x, np.zeros_like(x)
    for place in np.arange(4, dtype=np.uint64):
        byte = both >> (selector >> np.uint64(4) * place & np.uint64(7)) * np.uint64(8) & _BYTE
        result |= byte << place * np.uint64(8)
    return result


def _comparison(relation: np.ufunc) -> Callable[[Lanes, Lanes], Lanes]:
    return lambda x, y: relation(x, y).astype(np.uint64)


_FUNCTIONS: dict[str, Callable[..., Lanes]] = {
    "mov.u32": lambda x: x,
    "mov.u64": lambda x: x,
    "ld.param.u32": lambda x: x,
    "ld.param.u64": lambda x: x,
    "cvta.to.global.u64": lambda x: x,
    "st.param.u32": lambda x: x,
    "mul.lo.u32": lambda x, y: x * y & _MASK,
    "mul.hi.u32": lambda x, y: x * y >> _BITS,
    "mad.lo.u64": lambda x, y, z: x * y + z,
    "mad.wide.u32": lambda x, y, z: x * y + z,
    "dp4a.u32.u32": _dot_product,
    "min.u32": np.minimum,
    "max.s32": lambda x, y: np.maximum(x ^ _SIGN, y ^ _SIGN) ^ _SIGN,
    "xor.b32": lambda x, y: x ^ y,
    "and.b32": lambda x, y: x & y,
    "or.b32": lambda x, y: x | y,
    "and.pred": lambda x, y: x & y,
    "or.pred": lambda x, y: x | y,
    "prmt.b32": _permute,
    "bfe.u32": lambda x, first, count: x >> first & (_ONE << count) - _ONE,
    "shr.u32": lambda x, count: x >> count,
    "shl.b32": lambda x, count: x << count & _MASK,
    "shr.s32": lambda x, count: _signed(x) >> count & _MASK,
    "shf.l.wrap.b32": lambda low, high, count: (high << _BITS | low) << count % _BITS >> _BITS,
    "setp.eq.u32": _comparison(np.equal),
    "setp.ne.u32": _comparison(np.not_equal),
    "setp.lt.u32": _comparison(np.less),
    "setp.lt.u64": _comparison(np.less),
    "setp.gt.u32": _comparison(np.greater),
    "setp.ge.u32": _comparison(np.greater_equal),
    "selp.u32": lambda x, y, predicate: np.where(predicate, x, y),
}


def _pure(function: Callable[..., Lanes]) -> Step:
    def step(machine: Machine, target: str, *sources: str) -> None:
        machine[target] = function(*[machine[source] for source in sources])

    return step


def _with_carry(name: str, takes_carry: str, half: str | None, gives_carry: str | None) -> Step:
    combine = np.subtract if name == "sub" else np.add
    multiply = _FUNCTIONS[f"mul.{half}.u32"] if name == "mad" else None

    def step(machine: Machine, target: str, *sources: str) -> None:
        first = machine[sources[0]]
        if multiply:
            first = multiply(first, machine[sources[1]])
        total = combine(first, machine[sources[-1]])
        if takes_carry:
            total = combine(total, machine[_CARRY])
        if gives_carry:
            machine[_CARRY] = total >> _BITS & _ONE
        machine[target] = total & _MASK

    return step


def _move_halves(machine: Machine, target: str, source: str) -> None:
    if target.startswith("{"):
        machine.set_vector(target, [machine[source] & _MASK, machine[source] >> _BITS])
    else:
        low, high = machine.vector(source)
        machine[target] = high << _BITS | low


@cache
def decode(opcode: str) -> Step:
    if opcode in _FUNCTIONS:
        return _pure(_FUNCTIONS[opcode])
    if match := _CARRY_OPCODE.fullmatch(opcode):
        return _with_carry(*match.groups())
    if step := ({"mov.b64": _move_halves} | memory.STEPS | warps.STEPS).get(opcode):
        return step
    raise Error(f"the interpreter does not know {opcode}")
