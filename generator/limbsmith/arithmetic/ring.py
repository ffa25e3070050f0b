"""The integers modulo n at one width and in one form, and the operands that routines take."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from limbsmith.ptx.code import Code
from limbsmith.ptx.routine import Contract, Parameter, Routine, Slot

WORD_BITS = 32
WORD_MAX = 2**WORD_BITS - 1


class Form(Enum):
    REDUCED = "reduced"
    """Values are below n, which may fill the width."""
    LAZY = "lazy"
    """Values are below 2n, and n leaves two bits spare. Products need no final subtraction."""


def registers(stem: str, count: int) -> list[str]:
    return [f"{stem}{index}" for index in range(count)]


def _word_slots(stem: str, owner: str, words: int, first_word: int = 0) -> list[Slot]:
    return [Slot(f"{stem}{i}", f"{owner}.word[{i}]", 4 * (first_word + i)) for i in range(words)]


def _alignment(words: int) -> int:
    return 4 * min(words & -words, 4)


def number(name: str, words: int) -> Parameter:
    slots = tuple(_word_slots(name, name, words))
    return Parameter(name, f"Number<{words}>", slots, _alignment(words))


@dataclass(frozen=True)
class Ring:
    words: int
    form: Form

    @property
    def lazy(self) -> bool:
        return self.form is Form.LAZY

    @property
    def n(self) -> list[str]:
        return registers("n", self.words)

    @property
    def r_squared(self) -> list[str]:
        return registers("rr", self.words)

    @property
    def bound(self) -> list[str]:
        """The multiple of n that values stay below."""
        return registers("twice", self.words) if self.lazy else self.n

    @property
    def bound_name(self) -> str:
        return "2n" if self.lazy else "n"

    @property
    def modulus(self) -> Parameter:
        """Mirrors Modulus and LazyModulus in types.cuh.j2."""
        members = {"n": "m.n", "rr": "m.r_squared"} | ({"twice": "m.twice"} if self.lazy else {})
        slots: list[Slot] = []
        for stem, member in members.items():
            slots += _word_slots(stem, member, self.words, first_word=len(slots))
        slots.append(Slot("factor", "m.factor", 4 * len(slots)))
        cpp_type = f"{'Lazy' if self.lazy else ''}Modulus<{self.words}>"
        return Parameter("m", cpp_type, tuple(slots), _alignment(self.words))

    def number(self, name: str) -> Parameter:
        return number(name, self.words)

    def routine(
        self,
        name: str,
        equation: str,
        inputs: Sequence[Parameter],
        code: Code,
        results: Sequence[str],
        *,
        least_wide_multiplies: int = 0,
        needs: str | None = None,
        gives_below: str | None = None,
    ) -> Routine:
        """A routine of this ring. By default, values in range go in and one comes out."""
        values = ", ".join(parameter.name for parameter in inputs if not parameter.is_scalar)
        room = "4n < R" if self.lazy else "n < R"
        contract = Contract(
            equation=f"{equation} mod n, with R = 2^{WORD_BITS * self.words}",
            needs=f"m prepared from an odd n with {room}; "
            + (needs or f"{values} < {self.bound_name}"),
            gives=f"r < {gives_below or self.bound_name}. r may be the same object as an input",
        )
        return Routine(
            name=f"{name}_lazy" if self.lazy else name,
            contract=contract,
            output=self.number("r"),
            inputs=(*inputs, self.modulus),
            code=code,
            results=results,
            least_wide_multiplies=least_wide_multiplies,
        )
