"""What the table of the strategy `tensor` holds. fill_table is proved to make it so.

Byte k of a product's low half has a weight that is congruent to 2^(8k + 32) / R modulo n. Those of
the top word are just powers of two, and the others are at most n.
"""

from fractions import Fraction
from functools import cache

from limbsmith.proof.facts import WORD
from limbsmith.proof.polynomial import Polynomial, unknown
from limbsmith.proof.premises import Premises


def weight_residue(words: int, byte: int) -> Fraction:
    return Fraction(WORD << 8 * byte, WORD**words)


def varying_weights(words: int) -> range:
    return range(4 * (words - 1))


def table_parts(words: int) -> range:
    """The bytes that have a weight, with the padding."""
    return range(32 * -(-words // 8))


@cache
def layout(words: int) -> dict[int, tuple[int, int]]:
    """For each offset in the table, whose weight it is part of, and which byte of that."""
    run, places = -(-words // 4), {}
    for byte in table_parts(words):
        for digit in range(16 * run):
            (quarter, word), column = divmod(digit // 4, run), digit % 4
            tile = word * (len(table_parts(words)) // 32) + byte // 32
            lane = 8 * quarter + 4 * (column % 2) + byte // 4 % 4
            offset = 512 * tile + 16 * lane + 8 * (column // 2) + 4 * (byte // 16 % 2) + byte % 4
            places[offset] = (byte, digit)
    return places


def constant_digit(words: int, byte: int, digit: int) -> int | None:
    """None if it depends on n."""
    if byte in varying_weights(words) and digit < 4 * words:
        return None
    return int(byte < 4 * words and byte - len(varying_weights(words)) == digit)


def digit_slot(byte: int, digit: int) -> str:
    return f"weight{byte}.byte[{digit}]"


def add_weights(premises: Premises, words: int) -> None:
    facts = premises.facts
    for byte in varying_weights(words):
        weight = facts.variable(0, facts.span(premises.n).most)
        facts.at_most_modulus.add(weight)
        premises.residues[weight] = weight_residue(words, byte)
        rest: Polynomial = unknown(weight)
        for digit in range(4 * words):
            premises.slots[digit_slot(byte, digit)], rest = facts.split(rest, 8)
