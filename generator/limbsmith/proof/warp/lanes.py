"""Runs a warp's lanes in step, on values that are nodes of a graph.

Lane numbers, addresses and loop counts are constants, so shuffles and shared memory only move
nodes about. The layouts of ldmatrix and mma are those of the PTX manual.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from limbsmith.proof.facts import WORD
from limbsmith.proof.semantics import UnprovedError, immediate
from limbsmith.proof.warp.graph import MEANINGS, ONES, Graph, Value
from limbsmith.proof.warp.listing import LANE, address_parts, items
from limbsmith.proof.warp.memory import Address, Memory
from limbsmith.proof.warp.votes import Votes
from limbsmith.ptx.code import Instruction

WARP_LANES = 32
_MOST_ROUNDS = 2048
"""Of all loops together."""
_CHAIN = re.compile(r"(add|sub|mad)(c?)(?:\.(lo|hi))?(\.cc)?\.u32")
_ACCESS = re.compile(r"(ld|st)(?:\.volatile)?\.shared(?:\.v([24]))?\.u32|(st)\.shared\.(u8)")
_MMA = "mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32"
_LDMATRIX = "ldmatrix.sync.aligned.m8n8.x4.shared.b16"


class _Flag(NamedTuple):
    operation: str
    value: Value
    guard: Value
    """It is known only where this holds."""


class Lane:
    def __init__(self, number: int, registers: Mapping[str, Value | Address]) -> None:
        self.number = number
        self.registers = dict(registers)
        self.predicates: dict[str, Value] = {}
        self.flag: _Flag | None = None

    def content(self, operand: str) -> Value | Address:
        value = self.registers.get(operand)
        if value is None and (value := immediate(operand)) is None:
            raise UnprovedError(f"{operand} is read, but no word has been written to it")
        return value

    def word(self, operand: str) -> Value:
        if isinstance(value := self.content(operand), Address):
            raise UnprovedError(f"{operand} is an address")
        return value

    def constant(self, operand: str) -> int:
        if not isinstance(value := self.word(operand), int):
            raise UnprovedError(f"{operand} is not shown to be a constant")
        return value

    def predicate(self, operand: str) -> Value:
        if operand not in self.predicates:
            raise UnprovedError(f"{operand} is read, but no predicate has been written to it")
        return self.predicates[operand]

    def address(self, operand: str, alignment: int) -> Address:
        name, offset = address_parts(operand) or (operand, -1)
        if not isinstance(base := self.registers.get(name), Address) or name == operand:
            raise UnprovedError(f"{operand} is no address in the table or the scratch space")
        if (offset := base.offset + offset) < 0 or offset % alignment:
            raise UnprovedError(f"{operand} is below its space, or not aligned")
        return Address(base.space, offset)


class Warp:
    def __init__(self, graph: Graph, memory: Memory, lanes: Sequence[Lane]) -> None:
        """A function that any single thread may call is run with one lane."""
        self._graph, self._memory, self._lanes = graph, memory, lanes
        self.votes = Votes(graph)
        if len(lanes) == WARP_LANES:
            for lane in lanes:
                lane.registers[LANE] = lane.number

    def run(self, program: Sequence[Instruction]) -> None:
        step, rounds = 0, 0
        while step < len(program):
            self._graph.step, instruction = step, program[step]
            try:
                if instruction.opcode != "bra.uni":
                    self._execute(instruction)
                elif self._is_taken(instruction):
                    if (rounds := rounds + 1) > _MOST_ROUNDS:
                        raise UnprovedError("this loop is not shown to end")
                    step = int(instruction.operands[0]) - 1
            except UnprovedError as error:
                raise UnprovedError(str(error), self._graph.step) from None
            step += 1

    def _is_taken(self, branch: Instruction) -> bool:
        taken = {lane.predicate(branch.guard) if branch.guard else 1 for lane in self._lanes}
        if taken not in ({0}, {1}):
            raise UnprovedError("the lanes are not shown to branch together, whatever the data")
        return taken == {1}

    def _execute(self, instruction: Instruction) -> None:
        opcode, operands, guard = instruction
        together = {
            "bar.warp.sync": (1, self._barrier),
            "vote.sync.ballot.b32": (3, self._ballot),
            "shfl.sync.idx.b32": (5, self._shuffle),
            _LDMATRIX: (2, self._load_matrices),
            _MMA: (4, self._multiply_matrices),
        }
        if opcode in together:
            count, operation = together[opcode]
            if guard or len(self._lanes) != WARP_LANES:
                raise UnprovedError("this needs the whole warp")
            operation(_counted(opcode, operands, count))
            return
        for lane in self._lanes:
            if (holds := lane.predicate(guard) if guard else 1) != 0:
                self._execute_in(lane, opcode, operands, holds)

    def _execute_in(self, lane: Lane, opcode: str, operands: Sequence[str], guard: Value) -> None:
        result: Value | Address
        if (chain := _CHAIN.fullmatch(opcode)) and (chain[1] == "mad") == bool(chain[3]):
            result = self._chain(lane, chain, _counted(opcode, operands, 3 + bool(chain[3])), guard)
        elif guard != 1:
            raise UnprovedError("the prover knows a guard that depends on data only on a sum")
        elif access := _ACCESS.fullmatch(opcode):
            return self._access(lane, access, _counted(opcode, operands, 2))
        elif opcode == "mov.u32":
            result = lane.content(_counted(opcode, operands, 2)[1])
        elif opcode not in MEANINGS or "." not in opcode:
            raise UnprovedError(f"the prover does not know {opcode}")
        elif opcode == "selp.u32":
            _, x, y, name = _counted(opcode, operands, 4)
            if isinstance(holds := lane.predicate(name), int):
                result = lane.content(x if holds else y)
            else:
                result = self._graph.apply(opcode, lane.word(x), lane.word(y), holds)
        else:
            count = 4 if opcode.startswith(("shf", "bfe", "prmt")) else 3
            read = lane.predicate if opcode == "or.pred" else lane.word
            result = self.votes.apply(opcode, *map(read, _counted(opcode, operands, count)[1:]))
            if opcode.startswith("setp") or opcode == "or.pred":
                lane.predicates[_target(operands[0])] = result
                return None
        lane.registers[_target(operands[0])] = result
        return None

    def _chain(
        self, lane: Lane, opcode: re.Match[str], operands: Sequence[str], guard: Value
    ) -> Value | Address:
        name, takes, half, gives = opcode.groups()
        operation = "difference" if name == "sub" else "sum"
        x, y = lane.content(operands[-2]), lane.content(operands[-1])
        if half:
            x = self._graph.apply(f"mul.{half}.u32", *map(lane.word, operands[1:3]))
        if isinstance(x, Address) or isinstance(y, Address):
            base, step = (x, y) if isinstance(x, Address) or name == "sub" else (y, x)
            is_plain = not takes and not gives and guard == 1
            if not (is_plain and isinstance(base, Address) and isinstance(step, int)):
                raise UnprovedError("the prover knows only a constant step from an address")
            offset = base.offset + (-step if name == "sub" else step)
            return Address(base.space, (offset + WORD // 2) % WORD - WORD // 2)
        flag: Value = 0
        if takes:
            if lane.flag is None or lane.flag.guard not in (1, guard):
                raise UnprovedError("the carry flag is read before it is set")
            if lane.flag.operation != operation:
                raise UnprovedError("the flag passes between an addition and a subtraction")
            flag = lane.flag.value
        value, flag = self.votes.chain(operation, x, y, flag, lane.number)
        if gives:
            lane.flag = _Flag(operation, flag, guard)
        return (
            value
            if guard == 1
            else self._graph.apply("selp.u32", value, lane.word(operands[0]), guard)
        )

    def _access(self, lane: Lane, opcode: re.Match[str], operands: Sequence[str]) -> None:
        loads, count, size = opcode[1] == "ld", int(opcode[2] or 1), 1 if opcode[4] else 4
        names, place = operands if loads else operands[::-1]
        space, offset = lane.address(place, count * size)
        for i, name in enumerate(_counted(opcode[0], items(names), count)):
            address = Address(space, offset + size * i)
            if loads:
                lane.registers[_target(name)] = self._memory.load_word(address, lane.number)
            else:
                self._memory.store(address, lane.word(name), size, lane.number)

    def _require_all_members(self, operand: str) -> None:
        if any(lane.constant(operand) != ONES for lane in self._lanes):
            raise UnprovedError("the prover knows this only for all 32 lanes")

    def _barrier(self, operands: Sequence[str]) -> None:
        self._require_all_members(operands[0])
        self._memory.barrier()

    def _ballot(self, operands: Sequence[str]) -> None:
        target, predicate, members = operands
        self._require_all_members(members)
        votes = self.votes.ballot([lane.predicate(predicate) for lane in self._lanes])
        self._write([target], [[votes]] * WARP_LANES)

    def _shuffle(self, operands: Sequence[str]) -> None:
        target, x, source, shape, members = operands
        self._require_all_members(members)

        def origin(lane: Lane) -> Lane:
            kept, clamp = lane.constant(shape) >> 8 & 31, lane.constant(shape) & 31
            first, wanted = lane.number & kept, lane.constant(source) & 31 & ~kept
            return self._lanes[first | wanted] if wanted <= clamp & ~kept else lane

        self._write([target], [[origin(lane).word(x)] for lane in self._lanes])

    def _load_matrices(self, operands: Sequence[str]) -> None:
        rows = [lane.address(operands[1], 16) for lane in self._lanes]

        def fragment(lane: int, matrix: int) -> Value:
            space, offset = rows[8 * matrix + lane // 4]
            return self._memory.load_word(Address(space, offset + 4 * (lane % 4)), lane)

        fragments = [[fragment(lane, matrix) for matrix in range(4)] for lane in range(WARP_LANES)]
        self._write(items(operands[0]), fragments)

    def _multiply_matrices(self, operands: Sequence[str]) -> None:
        a, b, c = (
            [[*map(lane.word, _counted(_MMA, items(vector), count))] for lane in self._lanes]
            for vector, count in zip(operands[1:], (4, 2, 4), strict=True)
        )

        rows = [self._row_bytes(a, row % 8, (row // 8, row // 8 + 2)) for row in range(16)]
        columns = [self._row_bytes(b, column, (0, 1)) for column in range(8)]

        def element(lane: int, i: int) -> Value:
            return self._dot(
                c[lane][i], rows[lane // 4 + i // 2 * 8], columns[lane % 4 * 2 + i % 2]
            )

        sums = [[element(lane, i) for i in range(4)] for lane in range(WARP_LANES)]
        self._write(items(operands[0]), sums)

    def _row_bytes(
        self, words: list[list[Value]], group: int, halves: tuple[int, int]
    ) -> list[Value]:
        held = (words[4 * group + lane][half] for half in halves for lane in range(4))
        return [self._graph.byte(word, i) for word in held for i in range(4)]

    def _dot(self, total: Value, row: Sequence[Value], column: Sequence[Value]) -> Value:
        pairs = zip(row, column, strict=True)
        factors = [factor for x, y in pairs if x != 0 and y != 0 for factor in (x, y)]
        return self._graph.apply("dot", total, *factors) if factors else total

    def _write(self, targets: Sequence[str], values: Sequence[Sequence[Value | Address]]) -> None:
        for lane, own in zip(self._lanes, values, strict=True):
            names = map(_target, _counted("its result", targets, len(own)))
            lane.registers.update(zip(names, own, strict=True))


def _counted(name: str, operands: Sequence[str], count: int) -> Sequence[str]:
    if len(operands) != count:
        raise UnprovedError(f"{name} takes {count} operands")
    return operands


def _target(operand: str) -> str:
    if not (operand[:1].isalpha() or operand.startswith("<")):
        raise UnprovedError(f"{operand} cannot be written")
    return operand
