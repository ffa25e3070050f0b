"""A running sum of word products, laid out so that each product is one IMAD.WIDE."""

from collections.abc import Callable, Sequence

from limbsmith.ptx.code import ONE, ONES, ZERO, CarryChain, Code
from limbsmith.ptx.words import WORD_BITS, WORD_MAX

QUOTIENT = "q"
"""The register in which cancel_word leaves its multiple of the modulus."""
_LANE_NAMES = ("even", "odd")


def quotient_word(code: Code, target: str, lowest: str, factor: str) -> str:
    """lowest * factor mod 2^32, with no multiply if the factor is the literal 1 or -1."""
    if factor == ONE:
        return code.assign("mov.u32", target, lowest)
    if factor == ONES:
        return code.assign("sub.u32", target, ZERO, lowest)
    return code.assign("mul.lo.u32", target, lowest, factor)


class Accumulator:
    """Holds the sum in three parts, each a map from word position to register.

    IMAD.WIDE adds into an aligned pair of registers, so products that start at even positions
    go to one lane and the rest to another. A carry out of a lane waits in a register of its
    own, and becomes the addend of the first product to open its position, which spares both a
    ripple and a zeroed register.

    `limit` is the caller's promise that the whole sum has no bit in that word or above. It and
    the tracked maximum of each register are the only grounds on which a carry is dropped.
    """

    def __init__(
        self, code: Code, even: Sequence[str] = (), odd: Sequence[str] = (), stem: str = ""
    ) -> None:
        """Starts at even + 2^32 odd. `stem` keeps the registers apart from other accumulators'."""
        self.limit = 0
        self._code = code
        self._stem = stem
        self._settled = 0
        self._lanes = (dict(enumerate(even)), dict(enumerate(odd, start=1)))
        self._carries: dict[int, str] = {}
        self._maximum = {ZERO: 0, ONE: 1}

    def add_carry(self, position: int, carry: str, maximum: int) -> None:
        """sum += carry, at a position that nothing has reached yet."""
        self._carries[position] = carry
        self._maximum[carry] = maximum

    def add_row(self, position: int, words: Sequence[str], factor: str) -> None:
        """sum += words * factor, starting at `position`."""
        top_lane = (len(words) - 1) % 2  # goes first: the other's carry may join its top word
        for offset in (top_lane, 1 - top_lane):
            with self._code.carry_chain() as chain:
                self._add_products(chain, position + offset, words[offset::2], factor)

    def settle_and_add_row(self, position: int, words: Sequence[str], factor: str) -> list[str]:
        """As add_row, but first takes the words below `position` out of the sum; returns them."""
        below = range(self._settled, position)
        self._settled = position
        top_lane = (len(words) - 1) % 2
        for offset in (top_lane, 1 - top_lane):
            with self._code.carry_chain() as chain:
                if offset == 0:
                    settled = [self._take_word(chain, at) for at in below]
                self._add_products(chain, position + offset, words[offset::2], factor)
        return settled

    def cancel_word(
        self,
        position: int,
        modulus: Sequence[str],
        factor: str,
        agree: Callable[[str], str] = lambda own: own,
    ) -> str:
        """Add the multiple of the modulus that clears the lowest word; `factor` is -1/modulus.

        `agree` may put another lane's quotient in place of this one's. Takes the lowest word out of
        the sum and returns it, since it is then not zero.
        """
        own = self._lanes[position % 2]
        with self._code.carry_chain() as chain:
            own[position] = self._take_word(chain, position)
            quotient = agree(quotient_word(self._code, QUOTIENT, own[position], factor))
            self._add_products(chain, position + 1, modulus[1::2], quotient)
        with self._code.carry_chain() as chain:
            self._add_products(chain, position, modulus[0::2], quotient)
        return own.pop(position)

    def fold_word(self, position: int, weight: Sequence[str]) -> None:
        """Take the lowest word out of the sum, and add it times `weight` one position higher."""
        with self._code.carry_chain() as chain:
            word = self._take_word(chain, position)
            self._add_products(chain, position + 1, weight[0::2], word)
        with self._code.carry_chain() as chain:
            self._add_products(chain, position + 2, weight[1::2], word)

    def addends(self, start: int) -> tuple[list[str], list[str]]:
        """Two numbers whose sum is the words from `start` up to the limit."""
        columns = [self._terms(position) for position in range(start, self.limit)]
        return [x for x, _ in columns], [y for _, y in columns]

    def _terms(self, position: int) -> tuple[str, str]:
        terms = [part[position] for part in (*self._lanes, self._carries) if position in part]
        first, second = terms + [ZERO] * (2 - len(terms))
        return first, second

    def _take_word(self, chain: CarryChain, position: int) -> str:
        """Merges the terms at the lowest position, and leaves their carry in the chain."""
        first, second = self._terms(position)
        for part in (*self._lanes, self._carries):
            part.pop(position, None)
        if second == ZERO and not chain.carrying:
            return first
        return chain.add(self._name(position, position), first, second)

    def _add_products(
        self, chain: CarryChain, start: int, words: Sequence[str], factor: str
    ) -> None:
        """Add words[k] * factor at position start + 2k, and the chain's carry at `start`."""
        lane = self._lanes[start % 2]
        position, known = start, self._known_products(words, factor)
        for word in words:
            low, high = (
                lane.get(p) or self._carries.pop(p, ZERO) for p in (position, position + 1)
            )
            largest = self._largest(word) * WORD_MAX + chain.carrying
            largest += self._largest(low) + (self._largest(high) << WORD_BITS)
            for half, at, addend in (("lo", position, low), ("hi", position + 1, high)):
                target = self._name(start, at)
                if word not in known:
                    lane[at] = chain.mad(half, target, word, factor, addend)
                elif word == ZERO and not chain.carrying:
                    lane[at] = self._code.assign("mov.u32", target, addend)
                else:
                    lane[at] = chain.add(target, addend, known[word][at - position])
            if largest < 2 ** (2 * WORD_BITS):
                chain.cut()
            position += 2
        if chain.carrying and position < self.limit:
            self._keep_carry(chain, position)

    def _known_products(self, words: Sequence[str], factor: str) -> dict[str, tuple[str, str]]:
        """The low and high halves for the literals that need no multiply."""
        known = {ZERO: (ZERO, ZERO), ONE: (factor, ZERO)}
        if ONES in words:
            code = self._code
            borrow = code.assign("min.u32", "nonzero", factor, ONE)
            low = code.assign("sub.u32", "negated", ZERO, factor)
            known[ONES] = (low, code.assign("sub.u32", "lowered", factor, borrow))
        return known

    def _keep_carry(self, chain: CarryChain, position: int) -> None:
        top_word = self._lanes[0].get(position) or self._lanes[1].get(position)
        if top_word and position == self.limit - 1:
            chain.add(top_word, top_word, ZERO)
            return
        earlier = self._carries.get(position, ZERO)
        carry = self._carries[position] = chain.add(f"{self._stem}carry{position}", earlier, ZERO)
        self._maximum[carry] = self._largest(earlier) + 1

    def _largest(self, register: str) -> int:
        return self._maximum.get(register, WORD_MAX)

    def _name(self, lane_start: int, position: int) -> str:
        return f"{self._stem}{_LANE_NAMES[lane_start % 2]}{position}"
