"""The state that instructions act on."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from limbsmith.errors import Error

Lanes = NDArray[np.uint64]
"""One value for each thread."""


class Machine:
    """Threads that run in lock step. Reading what nothing has written is an error."""

    def __init__(self, inputs: Mapping[str, Sequence[int]]) -> None:
        self._registers = {name: np.array(values, np.uint64) for name, values in inputs.items()}
        self._threads = len(next(iter(inputs.values())))

    def __getitem__(self, operand: str) -> Lanes:
        if operand not in self._registers:
            try:
                literal = int(operand, 0)
            except ValueError:
                raise Error(f"{operand} is read before it is written") from None
            self._registers[operand] = np.full(self._threads, literal % 2**64, np.uint64)
        return self._registers[operand]

    def __setitem__(self, register: str, value: Lanes) -> None:
        self._registers[register] = value
