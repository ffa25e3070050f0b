"""Products from three half-size products, which trades multiplies for additions.

With x = x0 + x1 W, x y = (x0 y0 + x1 y1 W)(1 + W) - (x1 - x0)(y1 - y0) W.
"""

from collections.abc import Sequence

from limbsmith.arithmetic import products
from limbsmith.arithmetic.additive import add_words, subtract_words
from limbsmith.ptx.code import ONES, ZERO, Code, padded


def product(
    code: Code,
    stem: str,
    xs: Sequence[str],
    ys: Sequence[str],
    levels: int,
    addend: Sequence[str] = (),
) -> list[str]:
    """xs * ys + addend, for operands of one width. The same registers make a square."""
    words, squaring = len(xs), xs == ys
    if levels == 0:
        if squaring:
            return products.square(code, stem, xs, addend)
        return products.product(code, stem, xs, ys, addend)
    half = words // 2
    low = product(code, f"{stem}l_", xs[:half], ys[:half], levels - 1)
    high = product(code, f"{stem}h_", xs[half:], ys[half:], levels - 1, low[half:])
    outer = add_words(code, high, [*low[:half], *high], 2 * words - half, f"{stem}outer")
    x_gap, x_sign = _gap(code, f"{stem}x", xs[half:], xs[:half])
    y_gap, y_sign = (x_gap, x_sign) if squaring else _gap(code, f"{stem}y", ys[half:], ys[:half])
    inner = product(code, f"{stem}m_", x_gap, y_gap, levels - 1)
    if squaring:
        upper, _ = subtract_words(code, outer, padded(inner, len(outer)), f"{stem}sum")
    else:
        code.comment("Add the gaps' product if their signs differ, or else its negation.")
        same = code.assign("xor.b32", "same", x_sign, y_sign)
        code.assign("xor.b32", same, same, ONES)
        flipped = [code.assign("xor.b32", word, word, same) for word in inner]
        flipped += [same] * (len(outer) - len(inner))
        _, *upper = add_words(code, [same, *outer], [same, *flipped], len(outer) + 1, f"{stem}sum")
    whole = [*low[:half], *upper]
    return add_words(code, whole, addend, 2 * words, f"{stem}all") if addend else whole


def _gap(code: Code, stem: str, xs: Sequence[str], ys: Sequence[str]) -> tuple[list[str], str]:
    """|x - y|, and a word that is all ones if x < y."""
    code.comment("The distance between two halves.")
    gap, sign = subtract_words(code, xs, padded(ys, len(xs)), f"{stem}gap")
    with code.guarded(code.test("ne", "negative", sign, ZERO)), code.carry_chain() as chain:
        for word in gap:
            chain.sub(word, ZERO, word)
    return gap, sign
