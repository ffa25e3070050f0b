"""The whole product of two numbers of their own, as a convolution of their bytes.

The warp works on one number at a time. The tensor cores' 16 rows are windows of y, each four words
above the last, and a tile holds x's bytes in reverse. Together they give a stripe of 64 words.
"""

from collections.abc import Sequence
from functools import cache

from limbsmith.arithmetic.convolution import Layout, pack
from limbsmith.ptx import matrix, warp
from limbsmith.ptx.code import ONES, ZERO, Code
from limbsmith.ptx.warp import WARP_LANES, at
from limbsmith.ptx.words import VECTOR_WORDS, WORD_BYTES

_STRIPE = matrix.ROWS * VECTOR_WORDS
_STRIPE_PARTS = _STRIPE // matrix.ROW_WORDS
_STRIPES_AT_ONCE = 8
"""Each takes eight registers of sums, and they share every tile and window that they load."""


class ByteProduct:
    """Replaces y in each main area, and x in each spare one, by x y from the main area on."""

    def __init__(self, code: Code, layout: Layout, lane: str) -> None:
        self._code, self._layout, self._lane = code, layout, lane
        row = code.assign("and.b32", "row", lane, str(matrix.ROWS - 1))
        side = code.assign("shr.u32", "side", lane, "4")
        self._vector = code.assign("add.u32", "y_vector", row, side)
        # Lane 4g + t weighs word t of a row into the bytes of word g / 2 that have g's parity.
        quarter = code.assign("shr.u32", "row", lane, "3")
        place = code.assign("and.b32", "place", lane, "3")
        self._word = code.assign("sub.u32", "x_word", quarter, place)
        parity = code.assign("bfe.u32", "parity", lane, "2", "1")
        self._orders = [
            code.assign("mad.lo.u32", f"order{i}", parity, "0x1111", hex(0x1234 + 0x2222 * i))
            for i in (0, 1)
        ]
        self._below = code.assign("sub.u32", "lane_below", lane, "1")
        self._is_first = code.test("eq", "is_first", lane, ZERO)

    def put_zeros(self, main: str) -> None:
        """Beside both operands of one number. One of its lanes does this."""
        words, spare = self._layout.words, self._layout.spare
        for first in sorted({-VECTOR_WORDS, words, spare - 8, spare - 4, spare + words}):
            warp.store_words(self._code, main, [ZERO] * VECTOR_WORDS, first)

    def multiply(self) -> None:
        code, layout = self._code, self._layout
        numbers = WARP_LANES // layout.lanes
        for number in code.repeat("turn", numbers, rolled=numbers > 1):
            area = warp.indexed(code, "area", "scratch", number, layout.pitch, layout.main)
            warp.indexed(code, "y_rows", area, self._vector, VECTOR_WORDS)
            code.assign("sub.u32", "below_y", area, str(WORD_BYTES * VECTOR_WORDS))
            code.assign("add.u32", "above_y", area, str(WORD_BYTES * layout.words))
            warp.indexed(code, "x_words", area, self._word, 1, layout.spare)
            words = self._words()
            target = warp.indexed(code, "to", area, self._lane, 1)
            for first, word in zip(range(0, 2 * layout.words, WARP_LANES), words, strict=False):
                warp.store_words(code, target, [word], first)

    def _words(self) -> list[str]:
        """Word 32 i + j of the product is register i of lane j."""
        code, words = self._code, list[str]()
        stripes = range(-(-2 * self._layout.words // _STRIPE))
        code.assign("mov.u32", "from_last_lane", ZERO)
        code.assign("mov.u32", "ripple", ZERO)
        for first in stripes[::_STRIPES_AT_ONCE]:
            for sums in self._sums(stripes[first:][:_STRIPES_AT_ONCE]):
                for columns in sums.rows:
                    words.append(self._carry(f"whole{len(words)}", *pack(code, columns)))
        return words

    def _sums(self, stripes: Sequence[int]) -> list[matrix.ColumnSums]:
        """Tile i meets part 8 s - i in stripe s, so the tiles go by their remainders modulo 8."""
        code, depth = self._code, self._layout.depth
        code.comment(f"Stripes {stripes[0]} to {stripes[-1]}.")
        sums = {s: matrix.ColumnSums(code, f"sum{s % _STRIPES_AT_ONCE}_") for s in stripes}

        windows = cache(self._windows)
        for index in sorted(range(depth + 1), key=lambda i: i % _STRIPE_PARTS):
            parts = {s: _STRIPE_PARTS * s - index for s in stripes}
            if parts := {s: part for s, part in parts.items() if -_STRIPE_PARTS <= part < depth}:
                tile = self._tile(index)
                for stripe, part in parts.items():
                    sums[stripe].add(windows(part), tile)
        warp.barrier(
            code
        )  # also keeps ptxas from saving these loads in registers for the next call
        return [*sums.values()]

    def _tile(self, index: int) -> list[str]:
        """Byte 32 `index` + c - k of x weighs a row's byte k in column c."""
        code = self._code
        tops = [matrix.ROW_WORDS * index - VECTOR_WORDS * half for half in (0, 1)]
        pairs = [
            [code.assign("ld.shared.u32", f"x{i}_{j}", at("x_words", top - 1 + j)) for j in (0, 1)]
            for i, top in enumerate(tops)
        ]
        return [
            code.assign("prmt.b32", f"tile{i}_{half}", *pair, order)
            for i, order in enumerate(self._orders)
            for half, pair in enumerate(pairs)
        ]

    def _windows(self, part: int) -> list[str]:
        """A row beyond y's ends reads the zeros beside them."""
        code, first = self._code, matrix.ROW_WORDS * part
        address = at("y_rows", first)
        if first < 0 or first + _STRIPE >= self._layout.words:
            edge = code.assign("add.u32", "edge", "y_rows", str(WORD_BYTES * first))
            opcode, limit = ("max.s32", "below_y") if first < 0 else ("min.u32", "above_y")
            address = at(code.assign(opcode, edge, edge, limit), 0)
        return matrix.load_rows(code, f"window{part + _STRIPE_PARTS}_", address)

    def _carry(self, name: str, lower: str, upper: str) -> str:
        """The next 32 words, one in each lane. A word's upper part belongs to the word above."""
        code = self._code
        passed = warp.shuffle(code, "passed", upper, self._below, WARP_LANES)
        addend = code.assign("selp.u32", "addend", "from_last_lane", passed, self._is_first)
        code.assign("mov.u32", "from_last_lane", passed)
        code.assign("add.u32", name, lower, addend)
        made = warp.ballot(code, "made", code.test("lt", "makes", name, addend))
        open_ = warp.ballot(code, "open", code.test("eq", "passes", name, ONES))
        either = code.assign("or.b32", "either", made, open_)
        with code.carry_chain() as chain:
            chain.add("ripple", "ripple", ONES)
            rippled = chain.add("rippled", either, made)
            chain.add("ripple", ZERO, ZERO)
        code.assign("xor.b32", rippled, rippled, open_)
        code.assign("shr.u32", rippled, rippled, self._lane)
        return code.assign("add.u32", name, name, code.assign("and.b32", rippled, rippled, "1"))
