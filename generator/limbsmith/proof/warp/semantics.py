"""What the operations of a graph do to polynomials, where they are no instructions of PTX."""

from collections.abc import Callable, Sequence

from limbsmith.proof.bounds import settle, tighten
from limbsmith.proof.facts import WORD, WORD_BITS, Interval
from limbsmith.proof.polynomial import Polynomial, constant, total, unknown
from limbsmith.proof.rewriting import is_multiple_of_word
from limbsmith.proof.semantics import Thread, UndecidedError, UnprovedError
from limbsmith.ptx.code import Instruction

_FEW_CHOICES = 1 << 20
_UPPER_THEN_LOWER_HALF = 0x5432


class GraphThread(Thread):
    def execute(self, instruction: Instruction) -> None:
        opcode, (target, *sources), _ = instruction
        if opcode in _OPERATIONS:
            self.registers[target] = _OPERATIONS[opcode](self, target, sources)
        elif opcode.startswith("setp"):
            self._compare(instruction)
        elif opcode == "and.b32" and (masked := self._by_sign(*self.words(sources))):
            self.registers[target] = masked
        else:
            super().execute(instruction)

    def words(self, operands: Sequence[str]) -> list[Polynomial]:
        return [*map(self.word, operands)]

    def _by_sign(self, word: Polynomial, mask: Polynomial) -> Polynomial | None:
        """A mask from a word's top bit is a factor here, or each lane would double the cases."""
        bit = self.facts.sole_bit(mask)
        split = None if bit is None else self.facts.splits.get(bit)
        if bit is None or not split or split.bits != WORD_BITS - 1:
            return None
        is_mask = self.facts.ranges[bit] == (0, 1) and mask.terms == {(bit,): WORD - 1}
        return word * unknown(bit) if is_mask else None

    def _compare(self, instruction: Instruction) -> None:
        """Words that are more than carries are compared by the borrow of their difference."""
        opcode, (target, *sources), _ = instruction
        facts = self.facts
        for source in sources:
            if len(self.word(source).variables) > 1:  # or each of its carries would get cases
                self.registers[source] = facts.named(self.word(source))
        x, y = self.words(sources)
        variables = sorted((x - y).variables)
        if small := [v for v in variables if 2 < facts.choices(v) < _FEW_CHOICES]:
            settle(facts, 0)
            for variable in small:
                tighten(facts, variable)
        is_on_bits = all(facts.choices(variable) <= 2 for variable in variables)
        if is_on_bits and (open_bits := [v for v in variables if facts.choices(v) == 2]):
            # Even a bit that does not decide the outcome gets its cases, for its identity.
            raise UndecidedError("the comparison is not known", unknown(open_bits[0]))
        is_greater = opcode == "setp.gt.u32" or (opcode == "setp.ne.u32" and small and not y.terms)
        if is_on_bits or not is_greater:
            super().execute(instruction)
            return
        no_borrow = facts.split(y - x + WORD)[1]
        if (known := self.known(no_borrow)) is None:
            raise UndecidedError("the comparison is not known", no_borrow)
        self.registers[target] = not known


def _sum(thread: GraphThread, target: str, sources: Sequence[str]) -> Polynomial:
    facts = thread.facts
    low, thread.registers[f"{target}.flag"] = facts.new_split(total(thread.words(sources)))
    # Another lane may add the word that a quotient has cancelled, so it is never dropped.
    if facts.has_quotient_times_n(low) and is_multiple_of_word(facts, low):
        facts.narrow(low.variables.pop(), Interval(0, 0))
    return low


def _difference(thread: GraphThread, target: str, sources: Sequence[str]) -> Polynomial:
    x, y, borrow = thread.words(sources)
    low, high = thread.facts.split(x + WORD - y - borrow)
    thread.registers[f"{target}.flag"] = constant(1) - high
    return low


def _flag(thread: GraphThread, _: str, sources: Sequence[str]) -> Polynomial:
    return thread.word(f"{sources[0]}.flag")


def _either_flag(thread: GraphThread, _: str, sources: Sequence[str]) -> Polynomial:
    """Their sum, which Votes has shown to be a bit."""
    either, both = thread.facts.new_split(total(thread.words(sources)), 1)
    for variable in both.variables if len(both.terms) == 1 else ():
        thread.facts.narrow(variable, Interval(0, 0))
    return either


def _byte(thread: GraphThread, _: str, sources: Sequence[str]) -> Polynomial:
    rest = thread.word(sources[0])
    for _index in range(int(sources[1]) + 1):
        byte, rest = thread.facts.split(rest, 8)
    thread.facts.kept_in_products |= byte.variables
    return byte


def _word(thread: GraphThread, _: str, sources: Sequence[str]) -> Polynomial:
    return total(byte * 256**i for i, byte in enumerate(thread.words(sources)))


def _dot(thread: GraphThread, _: str, sources: Sequence[str]) -> Polynomial:
    start, *factors = thread.words(sources)
    whole = total([start, *(x * y for x, y in zip(factors[::2], factors[1::2], strict=True))])
    if thread.facts.span(whole).most >= WORD // 2:
        raise UnprovedError("a column's sum is not shown to stay below 2^31")
    return whole


def _permute(thread: GraphThread, _: str, sources: Sequence[str]) -> Polynomial:
    low, high, selector = thread.words(sources)
    if thread.known(selector) != _UPPER_THEN_LOWER_HALF:
        raise UnprovedError(f"the prover knows only the selector {_UPPER_THEN_LOWER_HALF:#x}")
    return thread.facts.split(low, 16)[1] + thread.facts.split(high, 16)[0] * (1 << 16)


def _product(thread: GraphThread, target: str, sources: Sequence[str]) -> Polynomial:
    """Of two numbers of one width. Its words are read with "part"."""
    words, size = thread.words(sources), len(sources) // 2
    x, y = (total(w * WORD**i for i, w in enumerate(ws)) for ws in (words[:size], words[size:]))
    rest = x * y
    for i in range(len(words)):
        thread.registers[f"{target}.{i}"], rest = thread.facts.split(rest)
    return constant(0)


def _part(thread: GraphThread, _: str, sources: Sequence[str]) -> Polynomial:
    return thread.word(".".join(sources))


def _either_predicate(thread: GraphThread, _: str, sources: Sequence[str]) -> bool:
    return any([*map(thread.predicate, sources)])


_OPERATIONS: dict[str, Callable[[GraphThread, str, Sequence[str]], Polynomial | bool]] = {
    "sum": _sum,
    "difference": _difference,
    "flag": _flag,
    "bits": _either_flag,
    "byte": _byte,
    "word": _word,
    "dot": _dot,
    "prmt.b32": _permute,
    "product": _product,
    "part": _part,
    "or.pred": _either_predicate,
}
