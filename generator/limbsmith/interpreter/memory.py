"""What loads, stores and atomic operations do."""

from functools import partial

import numpy as np

from limbsmith.interpreter.machine import Lanes, Machine, Step
from limbsmith.ptx.words import WORD_BYTES

_SHAPES = {"": 1, ".v2": 2, ".v4": 4}


def read_shared(machine: Machine, address: str, count: int) -> Lanes:
    """Row i has word i of each thread's vector."""
    first = machine.addresses("shared", address, WORD_BYTES * count) // WORD_BYTES
    words = first + np.arange(count)[:, None]
    machine.races.read(words, machine.active)
    loaded = np.zeros((count, len(machine.threads)), np.uint64)
    loaded[:, machine.active] = machine.memory["shared"][words]
    return loaded


def _load(count: int, machine: Machine, target: str, address: str) -> None:
    machine.set_vector(target, read_shared(machine, address, count))


def _store(space: str, count: int, machine: Machine, address: str, source: str) -> None:
    first = machine.addresses(space, address, WORD_BYTES * count) // WORD_BYTES
    words = first + np.arange(count)[:, None]
    if space == "shared":
        machine.races.write(words, machine.active)
    machine.memory[space][words] = np.array(machine.vector(source))[:, machine.active]


def _load_byte(machine: Machine, target: str, address: str) -> None:
    places = machine.addresses("shared", address, 1)
    machine.races.read(places // WORD_BYTES, machine.active)
    loaded = np.zeros(len(machine.threads), np.uint64)
    loaded[machine.active] = machine.memory["shared"].view(np.uint8)[places]
    machine[target] = loaded


def _store_byte(machine: Machine, address: str, source: str) -> None:
    """Threads may share a word here, so this is not checked for races."""
    values = machine[source][machine.active].astype(np.uint8)
    machine.memory["shared"].view(np.uint8)[machine.addresses("shared", address, 1)] = values


def _atomic_add(machine: Machine, target: str, address: str, addend: str) -> None:
    earlier = np.zeros_like(machine[addend])
    for thread, byte in zip(machine.active, machine.addresses("global", address, 8), strict=True):
        cell = machine.memory["global"][byte // WORD_BYTES :][:2].view(np.uint64)
        earlier[thread] = cell[0]
        cell += machine[addend][thread]
    machine[target] = earlier


STEPS: dict[str, Step] = {
    **{f"ld.shared{shape}.u32": partial(_load, count) for shape, count in _SHAPES.items()},
    **{
        f"st.{space}{shape}.u32": partial(_store, space, count)
        for space in ("global", "shared")
        for shape, count in _SHAPES.items()
    },
    "ld.volatile.shared.v4.u32": partial(_load, 4),
    "ld.shared.u8": _load_byte,
    "st.shared.u8": _store_byte,
    "atom.global.add.u64": _atomic_add,
}
