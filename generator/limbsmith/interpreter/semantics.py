"""What each instruction does, as the PTX manual defines it."""

import re
from collections.abc import Callable
from functools import cache

import numpy as np

from limbsmith.errors import Error
from limbsmith.interpreter.machine import Lanes, Machine

Step = Callable[..., None]
"""Takes the machine, then the instruction's operands."""

_CARRY = "the carry flag"
_MASK, _BITS, _ONE = np.uint64(2**32 - 1), np.uint64(32), np.uint64(1)
_BYTE = np.uint64(0xFF)
_CARRY_OPCODE = re.compile(r"(add|sub|mad)(c?)(?:\.(lo|hi))?(\.cc)?\.u32")


def _signed(x: Lanes) -> Lanes:
    return x.astype(np.uint32).view(np.int32).astype(np.uint64)


def _dot_product(x: Lanes, y: Lanes, total: Lanes) -> Lanes:
    for shift in np.arange(0, 32, 8, dtype=np.uint64):
        total = total + (x >> shift & _BYTE) * (y >> shift & _BYTE)
    return total & _MASK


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
    "dp4a.u32.u32": _dot_product,
    "xor.b32": lambda x, y: x ^ y,
    "and.b32": lambda x, y: x & y,
    "shl.b32": lambda x, count: x << count & _MASK,
    "shr.s32": lambda x, count: _signed(x) >> count & _MASK,
    "shf.l.wrap.b32": lambda low, high, count: (high << _BITS | low) << count % _BITS >> _BITS,
    "setp.ne.u32": lambda x, y: (x != y).astype(np.uint64),
    "setp.lt.u64": lambda x, y: (x < y).astype(np.uint64),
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


def _load_shared(machine: Machine, target: str, address: str) -> None:
    loaded = np.zeros_like(machine["0"])
    for thread in machine.active:
        loaded[thread] = machine.words_at("shared", address, thread, 1)[0]
    machine[target] = loaded


def _store_vector(machine: Machine, address: str, vector: str) -> None:
    sources = [machine[source] for source in re.findall(r"\w+", vector)]
    for thread in machine.active:
        machine.words_at("global", address, thread, 4)[:] = [source[thread] for source in sources]


def _atomic_add(machine: Machine, target: str, address: str, addend: str) -> None:
    earlier = np.zeros_like(machine[addend])
    for thread in machine.active:
        cell = machine.words_at("global", address, thread, 2).view(np.uint64)
        earlier[thread] = cell[0]
        cell += machine[addend][thread]
    machine[target] = earlier


_MEMORY_STEPS: dict[str, Step] = {
    "ld.shared.u32": _load_shared,
    "st.global.v4.u32": _store_vector,
    "atom.global.add.u64": _atomic_add,
}


@cache
def decode(opcode: str) -> Step:
    if opcode in _MEMORY_STEPS:
        return _MEMORY_STEPS[opcode]
    if opcode in _FUNCTIONS:
        return _pure(_FUNCTIONS[opcode])
    if match := _CARRY_OPCODE.fullmatch(opcode):
        return _with_carry(*match.groups())
    raise Error(f"the interpreter does not know {opcode}")
