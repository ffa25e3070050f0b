"""One warp of the four that run wgmma together. Each has rows of its own, so one stands for all."""

import re
from collections.abc import Sequence

from limbsmith.proof.semantics import UnprovedError
from limbsmith.proof.warp.graph import Graph, Value
from limbsmith.proof.warp.lanes import Lane, Warp
from limbsmith.proof.warp.listing import items
from limbsmith.proof.warp.memory import TABLE, Address, Memory
from limbsmith.ptx.code import Instruction

_PRODUCT = re.compile(r"wgmma\.mma_async\.sync\.aligned\.m64n(\d{1,3})k32\.s32\.u8\.u8")
_DESCRIPTOR = "descriptor"
"""A space whose addresses are the table's own over 16, plus an offset."""


class WarpOfGroup(Warp):
    """The table lies within the 256 KiB that a descriptor can reach."""

    def __init__(self, graph: Graph, memory: Memory, lanes: Sequence[Lane]) -> None:
        super().__init__(graph, memory, lanes)
        self.rows: list[list[list[Value]]] = []
        """For each wgmma, each lane's four words."""
        self._descriptors: dict[str, tuple[int, int]] = {}
        self._unfinished: dict[str, list[Value]] = {}
        self._in_use: set[str] = set()
        self._written_since_fence: set[str] | None = None
        self._is_committed = False

    def _execute(self, instruction: Instruction) -> None:
        opcode, operands, guard = instruction
        if opcode.startswith("wgmma") and not guard:
            return self._execute_wgmma(opcode, operands)
        targets = items(operands[0]) if operands else []
        if not self._in_use.isdisjoint(targets):
            raise UnprovedError("this overwrites a register that wgmma still uses")
        if self._written_since_fence is not None:
            self._written_since_fence.update(targets)
        for target in targets:
            self._descriptors.pop(target, None)
        if guard or not self._describe(opcode, operands):
            super()._execute(instruction)
        return None

    def _uniform(self, operand: str) -> Value | Address:
        if len(values := {lane.content(operand) for lane in self._lanes}) > 1:
            raise UnprovedError(f"{operand} is not shown to be the same in all lanes")
        return values.pop()

    def _describe(self, opcode: str, operands: Sequence[str]) -> bool:
        """Whether this is one of the steps from the table's address to a descriptor."""
        sources = items(operands[1]) if opcode == "mov.b64" and len(operands) == 2 else operands[1:]
        if opcode not in ("shr.u32", "bfe.u32", "or.b32", "mov.b64") or not sources:
            return False
        if not isinstance(self._lanes[0].registers.get(sources[0]), Address):
            return False
        result: Value | Address
        match opcode, *map(self._uniform, sources):
            case "shr.u32", Address("table", 0), 31:
                result = 0
            case "bfe.u32", Address("table", 0), 4, 14:
                result = Address(_DESCRIPTOR, 0)
            case "or.b32", Address("descriptor", 0), int(bits) if bits % 2**16 == 0:
                result = Address(_DESCRIPTOR, bits)
            case "mov.b64", Address("descriptor", low), int(high):
                self._descriptors[operands[0]] = low, high
                return True
            case _:
                return False
        self._write([operands[0]], [[result]] * len(self._lanes))
        return True

    def _execute_wgmma(self, opcode: str, operands: Sequence[str]) -> None:
        if (shape := _PRODUCT.fullmatch(opcode)) and len(operands) == 4:
            self._start(int(shape[1]), items(operands[0]), items(operands[1]), *operands[2:])
        elif (opcode, *operands) == ("wgmma.fence.sync.aligned",):
            self._written_since_fence = set()
        elif (opcode, *operands) == ("wgmma.commit_group.sync.aligned",):
            self._is_committed = True
        elif (opcode, *operands) == ("wgmma.wait_group.sync.aligned", "0") and self._is_committed:
            sums = [*zip(*self._unfinished.values(), strict=True)] or [()] * len(self._lanes)
            self._write([*self._unfinished], sums)
            self._unfinished, self._in_use, self._written_since_fence = {}, set(), None
        else:
            raise UnprovedError(f"the prover does not know this use of {opcode}")

    def _start(self, width: int, sums: list[str], rows: list[str], name: str, keeps: str) -> None:
        if self._written_since_fence is None or self._written_since_fence & {*sums, *rows}:
            raise UnprovedError("its registers need a wgmma.fence first")
        goes_on = [*self._unfinished] == sums
        if len(set(sums)) != width // 2 or len(sums) != width // 2 or len(rows) != 4:
            raise UnprovedError("its vectors have other sizes than its shape")
        if not (goes_on if keeps == "1" else keeps == "0" and not self._unfinished):
            raise UnprovedError("the prover knows only one chain of sums at a time, from zero")
        words = [[*map(lane.word, rows)] for lane in self._lanes]
        self.rows.append(words)
        matrix = [self._row_bytes(words, row % 8, (row // 8, row // 8 + 2)) for row in range(16)]
        columns = self._columns(name, width)
        for i, target in enumerate(sums):
            earlier = self._unfinished.get(target, [0] * len(self._lanes))
            self._unfinished[target] = [
                self._dot(
                    total,
                    matrix[lane // 4 + i // 2 % 2 * 8],
                    columns[i // 4 * 8 + lane % 4 * 2 + i % 2],
                )
                for lane, total in enumerate(earlier)
            ]
            for lane in self._lanes:
                lane.registers.pop(target, None)
        self._in_use |= {*sums, *rows}
        self._is_committed = False

    def _columns(self, name: str, width: int) -> list[list[Value]]:
        low, next_columns = self._descriptors.get(name, (-1, 0))
        next_bytes, start = divmod(low, 2**16)
        if not all(0 <= field < 2**14 for field in (start, next_bytes, next_columns)):
            raise UnprovedError(f"{name} is not shown to describe the table, without swizzling")

        def byte(column: int, k: int) -> Value:
            block = start + column // 8 * next_columns + k // 16 * next_bytes
            return self._memory.byte(Address(TABLE, 16 * (block + column % 8) + k % 16))

        return [[byte(column, k) for k in range(32)] for column in range(width)]
