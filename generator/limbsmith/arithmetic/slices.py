"""Numbers that a group of neighbouring lanes holds, each lane a slice of consecutive words."""

from collections.abc import Sequence
from functools import reduce

from limbsmith.arithmetic.accumulator import Accumulator
from limbsmith.arithmetic.additive import add_words
from limbsmith.arithmetic.ring import Ring
from limbsmith.ptx import warp
from limbsmith.ptx.code import ONES, ZERO, Code, padded, registers
from limbsmith.ptx.routine import Routine, scalar
from limbsmith.ptx.words import WORD_MAX

_MOST_EXCESS = 4
"""For slices below W, a round adds below 3 W^2 to a lane, divides by W, and adds a slice."""


class Group:
    """Emits what needs the lanes of one number together. Flags are the same in all of them."""

    def __init__(self, code: Code, lanes: int) -> None:
        self.code = code
        self.lanes = lanes
        self.lane = warp.lane_in_warp(code)
        self.rank = code.assign("and.b32", "rank", self.lane, str(lanes - 1))

    def fetch(self, target: str, x: str, rank: str) -> str:
        """The x of the lane with that rank, modulo the number of lanes."""
        return warp.shuffle(self.code, target, x, rank, self.lanes)

    def from_first(self, x: str) -> str:
        """Replaces x by the first lane's."""
        return self.fetch(x, x, ZERO)

    def from_above(self, stem: str, words: Sequence[str]) -> list[str]:
        """The next lane's words. The last lane gets the first one's."""
        above = self.code.assign("add.u32", "above", self.rank, "1")
        return [self.fetch(f"{stem}{i}", word, above) for i, word in enumerate(words)]

    def add(self, stem: str, xs: Sequence[str], ys: Sequence[str]) -> tuple[list[str], str]:
        """x + y modulo R, and its carry as a word."""
        return self._combine("add", stem, xs, ys)

    def subtract(self, stem: str, xs: Sequence[str], ys: Sequence[str]) -> tuple[list[str], str]:
        """x - y modulo R, and its borrow as a word: 0 or 1."""
        return self._combine("sub", stem, xs, ys)

    def settle(self, words: Sequence[str], excess: str, first: str = ZERO) -> tuple[list[str], str]:
        """Adds each lane's excess word to the next lane, and `first` to the first.

        Returns the slices and the word above them.
        """
        code = self.code
        code.comment("Pass each lane's excess on to the next.")
        below = code.assign("sub.u32", "below", self.rank, "1")
        passed = self.fetch("passed", excess, below)
        passed = code.assign(
            "selp.u32", passed, passed, first, code.test("ne", "later", self.rank, ZERO)
        )
        highest = self.fetch("highest", excess, str(self.lanes - 1))
        total, carry = self.add("settled", words, padded([passed], len(words)))
        return total, code.assign("add.u32", highest, highest, carry)

    def subtract_if_possible(
        self, value: Sequence[str], multiple: Sequence[str], above: str = ZERO
    ) -> list[str]:
        """value - multiple, unless that is negative. `above` is the value's word above R."""
        self.code.comment("Subtract the modulus, unless that borrows.")
        difference, borrow = self.subtract("diff", value, multiple)
        keep = self.code.test("gt", "keep", borrow, above)
        pairs = enumerate(zip(value, difference, strict=True))
        return [self.code.assign("selp.u32", f"r{i}", x, y, keep) for i, (x, y) in pairs]

    def _combine(
        self, operation: str, stem: str, xs: Sequence[str], ys: Sequence[str]
    ) -> tuple[list[str], str]:
        code, words = self.code, registers(stem, len(xs))
        with code.carry_chain() as chain:
            link = getattr(chain, operation)
            for row in zip(words, xs, ys, strict=True):
                link(*row)
            own = link("own", ZERO, ZERO)
        fold, brink = ("and.b32", ONES) if operation == "add" else ("or.b32", ZERO)
        folded = reduce(lambda x, y: code.assign(fold, "folded", x, y), words)
        incoming, outgoing = self._look_ahead(
            code.test("ne", "makes", own, ZERO), code.test("eq", "passes", folded, brink), stem
        )
        with code.carry_chain() as chain:
            for i, word in enumerate(words):
                getattr(chain, operation)(word, word, ZERO if i else incoming)
        return words, outgoing

    def _look_ahead(self, makes: str, passes: str, stem: str) -> tuple[str, str]:
        """The carries into this lane and out of the group, from those that lanes make and pass on.

        With a bit for each lane, at the top of a word, one addition ripples through them all.
        """
        code, spare = self.code, warp.WARP_LANES - self.lanes
        code.comment("Find the carries between lanes.")
        shift = code.assign("and.b32", "shift", self.lane, str(spare))
        code.assign("sub.u32", shift, str(spare), shift)
        made = code.assign("shl.b32", "made", warp.ballot(code, "made", makes), shift)
        code.assign("and.b32", made, made, hex(WORD_MAX >> spare << spare))
        open_ = code.assign("shl.b32", "open", warp.ballot(code, "open", passes), shift)
        either = code.assign("or.b32", "either", made, open_)
        with code.carry_chain() as chain:
            rippled = chain.add("rippled", either, made)
            outgoing = chain.add(f"{stem}_out", ZERO, ZERO)
        code.assign("xor.b32", rippled, rippled, open_)
        place = code.assign("add.u32", "place", self.rank, str(spare))
        code.assign("shr.u32", rippled, rippled, place)
        return code.assign("and.b32", "incoming", rippled, "1"), outgoing


def mod_add(ring: Ring) -> Routine:
    code, a, b = Code(), ring.number("a"), ring.number("b")
    group = Group(code, ring.lanes)
    total, carry = group.add("t", a.registers, b.registers)
    result = group.subtract_if_possible(total, ring.bound, ZERO if ring.lazy else carry)
    return ring.routine("mod_add", (a, b), code, result)


def mod_sub(ring: Ring) -> Routine:
    code, a, b = Code(), ring.number("a"), ring.number("b")
    group = Group(code, ring.lanes)
    difference, borrow = group.subtract("diff", a.registers, b.registers)
    code.comment("Add the modulus back if that borrowed.")
    mask = code.assign("sub.u32", "mask", ZERO, borrow)
    back = [code.assign("and.b32", f"back{i}", word, mask) for i, word in enumerate(ring.bound)]
    return ring.routine("mod_sub", (a, b), code, group.add("t", difference, back)[0])


def mont_mul_word(ring: Ring) -> Routine:
    code, a, w = Code(), ring.number("a"), scalar("w")
    group = Group(code, ring.lanes)
    total = Accumulator(code)
    total.limit = ring.words + 2
    total.add_row(0, a.registers, w.name)
    low = total.cancel_word(0, ring.n, ring.factor, group.from_first)
    *words, excess = shift_down(group, total, [low])
    value, above = group.settle(words, excess)
    result = group.subtract_if_possible(value, ring.n, ZERO if ring.lazy else above)
    return ring.routine("mont_mul_word", (a, w), code, result)


def start_sum(code: Code, words: int, initial: Sequence[str]) -> list[str]:
    """The registers in which shift_down leaves a slice and its excess, for a loop's first round."""
    pairs = zip(registers("t", words + 1), padded(initial, words + 1), strict=True)
    return [code.assign("mov.u32", *pair) for pair in pairs]


def resume_sum(code: Code, state: Sequence[str]) -> Accumulator:
    total = Accumulator(code, state[:-1])
    total.add_carry(len(state) - 1, state[-1], _MOST_EXCESS)
    return total


def shift_down(group: Group, total: Accumulator, low: Sequence[str]) -> list[str]:
    """Divides by the words in `low`, which have left each lane's sum and are zero in the first.

    Returns this lane's slice and its excess word, in t0 and on.
    """
    code, count = group.code, total.limit - len(low)
    code.comment("Merge the even and odd sums, and add the words that leave the next lane.")
    received = [*[ZERO] * (count - 1 - len(low)), *group.from_above("down", low)]
    return add_words(code, add_words(code, *total.addends(len(low)), count), received, count)
