"""Numbers as residues modulo 30-bit primes, so that only linear work is left to the multiplier."""

from functools import cached_property
from typing import Self

from limbsmith.arithmetic.ring import Form, Ring
from limbsmith.field import Field, SharedMemory
from limbsmith.ptx import warpgroup
from limbsmith.ptx.code import Code
from limbsmith.ptx.routine import Contract, Routine
from limbsmith.rns import linear, product, slots
from limbsmith.rns.bases import LANES, MOST_TERMS, Bases, Constant

_FEWEST_WORDS = 16
_MOST_WORDS = 64
"""Up to here two neighbouring column sums pack into one word."""
_ALIGNMENT = 128
_WIDTHS_FOR_THREE_GROUPS = range(16, 29)


class Rns(Field):
    strategy = "rns"
    summary = "residues modulo many small primes, with both base extensions on the tensor cores"
    reach = f"{_FEWEST_WORDS - LANES + 1} to {_MOST_WORDS} words, in steps of {LANES}"
    oldest_architecture = 90
    is_architecture_specific = True
    is_positional = False
    formats = ("cuh",)
    products_at_once = 2
    least_block = warpgroup.THREADS
    needs = "all threads of four warps, with the same m from bind()"
    most_terms = MOST_TERMS
    constants = tuple(Constant)

    @classmethod
    def serving(cls, words: int) -> list[Self]:
        rounded = words + -words % LANES
        return [cls(rounded, LANES)] if _FEWEST_WORDS <= rounded <= _MOST_WORDS else []

    @cached_property
    def bases(self) -> Bases:
        return Bases.serving(self.words)

    @property
    def name(self) -> str:
        return self.strategy

    @property
    def cpp_name(self) -> str:
        return f"Rns<{self.words}>"

    @property
    def ladder_threads(self) -> int:
        """A block of ECM's. A third group of warps gains a tenth where the registers allow it."""
        return (3 if self.words in _WIDTHS_FOR_THREE_GROUPS else 2) * warpgroup.THREADS

    @property
    def stored_words(self) -> int:
        return 2 * self.bases.size

    @property
    def shared_memory(self) -> SharedMemory:
        return SharedMemory(self.bases.table_bytes + _ALIGNMENT)

    @property
    def may_spill(self) -> bool:
        return True

    @property
    def forms(self) -> list[Form]:
        return [Form.LAZY]

    def set_up(self) -> list[Routine]:
        code = Code()
        code.emit("fence.proxy.async.shared::cta")
        contract = Contract(
            equation="lets the tensor cores see what this thread has written to m's table",
            needs="nothing",
            gives="a table that products may use, once the block has synchronised",
        )
        return [Routine("publish_table", contract, None, [slots.modulus(self.bases)], code, ())]

    def arithmetic(self, ring: Ring) -> list[Routine]:
        return [product.mont_mul(self.bases, self.needs), *linear.routines(self.bases)]
