"""Half-products of a warp's numbers with a common factor, as convolutions of their bytes.

The tensor cores take 16 rows: several windows of each number, each four words above the last.
Because a row's output moves up with its window, one tile of the factor's bytes serves them all.
The words that the 16 rows give together are a stripe.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from limbsmith.ptx import matrix, warp
from limbsmith.ptx.code import ZERO, Code, registers
from limbsmith.ptx.warp import WARP_LANES, at
from limbsmith.ptx.words import VECTOR_WORDS, WORD_BYTES

_STRIPES_AT_ONCE = 4
"""Each takes eight registers of sums, and they share every window that they load."""


class _Half(NamedTuple):
    """Tile i of a half has the factor's bytes around byte `first_byte` + 32 i."""

    place: int
    first_byte: int


_LOW, _HIGH = _Half(0, 0), _Half(1, 28)


@dataclass(frozen=True)
class Layout:
    """Sizes and places in words. The table is 32 zeros, then each half's tiles."""

    thread_words: int
    lanes: int

    @property
    def words(self) -> int:
        return self.thread_words * self.lanes

    @property
    def windows(self) -> int:
        """The rows that one number has."""
        return matrix.ROWS * self.lanes // WARP_LANES

    @property
    def stripe(self) -> int:
        return VECTOR_WORDS * self.windows

    @property
    def depth(self) -> int:
        """The matrix products that span a number."""
        return self.words // matrix.ROW_WORDS

    @property
    def main(self) -> int:
        """Where the main area starts in a number's scratch space. One word below it is used."""
        return VECTOR_WORDS

    @property
    def spare(self) -> int:
        """Where the spare area starts, from the main one, whose last stripe may run over."""
        return self.words + self.stripe

    @property
    def mailbox(self) -> int:
        """The room for a slice in the spare area, padded so that lanes use different banks."""
        return self.thread_words + VECTOR_WORDS * (self.thread_words % (2 * VECTOR_WORDS) == 0)

    @property
    def pitch(self) -> int:
        """A number's scratch space: an odd number of stripes, so that rows use different banks."""
        used = self.main + self.spare + self.lanes * self.mailbox
        return self.stripe * (-(-used // self.stripe) | 1)

    def tile(self, half: _Half, index: int) -> int:
        return WARP_LANES + matrix.TILE_WORDS * (half.place * (self.depth + 1) + index)

    @property
    def table_words(self) -> int:
        return self.tile(_HIGH, self.depth + 1)


class Convolution:
    """Multiplies each number's main area in place.

    A word of a result is a sum of up to 51 bits. Its lower 32 go to the main area, and the rest
    to the spare one.
    """

    def __init__(self, code: Code, layout: Layout, lane: str) -> None:
        self._code, self._layout = code, layout
        self._weights = warp.indexed(code, "weights", "table", lane, VECTOR_WORDS)
        row = code.assign("and.b32", "row", lane, str(matrix.ROWS - 1))
        self._source, window = self._row("window", row)
        side = code.assign("shr.u32", "side", lane, "4")
        warp.indexed(code, self._source, self._source, side, VECTOR_WORDS)
        self._first_vector = code.assign("add.u32", "first_vector", window, side)
        self._target, _ = self._row("target", code.assign("shr.u32", "row", lane, "2"))
        warp.indexed(code, self._target, self._target, code.assign("and.b32", "row", lane, "3"), 1)

    def low_half(self) -> None:
        """The product with -1/n, modulo R. A sum's two parts go to the same word of each area."""
        layout = self._layout
        step = layout.stripe // matrix.ROW_WORDS
        for stripes in reversed(_batches(layout.words // layout.stripe)):
            tiles = {s: {d: step * s - d for d in range(-step, step * s + 1)} for s in stripes}
            self._emit(_LOW, tiles, lower_shift=0)

    def high_half(self) -> None:
        """The product with n, from the word below R on. Each part goes to the word it weighs."""
        layout = self._layout
        step, depth = layout.stripe // matrix.ROW_WORDS, layout.depth
        for stripes in _batches(layout.words // layout.stripe + 1):
            tiles = {
                s: {d: step * s - d + depth - 1 for d in range(step * s - 1, depth)}
                for s in stripes
            }
            self._emit(_HIGH, tiles, lower_shift=-1)

    def _row(self, name: str, row: str) -> tuple[str, str]:
        """Where a row starts in its number's main area, and which of that number's rows it is."""
        code, layout = self._code, self._layout
        number = code.assign("shr.u32", "number", row, str(layout.windows.bit_length() - 1))
        window = code.assign("and.b32", f"{name}_rank", row, str(layout.windows - 1))
        warp.indexed(code, name, "scratch", number, layout.pitch, layout.main)
        return warp.indexed(code, name, name, window, VECTOR_WORDS), window

    def _emit(self, half: _Half, tiles: dict[int, dict[int, int]], lower_shift: int) -> None:
        """`tiles` has, for each stripe, the tile that meets each part of the number.

        The words that these stripes overwrite meet only zeros in the stripes that follow.
        """
        code, layout = self._code, self._layout
        code.comment(f"Stripes {min(tiles)} to {max(tiles)}.")

        @cache
        def weights(index: int) -> list[str]:
            names = registers(f"weight{index}_", VECTOR_WORDS)
            return warp.load_words(code, names, self._weights, layout.tile(half, index))

        sums = {s: matrix.ColumnSums(code, f"sum{s % _STRIPES_AT_ONCE}_") for s in tiles}
        for part in sorted({part for parts in tiles.values() for part in parts}):
            numbers = self._load_windows(part)
            for stripe, parts in tiles.items():
                if part in parts:
                    sums[stripe].add(numbers, weights(parts[part]))
        warp.barrier(code)
        for stripe, each in sums.items():
            for i, columns in enumerate(each.rows):
                number, window = divmod(8 * i, layout.windows)
                first = layout.stripe * stripe + number * layout.pitch + VECTOR_WORDS * window
                lower, upper = pack(code, columns)
                warp.store_words(code, self._target, [lower], first + lower_shift)
                if layout.stripe * stripe < layout.words:
                    warp.store_words(code, self._target, [upper], first + layout.spare)
        warp.barrier(code)

    def _load_windows(self, part: int) -> list[str]:
        """What lies outside the number comes from the table's zeros."""
        code, vectors = self._code, self._layout.words // VECTOR_WORDS
        first, address = 2 * part, at(self._source, matrix.ROW_WORDS * part)
        if first < 0 or first + self._layout.windows >= vectors:
            vector = code.assign("add.u32", "vector", self._first_vector, str(first))
            inside = code.test("lt", "inside", vector, str(vectors))
            offset = str(WORD_BYTES * matrix.ROW_WORDS * part)
            edge = code.assign("add.u32", "edge", self._source, offset)
            address = at(code.assign("selp.u32", edge, edge, "table", inside), 0)
        return matrix.load_rows(code, "bytes", address)


def _batches(stripes: int) -> list[range]:
    return [range(stripes)[i : i + _STRIPES_AT_ONCE] for i in range(0, stripes, _STRIPES_AT_ONCE)]


def pack(code: Code, columns: Sequence[str]) -> tuple[str, str]:
    """The lower word of four byte columns' total, and the rest."""
    lower, upper = columns[0], columns[0]
    for byte, column in enumerate(columns[1:], start=1):
        shifted = code.assign("shl.b32", "shifted", column, str(8 * byte))
        lower = code.assign("add.u32", "lower", lower, shifted)
        upper = code.assign("add.u32", "rest", code.assign("shr.u32", "rest", upper, "8"), column)
    return lower, code.assign("shr.u32", upper, upper, "8")


def fill_tiles(code: Code, layout: Layout, lane: str, main: str) -> None:
    """Lane i writes the weights of each row's byte i. The areas hold -1/n and n."""
    warp.store_words(code, warp.indexed(code, "to", "table", lane, 1), [ZERO])
    target = matrix.weight_address(code, "table", lane)
    origin = code.assign("sub.u32", "origin", ZERO, lane)
    for _ in code.repeat("tile", layout.depth + 1):
        for half, area in ((_LOW, 0), (_HIGH, layout.spare)):
            for column in range(matrix.COLUMNS):
                index = code.assign("add.u32", "index", origin, str(half.first_byte + column))
                source = code.assign("add.u32", "source", main, index)
                weight = code.assign("mov.u32", "byte", ZERO)
                with code.guarded(code.test("lt", "inside", index, str(WORD_BYTES * layout.words))):
                    code.assign("ld.shared.u8", weight, at(source, area))
                matrix.store_weight(code, target, layout.tile(half, 0), column, weight)
        code.assign("add.u32", origin, origin, str(WORD_BYTES * matrix.ROW_WORDS))
        code.assign("add.u32", target, target, str(WORD_BYTES * matrix.TILE_WORDS))
