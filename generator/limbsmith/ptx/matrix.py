"""Products of byte matrices on the tensor cores: 16 rows of 8 words, times a tile of weights."""

from collections.abc import Sequence

from limbsmith.ptx.code import ZERO, Code, vector
from limbsmith.ptx.warp import WARP_LANES
from limbsmith.ptx.words import VECTOR_WORDS, WORD_BYTES

ROWS = 16
ROW_WORDS = 8
COLUMNS = 16
TILE_WORDS = WARP_LANES * VECTOR_WORDS
"""A tile weighs each of a row's 32 bytes into each byte column. A lane holds one vector of it."""


def weight_offset(column: int, byte: int) -> int:
    """Where in a tile the weight of a row's byte is. Each bit of either adds its own offset."""
    lane = 8 * (column // 4) + 4 * (column % 2) + byte // 4 % 4
    return 16 * lane + 8 * (column // 2 % 2) + 4 * (byte // 16) + byte % 4


def weight_address(code: Code, tile: str, byte: str) -> str:
    """The weight in column 0 of the byte that a register's low five bits name."""
    address = code.assign("mov.u32", "weight_at", tile)
    for bit in range(5):
        digit = code.assign("bfe.u32", "digit", byte, str(bit), "1")
        code.assign("mad.lo.u32", address, digit, str(weight_offset(0, 1 << bit)), address)
    return address


def store_weight(code: Code, address: str, first_word: int, column: int, weight: str) -> None:
    """Stores a low byte in that column of the tile that is `first_word` above the address's."""
    offset = WORD_BYTES * first_word + weight_offset(column, 0)
    code.emit("st.shared.u8", f"[{address}+{offset}]", weight)


def load_rows(code: Code, stem: str, address: str) -> list[str]:
    """Lane i gives the shared address of row i % 16, or, from lane 16 on, of its second half."""
    targets = [f"{stem}{i}" for i in range(4)]
    return code.assign_vector("ldmatrix.sync.aligned.m8n8.x4.shared.b16", targets, address)


class ColumnSums:
    """Sums of rows times tiles. Lane 4g + t gets the columns of word t in rows g and g + 8."""

    def __init__(self, code: Code, stem: str) -> None:
        self._code = code
        self._pairs = [[f"{stem}{4 * pair + i}" for i in range(4)] for pair in (0, 1)]
        self._empty = True

    def add(self, rows: Sequence[str], tile: Sequence[str]) -> None:
        for sums, weights in zip(self._pairs, (tile[:2], tile[2:]), strict=True):
            operands = map(vector, (rows, weights, [ZERO] * len(sums) if self._empty else sums))
            opcode = "mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32"
            self._code.assign_vector(opcode, sums, *operands)
        self._empty = False

    @property
    def rows(self) -> list[list[str]]:
        """The four columns of row g, and those of row g + 8."""
        lower, upper = self._pairs
        return [lower[i : i + 2] + upper[i : i + 2] for i in (0, 2)]
