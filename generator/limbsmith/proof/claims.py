"""What each routine must do. Nothing here comes from the generator or from the text's comments."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from limbsmith.proof.facts import WORD, WORD_BITS, Facts
from limbsmith.proof.polynomial import Polynomial, total


class Operand(NamedTuple):
    name: str
    words: int | None
    """None for a plain word, which is passed by value."""
    multiple: int | None = None
    """If given, it is below this multiple of the modulus."""
    most: int | None = None
    """If given, it is no more than this."""
    may_equal: bool = False
    """Whether a result may also equal its multiple of the modulus."""


class Modulus(NamedTuple):
    """Any odd n from `least` to `most`."""

    least: int
    most: int
    cpp_type: str | None
    """The type of the last parameter, m, which is prepared from n; None if there is no m."""


class Values:
    """The operands of one call, by name."""

    def __init__(self, facts: Facts, words: Mapping[str, Sequence[Polynomial]]) -> None:
        self._facts, self._words = facts, words

    def __getitem__(self, name: str) -> Polynomial:
        return self.part(name, 0, len(self._words[name]))

    def part(self, name: str, start: int, stop: int) -> Polynomial:
        return total(word * WORD**i for i, word in enumerate(self._words[name][start:stop]))

    def quotient(self, value: Polynomial, bits: int) -> Polynomial:
        return self._facts.split(value, bits)[1]


class Residue(NamedTuple):
    """r = numerator / denominator mod n, and r is below its multiple of n."""

    numerator: Callable[[Values], Polynomial]
    denominator: int = 1
    """A power of two."""


class Equations(NamedTuple):
    """Each of the differences is zero; or, given `wrap`, a multiple of that power of two."""

    differences: Callable[[Values], Sequence[Polynomial]]
    wrap: int = 0


@dataclass(frozen=True)
class Claim:
    equation: str
    """The goal, for people."""
    goal: Residue | Equations
    words: int
    outputs: Sequence[Operand]
    inputs: Sequence[Operand]
    modulus: Modulus | None = None

    def __str__(self) -> str:
        def limits(operands: Sequence[Operand]) -> list[str]:
            return [
                f"{name} < {multiple if multiple > 1 else ''}n" if multiple else f"{name} <= {most}"
                for name, _, multiple, most, _ in operands
                if multiple or most
            ]

        needs = limits(self.inputs)
        if self.modulus and self.modulus.cpp_type:
            spare = WORD**self.words // (self.modulus.most + 1)
            needs.append(f"odd n < R{f'/{spare}' if spare > 1 else ''}")
        gives = " and ".join([self.equation, *limits(self.outputs)])
        return f"{gives}, for {', '.join(needs)}" if needs else gives


def _modular(words: int, n: int | None, *, lazy: bool) -> dict[str, Claim]:
    radix, reach = WORD**words, 2 if lazy else 1
    modulus = Modulus(1, (radix // 4 if lazy else radix) - 1, f"{'Lazy' * lazy}Modulus<{words}>")
    if n is not None:
        if not (0 < n <= modulus.most and n % 2):
            return {}
        modulus = Modulus(n, n, None)
    a, b = Operand("a", words, reach), Operand("b", words, reach)

    def claim(equation: str, goal: Residue, *inputs: Operand, multiple: int = reach) -> Claim:
        result = Operand("r", words, multiple)
        return Claim(f"r = {equation} mod n", goal, words, [result], inputs, modulus)

    claims = {
        "mont_mul": claim("a b / R", Residue(lambda v: v["a"] * v["b"], radix), a, b),
        "mont_sqr": claim("a a / R", Residue(lambda v: v["a"] * v["a"], radix), a),
        "mod_add": claim("a + b", Residue(lambda v: v["a"] + v["b"]), a, b),
        "mod_sub": claim("a - b", Residue(lambda v: v["a"] - v["b"]), a, b),
        "mont_mul_word": claim(
            "a w / 2^32", Residue(lambda v: v["a"] * v["w"], WORD), a, Operand("w", None)
        ),
        "to_mont": claim("a R", Residue(lambda v: v["a"] * radix), Operand("a", words)),
        "from_mont": claim("a / R", Residue(lambda v: v["a"], radix), a, multiple=1),
    }
    return {name + "_lazy" * lazy: claim for name, claim in claims.items()}


def _plain(words: int) -> dict[str, Claim]:
    radix = WORD**words
    a, b = Operand("a", words), Operand("b", words)

    def claim(
        equation: str,
        value: Callable[[Values], Polynomial],
        result_words: int,
        *inputs: Operand,
        wrap: int = 0,
    ) -> Claim:
        goal = Equations(lambda v: [v["r"] - value(v)], wrap)
        return Claim(f"r = {equation}", goal, words, [Operand("r", result_words)], inputs)

    carry, borrow = Operand("carry", None, most=1), Operand("borrow", None, most=1)
    return {
        "add_carry": claim(
            "a + b + carry", lambda v: v["a"] + v["b"] + v["carry"], words + 1, a, b, carry
        ),
        "sub_borrow": claim(
            "a - b - borrow mod 2^32 R",
            lambda v: v["a"] - v["b"] - v["borrow"],
            words + 1,
            *(a, b, borrow),
            wrap=WORD * radix,
        ),
        "mul_word": claim("a w", lambda v: v["a"] * v["w"], words + 1, a, Operand("w", None)),
        "mul_low": claim("a b mod R", lambda v: v["a"] * v["b"], words, a, b, wrap=radix),
        "mul_wide": claim("a b", lambda v: v["a"] * v["b"], 2 * words, a, b),
        "sqr_wide": claim("a a", lambda v: v["a"] * v["a"], 2 * words, a),
    }


def _crossed_halves(v: Values) -> list[Polynomial]:
    product = v["x"] * v["y"]
    return [
        v.part("r", 0, 2) - v.part("a", 0, 2) - v.quotient(product, 2 * WORD_BITS),
        v.part("r", 2, 4) - v.part("a", 2, 4) - product,
    ]


_MUL_ADD_CROSSED = Claim(
    "(r0, r1) = (a0 + floor(x y / 2^64), a1 + x y) mod 2^64",
    Equations(_crossed_halves, wrap=WORD**2),
    words=2,
    outputs=[Operand("r", 4)],
    inputs=[Operand("x", 2), Operand("y", 2), Operand("a", 4)],
)


def claims_for(words: int, n: int | None = None) -> dict[str, Claim]:
    """By the routine's name. Given n, those for that fixed modulus, in the forms that it fits."""
    return {
        **_modular(words, n, lazy=False),
        **_modular(words, n, lazy=True),
        **_plain(words),
        "mul_add_crossed": _MUL_ADD_CROSSED,
    }
