"""The state that instructions act on."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from limbsmith.errors import Error

Lanes = NDArray[np.uint64]
"""One value for each thread."""

Memory = Mapping[str, NDArray[np.uint32]]
"""The words of each state space, such as "global", from address zero."""

_ADDRESS = re.compile(r"\[(\w+)(?:\+(\d+))?\]")


class Machine:
    """Threads that run in lock step. Reading what nothing has written is an error."""

    def __init__(self, inputs: Mapping[str, Sequence[int]], memory: Memory) -> None:
        self._registers = {name: np.array(values, np.uint64) for name, values in inputs.items()}
        self._threads = len(next(iter(inputs.values())))
        self._guard: NDArray[np.bool_] | None = None
        self.memory = memory

    def __getitem__(self, operand: str) -> Lanes:
        if operand not in self._registers:
            try:
                literal = int(operand, 0)
            except ValueError:
                raise Error(f"{operand} is read before it is written") from None
            self._registers[operand] = np.full(self._threads, literal % 2**64, np.uint64)
        return self._registers[operand]

    def __setitem__(self, register: str, value: Lanes) -> None:
        if self._guard is not None:
            value = np.where(self._guard, value, self[register])
        self._registers[register] = value

    def guard(self, predicate: str | None) -> None:
        """Limit what follows to the threads where the predicate holds."""
        self._guard = None if predicate is None else self[predicate] != 0

    @property
    def active(self) -> list[int]:
        return [i for i in range(self._threads) if self._guard is None or self._guard[i]]

    def words_at(self, space: str, address: str, thread: int, count: int) -> NDArray[np.uint32]:
        """A view of `count` words at one thread's `[register+offset]`, which must be aligned."""
        match = _ADDRESS.fullmatch(address)
        if not match:
            raise Error(f"{address} is not an address")
        byte = int(self[match[1]][thread]) + int(match[2] or 0)
        words = self.memory[space][byte // 4 : byte // 4 + count]
        if byte % (4 * count) or len(words) != count:
            raise Error(f"{address} is misaligned or outside {space} memory")
        return words
