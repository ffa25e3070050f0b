"""The integers modulo n at one width and in one form, with the contracts of their routines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from limbsmith.ptx.code import Code, literal, literals, registers
from limbsmith.ptx.routine import (
    Contract,
    Parameter,
    Routine,
    Slot,
    lane_slice,
    number_alignment,
    word_slots,
)
from limbsmith.ptx.words import WORD_BITS, WORD_BYTES, montgomery_factor


class Form(Enum):
    REDUCED = "reduced"
    """Values are below n, which may fill the width."""
    LAZY = "lazy"
    """Values are below 2n, and n leaves two bits spare. Products need no final subtraction."""


class _Operation(NamedTuple):
    equation: str
    schoolbook: Callable[[int], int] = lambda words: 0
    """The wide multiplies that the schoolbook method needs."""
    needs: str = ""
    gives_below: str = ""


_OPERATIONS = {
    "mont_mul": _Operation("r = a * b / R", lambda words: 2 * words**2),
    "mont_sqr": _Operation("r = a * a / R", lambda words: words * (3 * words + 1) // 2),
    "mod_add": _Operation("r = a + b"),
    "mod_sub": _Operation("r = a - b"),
    "mont_mul_word": _Operation("r = a * w / 2^32", lambda words: 2 * words),
    "to_mont": _Operation("r = a * R", lambda words: 2 * words**2, needs="any a"),
    "from_mont": _Operation("r = a / R", lambda words: words**2, gives_below="n"),
}


class Team(NamedTuple):
    """Marks a ring whose routines a warp runs together."""

    cpp_name: str
    lanes: int
    needs: str


class FixedModulus(NamedTuple):
    """Marks a ring whose modulus is written into its routines."""

    cpp_name: str
    n: int


@dataclass(frozen=True)
class Ring:
    words: int
    """In one thread."""
    form: Form
    team: Team | None = None
    fixed: FixedModulus | None = None

    @property
    def lanes(self) -> int:
        return self.team.lanes if self.team else 1

    @property
    def lazy(self) -> bool:
        return self.form is Form.LAZY

    @property
    def radix(self) -> int:
        return 1 << WORD_BITS * self.words * self.lanes

    @property
    def has_spare_bit(self) -> bool:
        """Whether values are known to be below R / 2."""
        return self.lazy or bool(self.fixed and 2 * self.fixed.n < self.radix)

    @property
    def n(self) -> list[str]:
        return self._member("n", lambda n: n)

    @property
    def r_squared(self) -> list[str]:
        return self._member("rr", lambda n: self.radix**2 % n)

    @property
    def factor(self) -> str:
        """-1/n mod 2^32."""
        return literal(montgomery_factor(self.fixed.n)) if self.fixed else "factor"

    @property
    def bound(self) -> list[str]:
        """The multiple of n that values stay below."""
        return self._member("twice", lambda n: 2 * n) if self.lazy else self.n

    @property
    def bound_name(self) -> str:
        return "2n" if self.lazy else "n"

    @property
    def modulus(self) -> Parameter:
        """Mirrors the moduli in types.cuh and warp.cuh."""
        if self.fixed:
            return Parameter("m", f"{'Lazy' if self.lazy else ''}{self.fixed.cpp_name}", ())
        members = {"n": "m.n", "rr": "m.r_squared"} | ({"twice": "m.twice"} if self.lazy else {})
        slots: list[Slot] = []
        for stem, member in members.items():
            slots += word_slots(stem, member, self.words, first_word=len(slots))
        for name in ("factor", "table", "scratch") if self.team else ("factor",):
            slots.append(Slot(name, f"m.{name}", WORD_BYTES * len(slots)))
        kind = f"{'Lazy' if self.lazy else ''}Modulus"
        cpp_type = f"{self.team.cpp_name}::{kind}" if self.team else f"{kind}<{self.words}>"
        return Parameter("m", cpp_type, tuple(slots), number_alignment(self.words))

    def number(self, name: str) -> Parameter:
        return lane_slice(name, self.words, self.lanes)

    def routine(
        self, name: str, inputs: Sequence[Parameter], code: Code, results: Sequence[str]
    ) -> Routine:
        """One of the operations that every strategy has, with the contract that they share."""
        operation, width = _OPERATIONS[name], self.words * self.lanes
        values = ", ".join(parameter.name for parameter in inputs if not parameter.is_scalar)
        needs = [
            f"n is {self.fixed.cpp_name}'s"
            if self.fixed
            else f"m prepared from an odd n with {'4n' if self.lazy else 'n'} < R",
            operation.needs or f"{values} < {self.bound_name}",
            *([self.team.needs] if self.team else []),
        ]
        contract = Contract(
            equation=f"{operation.equation} mod n, with R = 2^{WORD_BITS * width}",
            needs="; ".join(needs),
            gives=f"r < {operation.gives_below or self.bound_name}. "
            "r may be the same object as an input",
        )
        return Routine(
            name=f"{name}_lazy" if self.lazy else name,
            contract=contract,
            output=self.number("r"),
            inputs=(*inputs, self.modulus),
            code=code,
            results=results,
            least_wide_multiplies=operation.schoolbook(width) // self.lanes,
        )

    def table_routine(self, what: str, part: Parameter, code: Code, caller: str) -> Routine:
        contract = Contract(
            equation=f"writes {what} into m's table",
            needs=f"all of m but its table's contents; {caller}",
            gives="a whole table once every part is written, and the block has synchronised",
        )
        return Routine("fill_table", contract, None, (part, self.modulus), code, ())

    def _member(self, stem: str, value: Callable[[int], int]) -> list[str]:
        """A number that follows from n: in the modulus's registers, or as literals."""
        if self.fixed:
            return literals(value(self.fixed.n), self.words)
        return registers(stem, self.words)
