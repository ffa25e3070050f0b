"""What is known of a routine's values: exact equations, and a range for each unknown."""

import copy
from typing import NamedTuple, Self

from limbsmith.proof.polynomial import Monomial, Polynomial, Variable, constant, unknown

WORD_BITS = 32
WORD = 1 << WORD_BITS


class Interval(NamedTuple):
    """Both ends belong to it."""

    least: int
    most: int


class Split(NamedTuple):
    """whole = low + 2^bits high, with low below 2^bits. Only earlier variables are in `whole`."""

    whole: Polynomial
    bits: int
    low: Variable
    high: Variable
    step: int | None
    """The index of the instruction that made it, or None if it takes an input apart."""


class Facts:
    """Every variable is an integer, and none is negative."""

    def __init__(self, words: int) -> None:
        self.ranges: list[Interval] = []
        self.splits: dict[Variable, Split] = {}
        """Each one under both of its variables."""
        self.identities: list[Polynomial] = []
        """Each is zero."""
        self.modulus: Variable | None = None
        self.below: dict[Variable, int] = {}
        """The multiple of the modulus that a variable is below."""
        self.at_most_modulus: set[Variable] = set()
        self.kept_in_products: set[Variable] = set()
        """Rewriting leaves these alone where they have another factor."""
        self.minus_one: Monomial | None = None
        """A product that is -1 modulo a word."""
        self.step: int | None = None
        """The instruction that new splits belong to."""
        self.scale = WORD ** (2 * words + 4)
        """A factor that keeps coefficients whole when a proof divides by carries' weights."""
        self._parts: dict[object, tuple[Polynomial, Polynomial]] = {}

    def copy(self) -> Self:
        twin = copy.copy(self)
        vars(twin).update({name: copy.copy(value) for name, value in vars(self).items()})
        return twin

    def variable(self, least: int, most: int) -> Variable:
        assert 0 <= least <= most
        self.ranges.append(Interval(least, most))
        return len(self.ranges) - 1

    def narrow(self, variable: Variable, bounds: Interval) -> None:
        """A contradiction is not recorded: nothing is ever proved from an empty range."""
        known = self.ranges[variable]
        least, most = max(known.least, bounds.least), min(known.most, bounds.most)
        if least <= most:
            self.ranges[variable] = Interval(least, most)

    def cap(self, value: Polynomial, most: int) -> None:
        """Notes a bound that the caller knows, if the value is a lone variable."""
        match list(value.terms.items()):
            case [((variable,), 1)]:
                self.narrow(variable, Interval(0, most))

    def has_quotient_times_n(self, value: Polynomial) -> bool:
        """A quick look at whether it is a word of a sum that has n's lowest word times another."""
        if len(value.terms) != 1 or not self.minus_one:
            return False
        wholes = [self.splits[v].whole for v in value.variables if v in self.splits]
        earlier = [self.splits[v] for whole in wholes for v in whole.variables if v in self.splits]
        lowest = min(self.minus_one)
        return any(lowest in split.whole.variables for split in earlier)

    def choices(self, variable: Variable) -> int:
        least, most = self.ranges[variable]
        return most - least + 1

    def span(self, value: Polynomial) -> Interval:
        """Bounds from each term's own, as if the terms were independent."""
        least = most = 0
        for monomial, coefficient in value.terms.items():
            small = large = coefficient
            for factor in monomial:
                bottom, top = self.ranges[factor]
                small, large = small * bottom, large * top
            if coefficient < 0:
                small, large = large, small
            least, most = least + small, most + large
        return Interval(least, most)

    def simplified(self, value: Polynomial) -> Polynomial:
        """Without the variables that can have only one value."""
        return value.at({v: self.ranges[v].least for v in value.variables if self.choices(v) == 1})

    def sole_bit(self, value: Polynomial) -> Variable | None:
        """The value's only variable, if that has two choices."""
        variables = value.variables
        if len(variables) == 1 and self.choices(bit := variables.pop()) == 2:
            return bit
        return None

    def split(self, whole: Polynomial, bits: int = WORD_BITS) -> tuple[Polynomial, Polynomial]:
        """whole mod 2^bits, and whole // 2^bits. The caller knows that it is not negative.

        The same question gets the same variables, which is what joins a product's two halves.
        """
        key = (frozenset(whole.terms.items()), bits)
        if key not in self._parts:
            self._parts[key] = self.new_split(whole, bits)
        return self._parts[key]

    def named(self, word: Polynomial) -> Polynomial:
        """A new variable that equals a value which the caller knows to be a word."""
        least, most = self.span(word)
        low, high = self.variable(max(least, 0), min(most, WORD - 1)), self.variable(0, 0)
        self.splits[low] = self.splits[high] = Split(word, WORD_BITS, low, high, self.step)
        return unknown(low)

    def new_split(self, whole: Polynomial, bits: int = WORD_BITS) -> tuple[Polynomial, Polynomial]:
        """As `split`, but shares no variables with an earlier answer."""
        least, most = self.span(whole)
        first, last = max(least, 0) >> bits, max(most, 0) >> bits
        if first == last:
            return whole - (first << bits), constant(first)
        if (bit := self.sole_bit(whole)) is not None:
            start, end = self.ranges[bit]
            first, last = (self.span(whole.at({bit: x})).least >> bits for x in (start, end))
            line = (unknown(bit) - start) * (last - first) + first
            return whole - line * (1 << bits), line
        low, high = self.variable(0, (1 << bits) - 1), self.variable(first, last)
        self.splits[low] = self.splits[high] = Split(whole, bits, low, high, self.step)
        return unknown(low), unknown(high)
