"""What the instructions do that a warp runs together, as the PTX manual defines them."""

import re

import numpy as np
from numpy.typing import NDArray

from limbsmith.errors import Error
from limbsmith.interpreter.machine import Lanes, Machine, Step
from limbsmith.interpreter.memory import read_shared
from limbsmith.ptx import warpgroup
from limbsmith.ptx.warp import WARP_LANES

_LANE_BITS = np.uint64(WARP_LANES - 1)
_ONE = np.uint64(1)


def _require_whole_warps(machine: Machine) -> None:
    if len(machine.threads) % WARP_LANES or not machine.all_or_none():
        raise Error("an instruction needs all lanes of a warp")


def _shuffle(machine: Machine, target: str, x: str, index: str, shape: str, members: str) -> None:
    """shfl.idx. Its shape has the bits of a lane's number that are kept, and a highest lane."""
    lane, kept = machine["%laneid"], machine[shape] >> np.uint64(8) & _LANE_BITS
    source = lane & kept | machine[index] & _LANE_BITS & ~kept
    source = np.where(source <= lane & kept | machine[shape] & _LANE_BITS & ~kept, source, lane)
    threads = machine.threads - lane.astype(np.intp) + source.astype(np.intp)
    named = machine[members] >> lane & machine[members] >> source & _ONE
    if not named.all() or threads.max() >= len(threads):
        raise Error("a shuffle involves a lane that is not among its members")
    machine[target] = machine[x][threads]


def _ballot(machine: Machine, target: str, predicate: str, members: str) -> None:
    _require_whole_warps(machine)
    votes = (machine[predicate] << machine["%laneid"]).reshape(-1, WARP_LANES).sum(axis=1)
    machine[target] = np.repeat(votes, WARP_LANES) & machine[members]


def _barrier(machine: Machine, _members: str) -> None:
    _require_whole_warps(machine)
    machine.races.barrier()


def _load_matrices(machine: Machine, target: str, address: str) -> None:
    _require_whole_warps(machine)
    rows = read_shared(machine, address, 4).reshape(4, -1, 4, 8)  # word, warp, matrix, row
    machine.set_vector(target, rows.transpose(2, 1, 3, 0).reshape(4, -1))


def _bytes(registers: list[Lanes]) -> NDArray[np.float32]:
    """By register, warp and quad, the quad's 16 bytes. Sums of 32 products are exact as floats."""
    packed = np.array(registers, "<u4").view(np.uint8)
    return packed.reshape(len(registers), -1, 8, 16).astype(np.float32)


def _multiply_bytes(machine: Machine, target: str, a: str, b: str, addend: str) -> None:
    _require_whole_warps(machine)
    a0, a1, a2, a3 = _bytes(machine.vector(a))
    columns = np.concatenate(list(_bytes(machine.vector(b))), axis=2).transpose(0, 2, 1).copy()
    halves = [np.concatenate(rows, axis=2) @ columns for rows in ((a0, a2), (a1, a3))]
    sums = [half[:, :, i::2].reshape(-1).astype(np.uint64) for half in halves for i in range(2)]
    totals = [x + y for x, y in zip(sums, machine.vector(addend), strict=True)]
    machine.set_vector(target, [total & np.uint64(2**32 - 1) for total in totals])


def _multiply_by_shared_bytes(
    machine: Machine, target: str, a: str, descriptor: str, keeps: str
) -> None:
    """wgmma without swizzling. Its sums can be read only after a wait."""
    _require_whole_warps(machine)
    if len(machine.threads) % warpgroup.THREADS or len(set(machine[descriptor])) > 1:
        raise Error("wgmma needs four warps, with one descriptor")
    names = re.findall(r"\w+", target)
    fields = int(machine[descriptor][0])
    start, next_bytes, next_columns = (16 * (fields >> at & 0x3FFF) for at in (0, 16, 32))
    byte, column = np.ogrid[:32, : 2 * len(names)]
    places = start + column // 8 * next_columns + column % 8 * 16
    places = places + byte // 16 * next_bytes + byte % 16
    columns = machine.memory["shared"].view(np.uint8)[places].astype(np.float32)
    a0, a1, a2, a3 = _bytes(machine.vector(a))
    halves = [np.concatenate(rows, axis=2) @ columns for rows in ((a0, a2), (a1, a3))]
    for i, name in enumerate(names):
        own = halves[i // 2 % 2][:, :, 8 * (i // 4) + i % 2 :][:, :, :8:2]
        earlier = machine.unfinished[name] if int(keeps) else np.uint64(0)
        machine.unfinished[name] = own.reshape(-1).astype(np.uint64) + earlier


def _wait(machine: Machine, pending: str) -> None:
    if int(pending):
        raise Error("the interpreter knows only a wait for all products")
    while machine.unfinished:
        name, sums = machine.unfinished.popitem()
        machine[name] = sums


STEPS: dict[str, Step] = {
    "wgmma.fence.sync.aligned": _require_whole_warps,
    "wgmma.commit_group.sync.aligned": _require_whole_warps,
    "wgmma.wait_group.sync.aligned": _wait,
    **{
        f"wgmma.mma_async.sync.aligned.m64n{columns}k32.s32.u8.u8": _multiply_by_shared_bytes
        for columns in range(16, 257, 16)
    },
    "shfl.sync.idx.b32": _shuffle,
    "vote.sync.ballot.b32": _ballot,
    "bar.warp.sync": _barrier,
    "ldmatrix.sync.aligned.m8n8.x4.shared.b16": _load_matrices,
    "mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32": _multiply_bytes,
}
