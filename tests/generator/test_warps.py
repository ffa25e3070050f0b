"""The interpreter's warp instructions, against the PTX manual's own formulas."""

import numpy as np
import pytest

from limbsmith.errors import Error
from limbsmith.interpreter.program import Program
from limbsmith.ptx.parser import parse

LANES = range(32)
THREADS = range(64)


def run(text, outputs=("r",), shared=(), **inputs):
    memory = {"shared": np.array(shared, np.uint32)}
    results = Program(parse(text), outputs).run({"thread": THREADS, **inputs}, memory)
    return results["r"] if outputs == ("r",) else results


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ("0x1f", [t // 32 * 32 + (t + 1) % 32 for t in THREADS]),
        ("0x181f", [t // 8 * 8 + (t + 1) % 8 for t in THREADS]),
        ("0x3", [t // 32 * 32 + (t + 1) % 32 if (t + 1) % 32 <= 3 else t for t in THREADS]),
    ],
)
def test_a_shuffle_stays_within_its_group(shape, expected):
    text = f"add.u32 next, %laneid, 1; shfl.sync.idx.b32 r, thread, next, {shape}, 0xFFFFFFFF;"
    assert run(text) == expected


def test_each_warp_has_its_own_ballot():
    text = "setp.gt.u32 p, thread, 29; vote.sync.ballot.b32 r, p, 0xFFFFFFFF;"
    assert run(text) == [0xC0000000] * 32 + [0xFFFFFFFF] * 32


def test_a_loop_runs_its_rounds():
    text = """mov.u32 r, 0; mov.u32 i, 0; again: .pragma "nounroll"; add.u32 r, r, thread;
              add.u32 i, i, 1; setp.ne.u32 more, i, 3; @more bra.uni again;"""
    assert run(text) == [3 * t for t in THREADS]


def test_ldmatrix_gives_each_quad_a_row_of_each_matrix():
    text = """mad.lo.u32 row, thread, 32, 16;
              ldmatrix.sync.aligned.m8n8.x4.shared.b16 {r0, r1, r2, r3}, [row+0];"""
    results = run(text, ["r0", "r1", "r2", "r3"], shared=range(8 * 64))
    for i in range(4):
        rows = [t // 32 * 32 + 8 * i + t % 32 // 4 for t in THREADS]
        assert results[f"r{i}"] == [8 * row + 4 + t % 4 for t, row in enumerate(rows)]


def test_mma_multiplies_matrices_of_bytes():
    rng = np.random.default_rng(1)
    a, b, c = (rng.integers(256, size=shape) for shape in ((16, 32), (32, 8), (16, 8)))
    inputs = {f"{name}{i}": [0] * 64 for name in "abc" for i in range(4)}
    expected = {f"d{i}": [0] * 64 for i in range(4)}
    for lane in LANES:
        group, member = divmod(lane, 4)
        for i in range(16):
            row, column = group + 8 * (i % 8 >= 4), 4 * member + i % 4 + 16 * (i >= 8)
            inputs[f"a{i // 4}"][lane] |= int(a[row, column]) << 8 * (i % 4)
        for i in range(8):
            row = 4 * member + i % 4 + 16 * (i >= 4)
            inputs[f"b{i // 4}"][lane] |= int(b[row, group]) << 8 * (i % 4)
        for i in range(4):
            place = group + 8 * (i >= 2), 2 * member + i % 2
            inputs[f"c{i}"][lane], expected[f"d{i}"][lane] = c[place], (a @ b + c)[place]
    text = """mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32
              {d0, d1, d2, d3}, {a0, a1, a2, a3}, {b0, b1}, {c0, c1, c2, c3};"""
    assert run(text, [*expected], **inputs) == expected


OWN = "shl.b32 own, thread, 2; xor.b32 other, own, 4;"
WRITE, READ, BARRIER = (
    "st.shared.u32 [own], thread;",
    "ld.shared.u32 r, [other];",
    "bar.warp.sync 0xFFFFFFFF;",
)


def test_a_barrier_lets_lanes_exchange_words():
    assert run(OWN + WRITE + BARRIER + READ, shared=[0] * 64) == [t ^ 1 for t in THREADS]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (OWN + WRITE + READ, "race"),
        (OWN + READ + WRITE, "race"),
        ("mov.u32 own, 0;" + WRITE, "race"),
        (OWN + "ld.shared.u32 r, [own+-4];", "outside shared"),
        ("shfl.sync.idx.b32 r, thread, 0, 0x1f, 0xFFFF;", "not among its members"),
        ("setp.ne.u32 p, thread, 0; @p" + " " + BARRIER, "threads disagree"),
        ("setp.ne.u32 p, thread, 0; here: @p bra.uni here;", "threads disagree"),
    ],
)
def test_what_a_gpu_leaves_undefined_is_an_error(text, message):
    with pytest.raises(Error, match=message):
        run(text, shared=[0] * 64)
