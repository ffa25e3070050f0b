"""Products on the integer multiplier, and their reduction on the tensor cores.

With one modulus for the warp, dividing a product's low half by R is a linear map: byte k weighs
2^(8k + 32) / R mod n. The tensor cores multiply the bytes of the warp's 32 low halves by the table
of those weights. The result is below 2^16 n, and one Montgomery word step removes the 2^32.

The tensor cores want each number spread over four lanes, so it goes to them and comes back through
its thread's row of scratch space in shared memory.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from limbsmith.arithmetic import karatsuba, operations, products
from limbsmith.arithmetic.accumulator import Accumulator
from limbsmith.arithmetic.additive import add_words, subtract_if_possible
from limbsmith.arithmetic.ring import Form, Ring
from limbsmith.field import Field, SharedMemory
from limbsmith.ptx import matrix, warp
from limbsmith.ptx.code import ZERO, Code, padded, padded_to_vectors, registers
from limbsmith.ptx.routine import Routine, scalar
from limbsmith.ptx.warp import at
from limbsmith.ptx.words import VECTOR_WORDS, WORD_BYTES
from limbsmith.strategies import cios

_FEWEST_WORDS = 8
_MOST_WORDS = 64
"""Up to here two neighbouring column sums, each at most 4 words * 255^2, pack into one word."""
_MOST_TOP_WORD = 2**16
_QUAD = 4
_HALF_UP = "0x5432"
"""prmt's choice of one word's upper half, then the next one's lower half."""
_PRODUCT_SPLITS, _SQUARE_SPLITS = (16, 28), (28, 56)
"""The widths from which the first and the second level of Karatsuba's method pay."""


@dataclass(frozen=True)
class _Layout:
    """The table is a tile for each word of a run and each part of the low half, in that order.

    A tile's columns are the bytes of that word in each of the four runs.
    """

    words: int

    @property
    def parts(self) -> int:
        return -(-self.words // matrix.ROW_WORDS)

    @property
    def run(self) -> int:
        """Each lane of a quad receives this many consecutive words of a sum."""
        return -(-self.words // _QUAD)

    @property
    def chain(self) -> int:
        """The sums of this many words wait in registers, to be added in one carry chain."""
        return self.run if self.run <= 6 else 4

    @property
    def stride(self) -> int:
        """The room for a run and its carry. It is odd, so that no two lanes share a bank."""
        return self.run + 1 | 1

    @property
    def pitch(self) -> int:
        """The words in a row of scratch space."""
        return _QUAD * self.stride

    def tile(self, word: int, part: int) -> int:
        return matrix.TILE_WORDS * (word * self.parts + part)


class _Reduction:
    """Emits the tensor cores' share of one routine."""

    def __init__(self, code: Code, ring: Ring) -> None:
        self._code, self._ring, self._layout = code, ring, _Layout(ring.words)
        self._lane = warp.lane_in_warp(code)
        self._own_row = warp.indexed(code, "own_row", "scratch", self._lane, self._layout.pitch)

    def send(self, low: Sequence[str]) -> None:
        self._code.comment("Put the low half in this thread's row.")
        warp.store_words(self._code, self._own_row, padded_to_vectors(low))

    def finish(self, high: Sequence[str]) -> list[str]:
        """high + low / R mod n, below the product / R + n + n / 2^16, with a word above R.

        The lazy form has room without that word.
        """
        code, ring, run = self._code, self._ring, self._layout.run
        self._weigh(self._load_operands())
        code.comment("Collect the sum: four runs, and what each has carried out.")
        warp.barrier(code)
        got = warp.load_words(code, registers("got", self._layout.pitch), self._own_row)
        runs = [got[i : i + run + 1] for i in range(0, len(got), self._layout.stride)]
        upper = [word for each in runs[1:] for word in each[:run]]
        carried = [word for each in runs for word in [each[run], *[ZERO] * (run - 1)]]
        size = ring.words + 1 - run
        weighed = runs[0][:run] + add_words(code, upper[:size], carried[:size], size, "weighed")
        code.comment("Add the high half, and divide by 2^32.")
        total = Accumulator(code, weighed[:-1], odd=high, stem="last_")
        total.add_carry(ring.words, weighed[-1], _MOST_TOP_WORD)
        total.limit = ring.words + 1 + (not ring.lazy)
        total.cancel_word(0, ring.n, ring.factor)
        return add_words(code, *total.addends(1), total.limit - 1)

    def _load_operands(self) -> list[list[list[str]]]:
        """For each part, the bytes of the warp's first 16 numbers and of its last 16."""
        code, layout = self._code, self._layout
        code.comment("Read the warp's rows as matrices. Their padding meets zeros in the table.")
        row = code.assign("and.b32", "row", self._lane, str(matrix.ROWS - 1))
        source = warp.indexed(code, "source", "scratch", row, layout.pitch)
        code.assign("add.u32", source, source, code.assign("sub.u32", "side", self._lane, row))
        warp.barrier(code)
        operands = [
            [
                matrix.load_rows(code, f"x{part}_{row}_", at(source, row * layout.pitch + first))
                for row in (0, matrix.ROWS)
            ]
            for part, first in enumerate(range(0, layout.words, matrix.ROW_WORDS))
        ]
        warp.barrier(code)
        return operands

    def _weigh(self, operands: Sequence[Sequence[Sequence[str]]]) -> None:
        """Lane 4g + t writes run t of numbers g, g + 8, g + 16 and g + 24 to their rows."""
        code, layout = self._code, self._layout
        weights = warp.indexed(code, "weights", "table", self._lane, VECTOR_WORDS)
        target = warp.indexed(code, "target", "scratch", self._lane, layout.stride)
        carried = [ZERO] * _QUAD
        for first in range(0, layout.run, layout.chain):
            span = range(first, min(first + layout.chain, layout.run))
            sums = [self._multiply(operands, weights, word) for word in span]
            code.comment("Pack the sums of each number's byte columns into words.")
            for j in range(_QUAD):
                *words, carried[j] = self._pack([each[j] for each in sums], carried[j], j)
                if span.stop == layout.run:
                    words.append(carried[j])
                for i, word in enumerate(words, start=first):
                    warp.store_words(code, target, [word], 8 * j * layout.pitch + i)

    def _multiply(
        self, operands: Sequence[Sequence[Sequence[str]]], weights: str, word: int
    ) -> list[list[str]]:
        """For each of this lane's four numbers, the sums of the four byte columns of one word."""
        code = self._code
        code.comment(f"Weigh the bytes for word {word} of each run.")
        sums = [
            matrix.ColumnSums(code, f"sum{word % self._layout.chain}_{half}_") for half in (0, 1)
        ]
        for part, halves in enumerate(operands):
            names = registers("weight", VECTOR_WORDS)
            tile = warp.load_words(code, names, weights, self._layout.tile(word, part))
            for total, rows in zip(sums, halves, strict=True):
                total.add(rows, tile)
        return [row for total in sums for row in total.rows]

    def _pack(self, sums: Sequence[Sequence[str]], carried: str, number: int) -> list[str]:
        """The words that the column sums and `carried` add up to, then what they carry out."""
        code = self._code

        def pair(name: str, lower: str, upper: str) -> str:
            return code.assign("add.u32", name, code.assign("shl.b32", name, upper, "8"), lower)

        lows = [pair(f"low{i}", *columns[:2]) for i, columns in enumerate(sums)]
        highs = [pair(f"up{i}", *columns[2:]) for i, columns in enumerate(sums)]
        if carried != ZERO:
            code.assign("add.u32", lows[0], lows[0], carried)
        shifted = [
            code.assign("prmt.b32", f"mid{i}", below, above, _HALF_UP)
            for i, (below, above) in enumerate(zip([ZERO, *highs], [*highs, ZERO], strict=True))
        ]
        *words, rest = add_words(code, lows, shifted, len(shifted), "packed")
        return [*words, code.assign("mov.u32", f"carried{number}", rest)]


def _into_range(code: Code, ring: Ring, value: Sequence[str]) -> Sequence[str]:
    """Takes what `finish` gives. For operands in range, that is below 2n if n's top word is 0."""
    code.comment("Subtract n if the top word shows that this is safe. The rest is below 2n.")
    large = code.test("gt", "large", value[ring.words - 1], ring.n[-1])
    if not ring.lazy:
        code.assign("or.pred", large, large, code.test("ne", "over", value[-1], ZERO), kind="pred")
    with code.guarded(large), code.carry_chain() as chain:
        for word, subtrahend in zip(value, [*ring.n, ZERO], strict=False):
            chain.sub(word, word, subtrahend)
    return value if ring.lazy else subtract_if_possible(code, value, ring.n)


def _multiply(code: Code, ring: Ring, xs: Sequence[str], ys: Sequence[str]) -> Sequence[str]:
    reduction, words = _Reduction(code, ring), ring.words
    splits = _SQUARE_SPLITS if xs == ys else _PRODUCT_SPLITS
    levels = sum(words >= least for least in splits)
    if xs == ys and levels == 0:
        whole = products.square(code, "", xs, top_bit_clear=ring.lazy)
    else:
        whole = karatsuba.product(code, "", xs, ys, levels)
    reduction.send(whole[:words])
    return _into_range(code, ring, reduction.finish(whole[words:]))


def _multiply_any(code: Code, ring: Ring, xs: Sequence[str], ys: Sequence[str]) -> Sequence[str]:
    """With y far above a short n, the top words cannot show that the result has passed 2n."""
    return subtract_if_possible(code, _multiply(code, ring, xs, ys), ring.n)


def _divide(code: Code, ring: Ring, xs: Sequence[str]) -> Sequence[str]:
    reduction = _Reduction(code, ring)
    reduction.send(xs)
    return subtract_if_possible(code, reduction.finish([ZERO] * ring.words), ring.n)


def fill_table(ring: Ring) -> Routine:
    code, layout, part = Code(), _Layout(ring.words), scalar("part")
    code.comment("The byte's weight starts as its place in its word, or as zero in the padding.")
    word = code.assign("shr.u32", "word", part.name, "2")
    bits = code.assign("shl.b32", "bits", part.name, "3")
    start = code.assign("shf.l.wrap.b32", "start", ZERO, "1", bits)
    code.assign("selp.u32", start, start, ZERO, code.test("lt", "real", word, str(ring.words)))
    weight = [code.assign("mov.u32", f"x{i}", ZERO if i else start) for i in range(ring.words)]
    for step in code.repeat("step", ring.words - 1):
        code.comment("Divide it by 2^32 for each word above.")
        divided = cios.cancel_words(code, ring, weight, 1)
        due = code.test("ge", "due", step, word)
        for old, new in zip(weight, divided, strict=True):
            code.assign("selp.u32", old, new, old, due)
    code.comment("Scatter its bytes.")
    index = code.assign("shr.u32", "tile", part.name, "5")
    tile = warp.indexed(code, "tile", "table", index, matrix.TILE_WORDS)
    address = matrix.weight_address(code, tile, part.name)
    for i, source in enumerate(padded(weight, _QUAD * layout.run)):
        run, at_word = divmod(i, layout.run)
        for byte in range(WORD_BYTES):
            shifted = code.assign("shr.u32", "byte", source, str(8 * byte))
            column = WORD_BYTES * run + byte
            matrix.store_weight(code, address, layout.tile(at_word, 0), column, shifted)
    return ring.table_routine(
        "the weight of byte `part` of a low half", part, code, "part < kTableParts"
    )


class Tensor(Field):
    strategy = "tensor"
    summary = "products on the integer multiplier, reduced on the tensor cores"
    reach = f"{_FEWEST_WORDS} to {_MOST_WORDS} words in one lane"
    oldest_architecture = 80
    needs = "all 32 lanes of the warp, with the same m, and m's table and scratch in shared memory"

    @classmethod
    def serving(cls, words: int) -> list[Self]:
        return [cls(words)] if _FEWEST_WORDS <= words <= _MOST_WORDS else []

    @property
    def shared_memory(self) -> SharedMemory:
        layout = _Layout(self.words)
        weights = layout.parts * matrix.ROW_WORDS * WORD_BYTES
        return SharedMemory(
            WORD_BYTES * layout.tile(layout.run, 0), WORD_BYTES * layout.pitch, weights
        )

    @property
    def inlined_products(self) -> int:
        return 8 if self.words <= 20 else 4 if self.words <= 32 else 2

    def set_up(self) -> list[Routine]:
        return [fill_table(self.ring(Form.REDUCED))]

    def arithmetic(self, ring: Ring) -> list[Routine]:
        return operations.routines(ring, _multiply, _divide, _multiply_any)
