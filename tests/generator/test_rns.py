"""The routines of the strategy rns, at the limits of their contracts."""

import re

import pytest

from arithmetic_model import WORD, field_of, programs
from limbsmith.interpreter.program import read_header
from rns_model import ROUTINES, WIDTHS, System, fullest
from test_mutants import function_text


@pytest.mark.parametrize("words", WIDTHS)
def test_the_largest_operands(words):
    for name in ROUTINES:
        assert fullest(words).is_right(name, programs(field_of(words, "rns"))[name]), name


@pytest.mark.parametrize("n", [1, 3, WORD**16 - 1], ids=["1", "3", "R - 1"])
def test_edge_moduli(n):
    for name in ROUTINES:
        assert System(16, n).is_right(name, programs(field_of(16, "rns"))[name]), name


@pytest.mark.parametrize(
    "pattern",
    [r"wgmma\.(mma_async|wait_group)[^;]*;", r"add\.u32 low, low, excess0;"],
    ids=["matrix product", "excess"],
)
def test_no_step_of_a_product_can_be_left_out(pattern):
    system = fullest(16)
    text = function_text(system.field, "mont_mul")
    sites = list(re.finditer(pattern, text))
    assert len(sites) >= 5
    for site in sites:
        mutant = read_header(text[: site.start()] + text[site.end() :])["mont_mul"]
        assert not system.is_right("mont_mul", mutant), site[0]
