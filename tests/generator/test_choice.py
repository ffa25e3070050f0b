"""Which fields the generator picks for a width, an architecture and a build."""

import json
import math
from itertools import groupby

import pytest

from limbsmith import architectures, choice, embedding, images, measurements
from limbsmith.field import MAX_WORDS
from limbsmith.measurements import WORKLOADS, estimate

WIDTHS = range(1, MAX_WORDS + 1)


@pytest.mark.parametrize("architecture", [75, 80, 86, 90, 120])
def test_every_width_has_a_measured_field_that_the_card_can_run(architecture):
    for words in WIDTHS:
        field = choice.choose(words, architecture)
        assert words <= field.words < 1.25 * words
        assert field.oldest_architecture <= architecture
        assert field.shared_memory.block_bytes <= architectures.shared_bytes(architecture)
        assert estimate(field, "mul") > 0


@pytest.mark.parametrize(("workload", "schoolbook"), [("mul", 2), ("ecm", 14)])
def test_no_width_falls_off_a_cliff(workload, schoolbook):
    """Whatever a width is rounded up to, the table promises most of the integer multiplier."""
    for words in WIDTHS[1:]:
        rate = estimate(choice.fastest(choice.candidates(words), workload), workload)
        assert rate * schoolbook * words**2 > (0.7 if words <= 512 else 0.6) * 8.36e12, words


@pytest.mark.parametrize(
    ("words", "architecture", "strategy", "expected"),
    [
        (4, 90, "auto", "4"),
        (32, 75, "auto", "32"),
        (32, 90, "auto", "32_tensor"),
        (32, 90, "cios", "32"),
        (64, 90, "auto", "64_tensor"),
        (64, 89, "auto", "64_toeplitz4"),
        (64, 89, "tensor", "64_tensor"),
        (1000, 90, "auto", "1024_convolution32"),
        (1000, 89, "auto", "1024_split32"),
        (30, 90, "rns", "32_rns"),
        (128, 90, "auto", "128_convolution8"),
        (100, 75, "split:8", "104_split8"),
    ],
)
def test_choices(words, architecture, strategy, expected):
    assert choice.choose(words, architecture, strategy).stem == expected


def fields(plan, kernel, architecture):
    return {
        image.field.stem
        for image, targets in plan.items()
        if image.kernel.name == kernel and architecture in targets
    }


def test_a_build_has_a_fallback_and_a_field_for_small_batches():
    plan = embedding.plan([32], "auto", [75, 80, 90, 100])
    assert fields(plan, "ecm", 75) == {"32", "32_split8"}
    assert fields(plan, "ecm", 80) == fields(plan, "ecm", 100) == {"32_tensor", "32_split8"}
    assert {"32", "32_tensor", "32_split8", "32_toeplitz4"} <= fields(plan, "routines", 80)


def test_rns_serves_only_long_chains_of_products():
    plan = embedding.plan([32], "auto", [90])
    assert fields(plan, "ecm", 90) == {"32_rns"}
    assert fields(plan, "batch", 90) == {"32_rns", "32_tensor"}
    assert fields(embedding.plan([32], "rns", [90]), "rho", 90) == {"32"}


def test_a_named_strategy_gives_way_only_where_it_has_no_field():
    plan = embedding.plan([4, 16], "tensor", [75, 90])
    assert {"4", "16_tensor"} == fields(plan, "rho", 90)
    assert {"4", "16"} == fields(plan, "rho", 75)
    assert {stem for stem in fields(plan, "ecm", 90) if stem.startswith("16")} == {"16_tensor"}


def test_what_emit_gives_by_default_never_changes():
    """Users' programs name the type. Each entry is a field's name, and its widest width."""
    names = groupby(WIDTHS, lambda words: choice.choose(words, 75).name)
    widest = [(name, max(widths)) for name, widths in names]
    assert widest == [
        ("cios", 48),
        ("split:2", 64),
        ("split:4", 128),
        ("split:8", 256),
        ("split:16", 512),
        ("split:32", 1024),
    ]


def test_widths_that_round_to_one_field_share_its_images():
    assert embedding.plan([97, 100], "split:8", [90]) == embedding.plan([104], "split:8", [90])


def test_each_image_of_a_build_is_found_by_its_id():
    plan = embedding.plan([1, 8, 12, 33, 100, 1024], "all", [75, 90])
    assert [images.find(image.id) for image in plan] == [*plan]


def test_an_estimate_lies_between_the_measurements_beside_it():
    rates = [estimate(choice.choose(words, 90, "tensor"), "ecm") for words in range(48, 65)]
    assert rates == sorted(rates, reverse=True)
    assert (rates[0], rates[-1]) == pytest.approx((315e6, 116e6))


def test_a_new_table_has_each_field_at_its_own_width():
    rates = {workload: {"cios": 2.5e9, "split:8": math.pi * 1e6} for workload in WORKLOADS}
    report = json.dumps({"device": "A card", "words": 13, "candidates": rates})
    assert measurements.table_of([report]).splitlines()[2:] == [
        "13,cios" + ",2500" * len(WORKLOADS),
        "16,split:8" + ",3.14" * len(WORKLOADS),
    ]


def test_ecm_has_a_modulus_for_each_thread_while_registers_last():
    plan = embedding.plan([8, 32, 48], "tensor", [90])
    own = [image for image in plan if image.kernel.name == "ecm_many"]
    assert [(image.field.stem, image.field.modulus_source) for image in own] == [
        ("8", "thread"),
        ("32", "thread"),
    ]
