"""Products of byte matrices by four warps together: Hopper's wgmma, on a matrix in shared memory.

Each warp has 16 rows of its own, in registers. Lane 4g + t gives words t and t + 4 of a step's
eight, in rows g and g + 8. Of each tile of 16 columns it gets 2t, 2t + 1, 2t + 8 and 2t + 9.
"""

from collections.abc import Sequence

from limbsmith.ptx.code import Code, registers, vector

THREADS = 128
TILE_BYTES = 512
"""A tile weighs a step's 32 bytes into 16 columns. It is four blocks of 8 columns by 16 bytes."""
_UNIT = 16
_NEXT_BYTES, _NEXT_COLUMNS = 128, 256


def describe(code: Code, address: str) -> str:
    """The low word of the descriptor of the tiles at that shared address."""
    start = code.assign("bfe.u32", "tiles", address, "4", "14")
    return code.assign("or.b32", start, start, hex(_NEXT_BYTES // _UNIT << 16))


def multiply(
    code: Code, tiles: str, steps: Sequence[tuple[Sequence[str], int]], width: int
) -> list[list[list[str]]]:
    """Sums each step's four registers times the `width` tiles at its offset from `tiles`.

    Gives each tile's four sums in each of the two rows.
    """
    sums = registers(f"sum{len(code.lines)}_", 8 * width)
    code.emit("wgmma.fence.sync.aligned")
    for index, (rows, offset) in enumerate(steps):
        low = code.assign("add.u32", "tile", tiles, str(offset // _UNIT))
        high = str(_NEXT_COLUMNS // _UNIT)
        descriptor = code.assign("mov.b64", "descriptor", vector([low, high]), kind="u64")
        opcode = f"wgmma.mma_async.sync.aligned.m64n{16 * width}k32.s32.u8.u8"
        code.assign_vector(opcode, sums, vector(rows), descriptor, str(int(index > 0)))
    code.emit("wgmma.commit_group.sync.aligned")
    code.emit("wgmma.wait_group.sync.aligned", "0")
    return [
        [[sums[8 * tile + 2 * row + i] for i in (0, 1, 4, 5)] for row in (0, 1)]
        for tile in range(width)
    ]
