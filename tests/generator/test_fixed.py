"""Routines for a modulus that is fixed at generation, and the expressions that give one."""

import random

import pytest

from arithmetic_model import Batch, Case, complements, patterned
from limbsmith.arithmetic.ring import Form
from limbsmith.errors import Error
from limbsmith.expression import evaluate
from limbsmith.fixed import fixed_field

BN254 = 0x30644E72E131A029B85045B68181585D97816A916871CA8D3C208C16D87CFD47
BLS12_381_ORDER = 0x73EDA753299D7D483339D80809A1D80553BDA402FFFE5BFEFFFFFFFF00000001
# The wide and the low multiplies of mont_mul. At 8 words, plain CIOS takes 128 and 8.
MULTIPLIES = {
    BN254: (128, 3),
    BN254 % 2**224 | 0xFFFFFFFD << 224: (128, 3),  # the most that leaves room to fold
    BN254 | 0xFFFFFFFE << 224: (128, 8),
    BN254 | 0x3FFFFFFF << 224: (128, 3),  # room in the reduced form alone
    BLS12_381_ORDER: (112, 0),
    BN254 & ~(0xFFFFFFFF << 96): (120, 8),
    BN254 | 0xFFFFFFFF << 96: (120, 8),
    BN254 | 0xFFFFFFFF: (120, 0),
    2**255 - 19: (73, 8),
    2**256 - 2**32 - 977: (72, 8),
    2**256 - 2**224 + 2**192 + 2**96 - 1: (64, 0),
    2**64 - 2**32 + 1: (4, 0),
    2**521 - 1: (290, 0),
}


def check(field, file_format="cuh"):
    rng, n = random.Random(field.n), field.n
    for form in field.forms:
        lazy = form is Form.LAZY
        bound = 2 * n if lazy else n
        values = [x % bound for x in (0, 1, n - 1, n, bound - 1, rng.randrange(bound))]
        values += [patterned(field.words, rng) % bound for _ in range(10)]
        cases = [Case(n, a, b, patterned(1, rng)) for a in values for b in values]
        Batch(field, lazy, cases).check(file_format=file_format)
        Batch(field, lazy, complements(field.words, cases)).check(["to_mont"], file_format)


@pytest.mark.parametrize("n", MULTIPLIES, ids=hex)
def test_special_words_drop_their_multiplies(n):
    field = fixed_field(n)
    check(field)
    cost = field.modular_routines[0].cost
    assert (cost.wide_multiplies, cost.half_multiplies) == MULTIPLIES[n]


@pytest.mark.parametrize("seed", range(24))
def test_moduli_of_edge_words_in_their_own_width_and_a_wider_one(seed):
    rng = random.Random(seed)
    n = max(3, patterned(1 + seed % 6, rng) | 1)
    check(fixed_field(n, fixed_field(n).words + seed % 4 // 3), ["cuh", "ptx"][seed % 5 == 0])


def test_the_lazy_form_needs_two_spare_bits():
    assert fixed_field(2**62 - 1).forms == [Form.REDUCED, Form.LAZY]
    assert fixed_field(2**62 + 1).forms == [Form.REDUCED]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2^255-19", 2**255 - 19),
        ("\ufeff 2 ** 5 - 0X1f +007\r\n", 8),
        ("-(2^2)+2^(3^2)*3", 1532),
        ("(-2)^2+(2^3)^2-2^2", 64),
        ("(10^19-1)/9", (10**19 - 1) // 9),
        ("0x1e5", 485),
        ("2**2**3", 256),
        ("9+-2**2", 5),
        ("9+-2^3", 1),
        ("1e9+7", 10**9 + 7),
        ("1.5E3", 1500),
        ("0x1e+1", 31),
        ("1_000_003", 1000003),
        ("12\\\n34\\ \r\n  5", 12345),
    ],
)
def test_an_expression(text, value):
    assert evaluate(text) == value


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "missing"),
        ("12 34", "one number or several"),
        ("2(3)", "missing"),
        ("8//2", "write / to divide"),
        ("(" * 1000 + "3" + ")" * 1000, "nested too deeply"),
        ("-" * 3000 + "3", "nested too deeply"),
        ("1e-1", "not exact"),
        ("1e99999999", "more than 65536 bits"),
        ("1.23457E+11", "rounded"),
        ("97 # 7", "# is ambiguous"),
        ("2^2**3", "needs brackets"),
        ("1.5", r"1\*5 for a product"),
        ("__import__('os')", "'_' is no digit"),
        ("7/2", "not exact"),
        ("7/0", "not exact"),
        ("2^-1", "negative"),
        ("2^2^5+1", "needs brackets"),
        ("(2)^(2)^(5)", "needs brackets"),
        ("9+-2^2", "needs brackets"),
        ("-(2)^(2)", "needs brackets"),
        ("2^(2^40)", "more than 65536 bits"),
        ("9" * 5000, "more than 4000 characters"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_expression_is_named(text, cause):
    with pytest.raises(Error, match=cause):
        evaluate(text)
