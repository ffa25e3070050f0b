"""The routines on 128-bit blocks, which are the same beside every field."""

from dataclasses import dataclass
from functools import cached_property

from limbsmith.aes import rounds, tables
from limbsmith.aes.layout import LAYOUTS, Layout
from limbsmith.arithmetic.crossed import mul_add_crossed
from limbsmith.errors import Error
from limbsmith.ptx.routine import Routine

DEFAULT_ROUNDS = 10
MAX_ROUNDS = 32
"""A run holds four registers for each key, and a thread has 255."""


def parse_rounds(text: str) -> int:
    if text not in map(str, range(1, MAX_ROUNDS + 1)):
        raise Error(f"a run has from 1 to {MAX_ROUNDS} AES rounds, not '{text}'")
    return int(text)


@dataclass(frozen=True)
class Blocks:
    rounds: int = DEFAULT_ROUNDS
    """The length of a run."""

    @property
    def options(self) -> str:
        """What `emit` needs for these, with a space before it."""
        return "" if self.rounds == DEFAULT_ROUNDS else f" --aes-rounds {self.rounds}"

    @property
    def layouts(self) -> dict[str, Layout]:
        return LAYOUTS

    @property
    def round_table(self) -> tuple[int, ...]:
        return tables.round_table()

    @cached_property
    def steps(self) -> list[Routine]:
        """The routines that do not depend on the length of a run."""
        return [*map(rounds.one_round, LAYOUTS.values()), mul_add_crossed()]

    @cached_property
    def runs(self) -> list[Routine]:
        return [rounds.run_of_rounds(layout, self.rounds) for layout in LAYOUTS.values()]

    @property
    def routines(self) -> list[Routine]:
        return self.steps + self.runs
