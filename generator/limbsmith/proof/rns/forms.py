"""Follows a straight program exactly, where the prime is a constant and so all else is linear."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor
from typing import NamedTuple, TypeAlias

from limbsmith.proof.facts import WORD
from limbsmith.proof.semantics import UnprovedError, immediate
from limbsmith.ptx.code import Instruction


class Atom(NamedTuple):
    """An integer from `least` to `most`. Equal names are equal integers."""

    name: Hashable
    most: int
    least: int = 0


Form: TypeAlias = dict[Atom, Fraction]
UNIT = Atom("one", 1, 1)


def combined(*parts: tuple[Form, int | Fraction]) -> Form:
    total: Form = {}
    for form, factor in parts:
        for atom, coefficient in form.items():
            total[atom] = total.get(atom, Fraction(0)) + coefficient * factor
    return {atom: coefficient for atom, coefficient in total.items() if coefficient}


def alone(atom: Atom) -> Form:
    return {atom: Fraction(1)}


def span(form: Form) -> tuple[Fraction, Fraction]:
    ends = [sorted((c * atom.least, c * atom.most)) for atom, c in form.items()]
    return sum((e[0] for e in ends), Fraction(0)), sum((e[1] for e in ends), Fraction(0))


def is_multiple(form: Form, prime: int) -> bool:
    """For an integer whose coefficients have no other denominators than powers of two."""
    return all(coefficient.numerator % prime == 0 for coefficient in form.values())


def product(x: Atom, y: Atom) -> Atom:
    return Atom(frozenset([x, y]), x.most * y.most)


def byte_of(word: Atom, index: int) -> Atom:
    return Atom((word, index), min(255, word.most >> 8 * index))


def column_sum(pairs: Iterable[tuple[Atom, Atom]]) -> Atom:
    products = [product(*pair) for pair in pairs]
    if len(set(products)) < len(products):
        raise UnprovedError("a column has the same product twice")
    return Atom(("column", frozenset(products)), sum(each.most for each in products))


@dataclass(frozen=True, eq=False)
class Integer:
    """A form whose value is an integer, with an upper bound that may be better than its span."""

    form: Form
    most: int


Word: TypeAlias = dict[Integer, int]
"""A sum of multiples of integers, modulo 2^32."""


def word_sum(*parts: tuple[Word, int]) -> Word:
    """Each coefficient is the one nearest to zero."""
    total: Word = {}
    for word, factor in parts:
        for integer, coefficient in word.items():
            total[integer] = (
                total.get(integer, 0) + coefficient * factor + WORD // 2
            ) % WORD - WORD // 2
    return {integer: coefficient for integer, coefficient in total.items() if coefficient}


_ONE = Integer(alone(UNIT), 1)


def _word_of(form: Form) -> Word:
    return {Integer(form, floor(span(form)[1])): 1}


def _as_written(word: Word) -> Form:
    return combined(*((integer.form, coefficient) for integer, coefficient in word.items()))


class Machine:
    """Runs what warp/extraction.py gives."""

    def __init__(self, inputs: dict[str, Atom | int]) -> None:
        self.words: dict[str, Word] = {
            name: _word_of(alone(x)) if isinstance(x, Atom) else word_sum(({_ONE: 1}, x))
            for name, x in inputs.items()
        }
        self.shifted: list[Word] = []
        """The results of shifts to the right."""
        self._atoms = {name: x for name, x in inputs.items() if isinstance(x, Atom)}
        self._products: dict[Atom, Word] = {}
        self._carries: dict[str, Sequence[str]] = {}
        self._columns: dict[str, list[tuple[Atom, Atom]]] = {"0": []}

    def run(self, program: Sequence[Instruction]) -> None:
        for step, (opcode, (target, *sources), _) in enumerate(program):
            try:
                self.words[target] = self._result(opcode, target, sources)
            except UnprovedError as error:
                raise UnprovedError(str(error), step) from None

    def exact(self, word: Word) -> Form:
        """The word's value. If it may have wrapped, that is an atom of its own."""
        least, most = span(form := _as_written(word))
        if ceil(least) >= 0 and floor(most) < WORD:
            return form
        return alone(Atom(frozenset(word.items()), WORD - 1))

    def value(self, word: Word) -> tuple[Form, int]:
        """With the best upper bound that is known."""
        match [*word.items()]:
            case [(integer, 1)] if integer.form and integer.most < WORD:
                return integer.form, integer.most
        return (form := self.exact(word)), floor(span(form)[1])

    def _read(self, operand: str) -> Word:
        number = immediate(operand)
        return self.words[operand] if number is None else word_sum(({_ONE: 1}, number))

    def _constant(self, operand: str) -> int | None:
        word = self._read(operand)
        return word.get(_ONE, 0) % WORD if word.keys() <= {_ONE} else None

    def _atom(self, operand: str) -> Atom:
        if operand not in self._atoms:
            raise UnprovedError("the prover knows this only for an input or one of its bytes")
        return self._atoms[operand]

    def _result(self, opcode: str, target: str, sources: Sequence[str]) -> Word:
        words, last = [*map(self._read, sources)], self._constant(sources[-1])
        match opcode:
            case "mov.u32":
                return words[0]
            case "sum":
                self._carries[target] = sources
                return word_sum(*((word, 1) for word in words))
            case "difference":
                return word_sum((words[0], 1), (words[1], -1), (words[2], -1))
            case "flag" if sources[0] in self._carries:
                addends = ((self.exact(self._read(x)), 1) for x in self._carries[sources[0]])
                return self._above(combined(*addends), words[0])
            case "mul.lo.u32":
                return self._multiply(*sources)[1]
            case "mul.hi.u32":
                return self._above(*self._multiply(*sources))
            case "shl.b32" if last is not None and last < 32:
                return word_sum((words[0], 1 << last))
            case "shr.u32" if last is not None and last < 32:
                rest = alone(Atom(("rest", target), (1 << last) - 1))
                scale = Fraction(1, 1 << last)
                self.shifted.append(
                    _word_of(combined((self.exact(words[0]), scale), (rest, -scale)))
                )
                return self.shifted[-1]
            case "min.u32":
                return self._least(target, *words)
            case "byte" if last is not None:
                self._atoms[target] = byte_of(self._atom(sources[0]), last)
                return _word_of(alone(self._atoms[target]))
            case "dot" if sources[0] in self._columns:
                return self._dot(target, sources[0], [*map(self._atom, sources[1:])])
        raise UnprovedError(f"the prover does not know this use of {opcode}")

    def _multiply(self, x: str, y: str) -> tuple[Form, Word]:
        """The whole product, and its low word."""
        for factor, other in [(self._constant(y), x), (self._constant(x), y)]:
            if factor is not None:
                word = self._read(other)
                return combined((self.exact(word), factor)), word_sum((word, factor))
        whole = product(self._atom(x), self._atom(y))
        return alone(whole), self._products.setdefault(whole, _word_of(alone(whole)))

    def _above(self, whole: Form, low: Word) -> Word:
        return _word_of(combined((whole, Fraction(1, WORD)), (self.exact(low), Fraction(-1, WORD))))

    def _least(self, target: str, x: Word, y: Word) -> Word:
        """Of z and z - k, for a constant k below 2^31. If z - k is negative, it wraps above z."""
        gap = word_sum((x, 1), (y, -1))
        if gap.keys() != {_ONE}:
            raise UnprovedError("the prover knows only the least of two words a constant apart")
        larger, step = _as_written(x if gap[_ONE] > 0 else y), abs(gap[_ONE])
        least, most = span(larger)
        if ceil(least) < 0 or floor(most) >= WORD:
            raise UnprovedError("this word is not shown to lie below 2^32")
        form = combined((larger, 1), (alone(Atom(("is large", target), 1)), -step))
        return {Integer(form, max(step - 1, floor(most) - step)): 1}

    def _dot(self, target: str, earlier: str, factors: Sequence[Atom]) -> Word:
        pairs = [*self._columns[earlier], *zip(factors[::2], factors[1::2], strict=True)]
        self._columns[target], total = pairs, column_sum(pairs)
        if total.most >= WORD // 2:
            raise UnprovedError("a column's sum is not shown to stay below 2^31")
        return _word_of(alone(total))
