"""Which fields the generator picks for a width, an architecture and a build."""

import json
import math
from itertools import groupby

import pytest

from limbsmith import choice, images, measurements
from limbsmith.field import MAX_WORDS
from limbsmith.measurements import WORKLOADS, estimate

WIDTHS = range(1, MAX_WORDS + 1)


@pytest.mark.parametrize("architecture", [75, 80, 90, 120])
def test_every_width_has_a_measured_field_that_the_card_can_run(architecture):
    for words in WIDTHS:
        field = choice.choose(words, architecture)
        assert words <= field.words < 1.25 * words
        assert field.oldest_architecture <= architecture
        assert estimate(field, "mul") > 0 or words == 1


@pytest.mark.parametrize(("workload", "schoolbook"), [("mul", 2), ("ecm", 14)])
def test_no_width_falls_off_a_cliff(workload, schoolbook):
    """Whatever a width is rounded up to, the table promises most of the integer multiplier."""
    for words in WIDTHS[1:]:
        rate = estimate(choice.fastest(choice.candidates(words), workload), workload)
        assert rate * schoolbook * words**2 > 0.7 * 8.36e12, words


@pytest.mark.parametrize(
    ("words", "architecture", "strategy", "expected"),
    [
        (4, 90, "auto", "4"),
        (32, 75, "auto", "32"),
        (32, 90, "auto", "32_tensor"),
        (32, 90, "cios", "32"),
        (128, 90, "auto", "128_toeplitz4"),
        (100, 75, "split:8", "104_split8"),
    ],
)
def test_choices(words, architecture, strategy, expected):
    assert choice.choose(words, architecture, strategy).stem == expected


def fields(plan, kernel, architecture):
    return {
        image.field.stem
        for image in plan
        if image.kernel.name == kernel
        and image.field.oldest_architecture
        <= architecture
        <= max(image.newest_architectures.values())
    }


def test_a_build_has_a_fallback_and_a_field_for_small_batches():
    plan = images.plan([32], "auto")
    assert fields(plan, "ecm", 75) == {"32", "32_split8"}
    assert fields(plan, "ecm", 90) == {"32_tensor", "32_split8"}
    assert {"32", "32_tensor", "32_split8", "32_toeplitz4"} <= fields(plan, "routines", 90)


def test_a_named_strategy_gives_way_only_where_it_has_no_field():
    plan = images.plan([4, 16], "tensor")
    assert {"4", "16_tensor"} == fields(plan, "rho", 90)
    assert {"4", "16"} == fields(plan, "rho", 75)
    assert {stem for stem in fields(plan, "ecm", 90) if stem.startswith("16")} == {"16_tensor"}


def test_what_emit_gives_by_default_never_changes():
    """Users' programs name the type. Each entry is a field's name, and its widest width."""
    names = groupby(range(1, 513), lambda words: choice.choose(words, 75).name)
    widest = [(name, max(widths)) for name, widths in names]
    assert widest == [
        ("cios", 48),
        ("split:2", 64),
        ("split:4", 128),
        ("split:8", 256),
        ("split:16", 512),
    ]


def test_widths_that_round_to_one_field_share_its_images():
    plan = [image for image in images.plan([97, 100], "split:8") if image.field]
    assert [(image.field.words, *image.newest_architectures) for image in plan] == [
        (104, 97, 100)
    ] * 6


def test_a_new_table_has_each_field_at_its_own_width():
    rates = {workload: {"cios": 2.5e9, "split:8": math.pi * 1e6} for workload in WORKLOADS}
    report = json.dumps({"device": "A card", "words": 13, "candidates": rates})
    assert measurements.table_of([report]).splitlines()[2:] == [
        "13,cios" + ",2500" * len(WORKLOADS),
        "16,split:8" + ",3.14" * len(WORKLOADS),
    ]


def test_ecm_has_a_modulus_for_each_thread_while_registers_last():
    own = [image for image in images.plan([8, 32, 48], "tensor") if image.kernel.name == "ecm_many"]
    assert [(image.field.stem, image.field.modulus_source) for image in own] == [
        ("8", "thread"),
        ("32", "thread"),
    ]
