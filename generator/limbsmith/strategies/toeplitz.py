"""Wide numbers: products over several lanes, and their reduction on the tensor cores.

Montgomery's reduction of t is q = t (-1/n) mod R, then (t + q n) / R. Both products have a factor
that the warp shares, so each is a product of bytes with a Toeplitz matrix, whose tiles repeat along
its diagonals. The table therefore grows only in proportion to the width.
"""

from collections.abc import Sequence
from typing import ClassVar, Self

from limbsmith.arithmetic import karatsuba, operations, products, slices
from limbsmith.arithmetic.accumulator import QUOTIENT
from limbsmith.arithmetic.additive import add_words
from limbsmith.arithmetic.convolution import Convolution, Layout, fill_tiles
from limbsmith.arithmetic.products import Row
from limbsmith.arithmetic.ring import Form, Ring
from limbsmith.arithmetic.slices import Group
from limbsmith.field import Field, SharedMemory
from limbsmith.ptx import warp
from limbsmith.ptx.code import ONES, ZERO, Code, registers
from limbsmith.ptx.routine import Routine, scalar
from limbsmith.ptx.warp import WARP_LANES
from limbsmith.ptx.words import WORD_BYTES

_THREAD_WORDS = range(8, 33, 2)
_KARATSUBA_WORDS = 12


class Workspace:
    """Emits the steps of one routine. Each number has a main and a spare area in scratch space."""

    def __init__(self, code: Code, ring: Ring) -> None:
        self.code, self.ring = code, ring
        self.layout = layout = Layout(ring.words, ring.lanes)
        self.group = group = Group(code, ring.lanes)
        number = code.assign("shr.u32", "number", group.lane, str(ring.lanes.bit_length() - 1))
        self.main = warp.indexed(code, "main", "scratch", number, layout.pitch, layout.main)
        self.own = warp.indexed(code, "own_slice", self.main, group.rank, ring.words)

    def multiply(self, xs: Sequence[str], ys: Sequence[str]) -> tuple[list[str], list[str]]:
        """Leaves the product's low half in the main area; returns the high half and its carries.

        Round j multiplies every slice of x by slice j of y. Then the sum moves down by one lane,
        through the spare area, and what leaves the first lane takes the place of slice j.
        """
        code, layout, words = self.code, self.layout, self.ring.words
        self.put(ys)
        rank, squaring = self.group.rank, xs == ys
        inbox = warp.indexed(code, "inbox", self.main, rank, layout.mailbox, layout.spare)
        outbox = code.assign("sub.u32", "outbox", inbox, str(WORD_BYTES * layout.mailbox))
        last = code.test("eq", "last", rank, str(self.ring.lanes - 1))
        code.assign("selp.u32", inbox, "table", inbox, last)  # the table starts with zeros
        leads = code.test("eq", "leads", rank, ZERO)
        rows = products.triangle(code, xs) if squaring else []
        high = [code.assign("mov.u32", name, ZERO) for name in registers("upper", words)]
        carries = [code.assign("mov.u32", name, ZERO) for name in registers("over", 1 + squaring)]
        warp.barrier(code)
        for round_ in code.repeat("round", self.ring.lanes):
            source = warp.indexed(code, "source", self.main, round_, words)
            factors = warp.load_words(code, registers("y", words), source)
            if squaring:
                half = [Row(2 * i, row, factors[i]) for i, row in enumerate(rows)]
                total = products.sum_rows(code, "", half, high)
            else:
                levels = int(words >= _KARATSUBA_WORDS)
                total = karatsuba.product(code, "", xs, factors, levels, high)
            code.comment("Move the sum down by one lane.")
            target = code.assign("selp.u32", "to", source, outbox, leads)
            warp.barrier(code)
            warp.store_words(code, target, total[:words])
            warp.barrier(code)
            received = warp.load_words(code, registers("down", words), inbox)
            _add_carrying(code, high, total[words:], received, carries[0])
            if squaring:
                lost = [*products.lost_products(code, xs, factors), ZERO]
                _add_carrying(code, high, high, lost, carries[1])
        return high, carries

    def put(self, words: Sequence[str]) -> None:
        """Writes this lane's slice to the main area, once the warp has done with that."""
        warp.barrier(self.code)
        warp.store_words(self.code, self.own, words)

    def reduce(self, high: Sequence[str], carries: Sequence[str]) -> tuple[list[str], str]:
        """(high R + the main area + a multiple of n) / R, and its word above R."""
        code, group, words = self.code, self.group, self.ring.words
        convolution = Convolution(code, self.layout, group.lane)
        warp.barrier(code)
        (top,) = warp.load_words(code, ["top_low"], self.main, self.layout.words - 1)

        code.comment("The quotient, modulo R.")
        convolution.low_half()
        lower, upper = self._collect()
        *quotient, excess = add_words(code, lower, [ZERO, *upper], words + 1, "quotient")
        self.put(group.settle(quotient, excess)[0])

        code.comment("The high half of its product with n.")
        warp.barrier(code)
        convolution.high_half()
        lower, upper = self._collect()
        total = add_words(code, lower, upper, words + 1)
        *total, excess = add_words(code, total, high, words + 1)
        for carry in carries:
            code.assign("add.u32", excess, excess, carry)
        return group.settle(total, excess, self._low_carry(top))

    def finish(self, high: Sequence[str], carries: Sequence[str]) -> list[str]:
        """Reduces a product into the ring's range."""
        value, above = self.reduce(high, carries)
        if self.ring.lazy:
            return value
        return self.group.subtract_if_possible(value, self.ring.n, above)

    def _collect(self) -> tuple[list[str], list[str]]:
        """This lane's words of a convolution: the sums' lower parts, and their upper ones."""
        code, words = self.code, self.ring.words
        lower = warp.load_words(code, registers("got_low", words), self.own)
        return lower, warp.load_words(code, registers("got_up", words), self.own, self.layout.spare)

    def _low_carry(self, top: str) -> str:
        """The low halves add up to a multiple of R, so their top words are just below one."""
        code = self.code
        code.comment("Round the sum of the low halves' top words to find their carry.")
        (guard,) = warp.load_words(code, ["guard"], self.main, -1)
        for word in (guard, top):
            code.assign("shr.u32", word, word, "8")
        code.assign("add.u32", guard, guard, code.assign("add.u32", top, top, hex(2**23)))
        return code.assign("shr.u32", guard, guard, "24")


def _add_carrying(
    code: Code, targets: Sequence[str], xs: Sequence[str], ys: Sequence[str], carry: str
) -> None:
    """targets = xs + ys + carry, which is 0 or 1 and takes the carry out."""
    with code.carry_chain() as chain:
        chain.add(carry, carry, ONES)
        for row in zip(targets, xs, ys, strict=True):
            chain.add(*row)
        chain.add(carry, ZERO, ZERO)


def _multiply(code: Code, ring: Ring, xs: Sequence[str], ys: Sequence[str]) -> list[str]:
    space = Workspace(code, ring)
    return space.finish(*space.multiply(xs, ys))


def divide(code: Code, ring: Ring, xs: Sequence[str]) -> list[str]:
    space = Workspace(code, ring)
    space.put(xs)
    value, _ = space.reduce((), ())
    return space.group.subtract_if_possible(value, ring.n) if ring.lazy else value


def fill_table(ring: Ring) -> Routine:
    code, part = Code(), scalar("part")
    space = Workspace(code, ring)
    code.comment("The quotients that reduce 1, word by word, are the words of -1/n mod R.")
    leads = code.test("eq", "leads", space.group.rank, ZERO)
    state = slices.start_sum(code, ring.words, [code.assign("selp.u32", "one", "1", ZERO, leads)])
    for word in code.repeat("word", space.layout.words):
        total = slices.resume_sum(code, state)
        total.limit = ring.words + 2
        low = total.cancel_word(0, ring.n, ring.factor, space.group.from_first)
        target = warp.indexed(code, "to", space.main, word, 1)
        with code.guarded(leads):
            warp.store_words(code, target, [QUOTIENT])
        slices.shift_down(space.group, total, [low])
    warp.store_words(code, space.own, ring.n, space.layout.spare)
    warp.barrier(code)
    fill_tiles(code, space.layout, part.name, space.main)
    warp.barrier(code)
    return ring.table_routine("one lane's share", part, code, "a whole warp, with part = its lane")


class Toeplitz(Field):
    strategy = "toeplitz"
    summary = "products over several lanes, reduced on the tensor cores"
    reach = f"4, 8 or 16 lanes, with {_THREAD_WORDS[0]} to {_THREAD_WORDS[-1]} words in each"
    oldest_architecture = 80
    needs = "all 32 lanes of the warp, with the same n, and m's table and scratch in shared memory"
    _lanes: ClassVar[tuple[int, ...]] = (4, 8, 16)

    @classmethod
    def serving(cls, words: int) -> list[Self]:
        shapes = [(2 * -(-words // (2 * lanes)), lanes) for lanes in cls._lanes]
        return [cls(each * lanes, lanes) for each, lanes in shapes if each in _THREAD_WORDS]

    @property
    def shared_memory(self) -> SharedMemory:
        layout = Layout(self.thread_words, self.lanes)
        thread_bytes = WORD_BYTES * layout.pitch // self.lanes
        return SharedMemory(WORD_BYTES * layout.table_words, thread_bytes, WARP_LANES)

    @property
    def inlined_products(self) -> int:
        return 4 if self.thread_words <= 16 else 2

    def set_up(self) -> list[Routine]:
        return [fill_table(self.ring(Form.REDUCED))]

    def arithmetic(self, ring: Ring) -> list[Routine]:
        return operations.routines(ring, _multiply, divide)
