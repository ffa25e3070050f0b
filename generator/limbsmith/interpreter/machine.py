"""The state that instructions act on."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from limbsmith.errors import Error
from limbsmith.interpreter.races import RaceDetector
from limbsmith.ptx.warp import WARP_LANES

Lanes = NDArray[np.uint64]
"""One value for each thread."""

Memory = Mapping[str, NDArray[np.uint32]]
"""The words of each state space, such as "global", from address zero."""

Step = Callable[..., None]
"""Takes the machine, then the instruction's operands."""

_ADDRESS = re.compile(r"\[(\w+)(?:\+(-?\d+))?\]")
_NAME = re.compile(r"\w+")
_UNDEFINED = np.uint64(0xDEADBEEF)


class Machine:
    """Threads that run in lock step. Reading a register that nothing has written is an error."""

    def __init__(self, inputs: Mapping[str, Sequence[int]], memory: Memory) -> None:
        self._registers = {name: np.array(values, np.uint64) for name, values in inputs.items()}
        self.threads = np.arange(len(next(iter(inputs.values()))))
        self._registers["%laneid"] = (self.threads % WARP_LANES).astype(np.uint64)
        self._guard: NDArray[np.bool_] | None = None
        self.unfinished: dict[str, Lanes] = {}
        """The sums of wgmma, until a wait gives them to their registers."""
        self.memory = memory
        self.races = RaceDetector(len(memory.get("shared", ())))

    def __getitem__(self, operand: str) -> Lanes:
        if operand not in self._registers:
            try:
                literal = int(operand, 0)
            except ValueError:
                raise Error(f"{operand} is read before it is written") from None
            self._registers[operand] = np.full(len(self.threads), literal % 2**32, np.uint64)
        return self._registers[operand]

    def __setitem__(self, register: str, value: Lanes) -> None:
        if self._guard is not None:
            value = np.where(self._guard, value, self._registers.get(register, _UNDEFINED))
        self._registers[register] = value

    def vector(self, operand: str) -> list[Lanes]:
        """The registers in `{a, b}`, or the one in `a`."""
        return [self[name] for name in _NAME.findall(operand)]

    def set_vector(self, operand: str, values: Iterable[Lanes]) -> None:
        for name, value in zip(_NAME.findall(operand), values, strict=True):
            self[name] = value

    def guard(self, predicate: str | None) -> None:
        """Limit what follows to the threads where the predicate holds."""
        self._guard = None if predicate is None else self[predicate] != 0

    @property
    def active(self) -> NDArray[np.intp]:
        return self.threads if self._guard is None else self.threads[self._guard]

    def all_or_none(self) -> bool:
        """Whether the guard holds, which must be the same in every thread."""
        if 0 < len(self.active) < len(self.threads):
            raise Error("threads disagree where all must go the same way")
        return len(self.active) > 0

    def addresses(self, space: str, address: str, size: int) -> NDArray[np.intp]:
        """Each active thread's `[register+offset]`, for an aligned access of `size` bytes."""
        match = _ADDRESS.fullmatch(address)
        if not match:
            raise Error(f"{address} is not an address")
        first = self[match[1]][self.active].astype(np.intp) + int(match[2] or 0)
        if space == "shared":
            first %= 2**32
        if np.any(first % size) or np.any((first < 0) | (first + size > self.memory[space].nbytes)):
            raise Error(f"{address} is misaligned or outside {space} memory")
        return first
