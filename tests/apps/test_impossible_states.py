"""State files whose checksums are right, but whose records no run can have written."""

import math
import sqlite3
import struct
from contextlib import closing
from pathlib import Path

import pytest

VECTORS = Path(__file__).parents[1] / "vectors"
M89 = 2**89 - 1
DLOG_MODULUS = 2535301200456458802993406412663

# Each record's fields, in order.
ECM_FIELDS = {
    "number": "input b1 has_b2 b2 param sigma curves done whole finished factor stage curve",
    "batch": "b1_done bits_done b2_done width index n first count again n2 first2 count2",
}
DLOG_FIELDS = {"seed": 1, "walks": 64, "threshold": 1 << 20, "thinning": 0, "steps": 0}


def forge(path, fixture, edit):
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript((VECTORS / fixture).read_text())
        edit(database)


def assert_refused(result):
    assert result.returncode == 1
    assert "is damaged: " in result.stderr
    assert "checksum" not in result.stderr


@pytest.mark.parametrize(
    ("kind", "changes"),
    [
        ("number", {"b1": 0}),
        ("number", {"b1": 2**64 - 1}),
        ("number", {"b2": 2**64 - 1}),
        ("number", {"param": 9}),
        ("number", {"sigma": -7}),
        ("number", {"curves": 2**63}),
        ("number", {"done": 3}),
        ("number", {"done": 2**64 - 1}),
        ("number", {"whole": 3}),
        ("number", {"factor": -1, "stage": 1, "curve": 0}),
        ("number", {"factor": M89, "stage": 1, "curve": 0}),
        ("batch", {"b1_done": 300001}),
        ("batch", {"bits_done": 2**40}),
        ("batch", {"b2_done": 5}),
        ("batch", {"width": 2**40}),
        ("batch", {"width": 2**63 + 4}),
        ("batch", {"n": 0}),
        ("batch", {"n": 2 * M89}),
        ("batch", {"first": 1}),
        ("batch", {"count": 0}),
        ("batch", {"count": 2**40}),
        ("batch", {"count": 1, "again": 1, "n2": M89, "first2": 1, "count2": 1}),
    ],
    ids=str,
)
def test_ecm_refuses(ecm, tmp_path, kind, changes):
    def edit(database):
        key = (kind, 1 if kind == "number" else 0)
        query = "SELECT content FROM records WHERE kind = ? AND item = ?"
        values = database.execute(query, key).fetchone()[0].decode().split()
        fields = dict(zip(ECM_FIELDS[kind].split(), values, strict=False)) | changes
        content = " ".join(map(str, fields.values())).encode()
        checksum = (int.from_bytes(content, "little") + len(content)) % (2**59 - 55)
        database.execute("REPLACE INTO records VALUES (?, ?, ?, ?)", (*key, content, checksum))

    forge(tmp_path / "state", "ecm_state_1.sql", edit)
    files = ["--state", tmp_path / "state", "-save", tmp_path / "save"]
    options = ["--device", "cpu", "-gpucurves", 2, "-c", 2, "-sigma", "3:7", "-q", "3e5", 0]
    assert_refused(ecm(*files, *options, stdin="10007*(2^61-1)\n2^89-1\n"))


def put_block(database, kind, items):
    checksum = 0
    for word in [*struct.unpack(f"<{len(items) // 4}I", items), len(items)][::-1] + [0, 0]:
        checksum = (checksum + word) * 0x9E3779B97F4A7C15 % 2**64
        checksum ^= checksum >> 32
    database.execute(
        "UPDATE blocks SET kind = ?, items = ?, checksum = ? WHERE kind = 'search'",
        (kind, items, checksum - (checksum >> 63 << 64)),
    )


@pytest.fixture
def resume_dlog(app, tmp_path):
    def resume(edit):
        forge(tmp_path / "state", "dlog_state_1.sql", edit)
        instance = ["--modulus", DLOG_MODULUS, "--base", 4, "--interval", 0, 2**40]
        instance += ["--target", 2100082934280340703365857014402]
        return app("limbsmith-dlog")("--device", "cpu", "--state", tmp_path / "state", *instance)

    return resume


@pytest.mark.parametrize(
    "changes",
    [
        *({"walks": walks} for walks in [0, 33, 2**31, 2**62]),
        *({"threshold": threshold} for threshold in [0, 2**31]),
        *({"thinning": thinning} for thinning in [-1, 64]),
        *({"steps": steps} for steps in [-1, math.nan]),
    ],
    ids=str,
)
def test_dlog_refuses_a_search(resume_dlog, changes):
    header = struct.pack("<QQIid", *(DLOG_FIELDS | changes).values())
    assert_refused(resume_dlog(lambda database: put_block(database, "search", header)))


@pytest.mark.parametrize(("miss_chance", "steps"), [(math.nan, 0), (2, 0), (0, math.inf)])
def test_dlog_refuses_an_outcome(resume_dlog, miss_chance, steps):
    verdict = struct.pack("<Qdd", 0, miss_chance, steps)
    assert_refused(resume_dlog(lambda database: put_block(database, "outcome", verdict)))


def test_dlog_refuses_a_huge_prime_without_testing_it(resume_dlog):
    insert = "INSERT INTO primes VALUES (?)"
    result = resume_dlog(lambda database: database.execute(insert, ["1" * 5471]))
    assert_refused(result)
    assert "larger than any modulus" in result.stderr
