"""The widest numbers: all three products of Montgomery's method on the tensor cores."""

from collections.abc import Sequence
from typing import Self

from limbsmith.arithmetic import operations
from limbsmith.arithmetic.byte_product import ByteProduct
from limbsmith.arithmetic.ring import Ring
from limbsmith.ptx import warp
from limbsmith.ptx.code import ZERO, Code, registers
from limbsmith.ptx.routine import Routine
from limbsmith.strategies import toeplitz
from limbsmith.strategies.toeplitz import Toeplitz, Workspace

_FEWEST_WORDS = 96


def _multiply(code: Code, ring: Ring, xs: Sequence[str], ys: Sequence[str]) -> list[str]:
    space = Workspace(code, ring)
    layout = space.layout
    space.put(ys)
    warp.store_words(code, space.own, xs, layout.spare)
    product = ByteProduct(code, layout, space.group.lane)
    with code.guarded(code.test("eq", "leads", space.group.rank, ZERO)):
        product.put_zeros(space.main)
    warp.barrier(code)
    product.multiply()
    warp.barrier(code)
    high = warp.load_words(code, registers("upper", ring.words), space.own, layout.words)
    return space.finish(high, ())


class Convolution(Toeplitz):
    strategy = "convolution"
    summary = "products and their reduction as convolutions of bytes on the tensor cores"
    reach = f"8, 16 or 32 lanes, with 8 to 32 words in each, from {_FEWEST_WORDS} words on"
    _lanes = (8, 16, 32)

    @classmethod
    def serving(cls, words: int) -> list[Self]:
        return [field for field in super().serving(words) if field.words >= _FEWEST_WORDS]

    @property
    def inlined_products(self) -> int:
        return 2

    def arithmetic(self, ring: Ring) -> list[Routine]:
        return operations.routines(ring, _multiply, toeplitz.divide)
