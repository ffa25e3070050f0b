"""The emitted AES rounds and crossed multiply-add, run by the interpreter."""

import itertools
import random
import re
from functools import cache

import numpy as np
import pytest

from arithmetic_model import EDGE_WORDS, emitted, field_of, programs
from limbsmith.aes.layout import LAYOUTS
from limbsmith.aes.tables import multiply, s_box
from limbsmith.blocks import Blocks
from limbsmith.interpreter.program import read_header
from limbsmith.render import ARITHMETIC_TEMPLATES, Renderer

LANES = 32
TABLES_AT = 1024

# FIPS-197, appendix B: the state at the start of each round, and that round's key.
WORKED_EXAMPLE = [
    ("193de3bea0f4e22b9ac68d2ae9f84808", "a0fafe1788542cb123a339392a6c7605"),
    ("a49c7ff2689f352b6b5bea43026a5049", "f2c295f27a96b9435935807a7359f67f"),
    ("aa8f5f0361dde3ef82d24ad26832469a", "3d80477d4716fe3e1e237e446d7a883b"),
    ("486c4eee671d9d0d4de3b138d65f58e7", "ef44a541a8525b7fb671253bdb0bad00"),
    ("e0927fe8c86363c0d9b1355085b8be01", "d4d1c6f87c839d87caf2b8bc11f915bc"),
    ("f1006f55c1924cef7cc88b325db5d50c", "6d88a37a110b3efddbf98641ca0093fd"),
    ("260e2e173d41b77de86472a9fdd28b25", "4e54f70e5f5fc9f384a64fb24ea6dc4f"),
    ("5a4142b11949dc1fa3e019657a8c040c", "ead27321b58dbad2312bf5607f8d292f"),
    ("ea835cf00445332d655d98ad8596b0c5", "ac7766f319fadc2128d12941575c006e"),
    ("eb40f21e592e38848ba113e71bc342d2", "d014f9a8c9ee2589e13f0cc8b6630ca6"),
]
STATES, KEYS = ([*map(bytes.fromhex, column)] for column in zip(*WORKED_EXAMPLE, strict=True))

each_format = pytest.mark.parametrize("file_format", ["cuh", "ptx"])
each_layout = pytest.mark.parametrize("layout", LAYOUTS)


@cache
def routine(name, file_format):
    return programs(field_of(1), file_format)[name]


@cache
def shared_memory(layout, file_format="cuh"):
    """The emitted table, laid out as the emitted comments say."""
    text = re.search(r"\[256\] = \{(.*?)\}", emitted(field_of(1), file_format), re.DOTALL)[1]
    table = np.array([int(word, 16) for word in text.split(",")], np.uint64)
    turned = [(table << 32 | table) >> 32 - 8 * t for t in range(LAYOUTS[layout].tables)]
    words = np.repeat(np.concatenate(turned), LAYOUTS[layout].copies).astype(np.uint32)
    return np.concatenate([np.zeros(TABLES_AT // 4, np.uint32), words])


def run(program, operands, layout=None, memory=None, lanes=None):
    """Each operand is a list of byte strings, one for each thread."""
    inputs = {}
    for name, values in operands.items():
        for i, column in enumerate(np.array([np.frombuffer(v, "<u4") for v in values]).T):
            member = f"round[{i // 4}].word[{i % 4}]" if name == "keys" else f"word[{i}]"
            inputs[f"{name}.{member}"] = inputs[f"[param_{name}+{4 * i}]"] = column
    if layout:
        lanes = lanes or range(len(operands["x"]))
        views = [TABLES_AT + 4 * (lane % LAYOUTS[layout].copies) for lane in lanes]
        inputs["tables.address"] = inputs["[param_tables+0]"] = views
    outputs = program.run(inputs, {"shared": memory} if layout else {})
    return [row.tobytes() for row in np.array([*outputs.values()], "<u4").T]


def textbook_round(state, key):
    shifted = [s_box()[state[(i + 4 * (i % 4)) % 16]] for i in range(16)]
    mixed = bytearray(key)
    for i, (step, factor) in itertools.product(range(16), enumerate((2, 3, 1, 1))):
        mixed[i] ^= multiply(shifted[i - i % 4 + (i + step) % 4], factor)
    return bytes(mixed)


def test_the_field_and_s_box_have_the_standards_values():
    assert (multiply(0x57, 0x83), multiply(0x57, 0x13)) == (0xC1, 0xFE)
    assert bytes(s_box()[:8]).hex() == "637c777bf26b6fc5"
    assert (s_box()[0x53], s_box()[0xFF]) == (0xED, 0x16)
    assert sorted(s_box()) == list(range(256))


@each_format
@each_layout
def test_a_round_follows_the_worked_example(layout, file_format):
    program = routine(f"aes_round_{layout}", file_format)
    operands = {"x": STATES[:-1], "key": KEYS[:-1]}
    assert run(program, operands, layout, shared_memory(layout, file_format)) == STATES[1:]


@each_layout
def test_a_round_is_right_for_every_byte_in_every_place(layout):
    blocks = [bytes((first + 17 * i) % 256 for i in range(16)) for first in range(256)]
    operands = {"x": blocks, "key": blocks[::-1]}
    results = run(routine(f"aes_round_{layout}", "cuh"), operands, layout, shared_memory(layout))
    assert results == [*map(textbook_round, blocks, blocks[::-1])]


@each_format
@each_layout
def test_the_tenth_round_keeps_its_mix_columns(layout, file_format):
    program = routine(f"aes_10_rounds_{layout}", file_format)
    operands = {"x": STATES[:1], "keys": [b"".join(KEYS)]}
    results = run(program, operands, layout, shared_memory(layout, file_format))
    assert results == [textbook_round(STATES[-1], KEYS[-1])]


@pytest.mark.parametrize("rounds", [1, 2, 9])
def test_runs_of_other_lengths_follow_the_worked_example(rounds):
    header = read_header(Renderer(Blocks(rounds)).render(ARITHMETIC_TEMPLATES["cuh"], field_of(1)))
    operands = {"x": STATES[:1], "keys": [b"".join(KEYS[:rounds])]}
    for layout in LAYOUTS:
        program = header[f"aes_{rounds}_rounds_{layout}"]
        assert run(program, operands, layout, shared_memory(layout)) == [STATES[rounds]]


@pytest.mark.parametrize("lane", [0, 13, 31])
def test_a_lane_reads_only_its_own_bank_of_replicated_tables(lane):
    memory = shared_memory("replicated").copy()
    memory[np.arange(len(memory)) % LANES != lane] = 0xDEADBEEF
    operands = {"x": STATES[:-1], "key": KEYS[:-1]}
    program = routine("aes_round_replicated", "cuh")
    assert run(program, operands, "replicated", memory, [lane] * 9) == STATES[1:]


@each_format
def test_the_crossed_multiply_add_keeps_its_carries_within_each_half(file_format):
    edges = [low | high << 32 for low in EDGE_WORDS for high in EDGE_WORDS]
    draw = random.Random(1)
    values = edges + [draw.getrandbits(64) for _ in range(20)]
    cases = [(x, y, draw.choice(values), draw.choice(values)) for x in values for y in values]

    def packed(*halves):
        return b"".join((half % 2**64).to_bytes(8, "little") for half in halves)

    operands = {
        "x": [packed(case[0]) for case in cases],
        "y": [packed(case[1]) for case in cases],
        "a": [packed(*case[2:]) for case in cases],
    }
    expected = [packed(a0 + (x * y >> 64), a1 + x * y) for x, y, a0, a1 in cases]
    assert run(routine("mul_add_crossed", file_format), operands) == expected
