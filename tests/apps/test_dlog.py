"""limbsmith-dlog, as people and their scripts use it."""

import json
import math
import random
import re
import shutil
import signal
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from dlog_support import P, design_of, has_saved, hop, query, saved_blocks, steps_of

VECTORS = Path(__file__).parents[1] / "vectors"

M61 = ["--modulus", "2^61-1", "--base", 37]


@pytest.fixture
def dlog(app):
    return app("limbsmith-dlog")


def test_every_known_answer(dlog, device, vectors):
    result = dlog("--jsonl", VECTORS / "dlog.jsonl", "--device", device)
    assert result.returncode == 0, result.stderr
    printed = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(row["name"], row["answer"]) for row in printed] == [
        (row["name"], row["answer"]) for row in vectors("dlog")
    ]
    assert all(row["reason"] for row in printed if row["answer"] is None)


def test_the_answer_alone_goes_to_stdout(dlog):
    result = dlog(*M61, "--target", pow(37, 10**18, 2**61 - 1))
    assert (result.returncode, result.stdout) == (0, f"{10**18}\n")
    assert "running on the CPU" in result.stderr


def test_no_solution_has_a_reason(dlog):
    result = dlog("--modulus", 11, "--base", -2, "--target", 7)
    assert result.stdout.startswith("no solution: the target is outside the base's subgroup")
    assert result.returncode == 0


def test_kangaroos_that_give_up_say_how_unlikely_a_miss_is(dlog, device):
    result = dlog(*hop(2**90, 32), "--device", device)
    chance = re.fullmatch(r"no solution: .* missed one is at most (\S+)\)\n", result.stdout)[1]
    assert 0 < float(chance) <= 1e-9


@pytest.mark.parametrize(
    "factors",
    [
        ["--order-factors", "2,2,5,5"],
        ["--order-factors", "2", "2", "5^2"],
        ["--order-factors", "[2 5]"],
        ["--order-factors", "4, 25"],
        ["--order-factors", "[]"],
        ["--order-factors", "[2,gcd(10,15)]"],
        ["--order-factors=[2,gcd(10,15)]"],
    ],
)
def test_lists_come_in_several_spellings(dlog, factors):
    assert dlog(*factors, "--modulus", 101, "--base", 2, "--target", 3).stdout == "69\n"


def test_a_random_group_is_solved(dlog, device, tmp_path):
    text = dlog("--make-group", 256, 34, "--seed", 1).stdout
    assert text == dlog("--make-group", 256, 34, "--seed", 1).stdout
    n = int(text.split()[0])
    assert n.bit_length() == 256
    path = tmp_path / "group.txt"
    path.write_text(text.replace("\n", "\r\n"), encoding="utf-16")
    x = 7**80
    (row,) = dlog.json("--group", path, "--base", 5, "--target", pow(5, x, n), "--device", device)
    assert row["answer"] == str(x)
    assert int(row["steps"]) > 0


def test_json_integers_are_exact_at_any_size(dlog):
    p, name = 2**1279 - 1, 10**400 + 1
    rows = [
        json.dumps({"name": name, "modulus": p, "base": 3, "target": pow(3, 5000, p)}),
        '{"name": [1.50, {"1e9\\"": -7}], /* 3 */ "modulus": 1e3, "base": 3, "target": 243} // 1',
        '{"name": 007, "modulus": 101, "base": 2, "target": 3}',
    ]
    result = dlog("--jsonl", "-", stdin="\n".join(rows))
    assert result.stdout.splitlines() == [
        f'{{"name":{name},"answer":"5000","steps":"0"}}',
        '{"name":[1.50,{"1e9\\"":-7}],"answer":"5","steps":"0"}',
    ]
    assert "line 3: column" in result.stderr


def test_a_group_file_keeps_its_reading(dlog, tmp_path):
    path = tmp_path / "group"
    path.write_bytes(b"13\\\n33 // 31\n31.1 [3 5] # caf\xe9\n2^2^2+27 [3 7]")
    assert dlog("--group", path, "--base", 2, "--target", 8).stdout == "3\n"


def test_good_rows_run_around_bad_ones(dlog):
    rows = [
        '{"name": "first", "modulus": 101, "base": "2", "target": "3", "intervall": [0, 1]}',
        "",
        '{"modulus": "101", "base": "2"}',
        '{"modulus": 1.0e30, "base": 2, "target": 3}',
        '{"modulus": "101", "base": "2", "target": "3", "order": "7"}',
        '{"modulus": "101", "base": "2", "target": "3", "base": "5"}',
        "modulus=101",
        '{"name": 8, "modulus": "0x65", "base": -99, "target": "2^2", "order": null}',
    ]
    result = dlog("--jsonl", "-", stdin="\ufeff" + "\r\n".join(rows))
    printed = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(row["name"], row["answer"]) for row in printed] == [("first", "69"), (8, "2")]
    for message in [
        'line 1: the key "intervall" is ignored',
        'line 3: "target" is missing',
        'line 4: "modulus": 1.0e30 may have been rounded',
        "line 5: the given order is wrong",
        'line 6: "base" is given twice',
        "line 7: column 1",
    ]:
        assert message in result.stderr
    assert result.returncode == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (M61, "--target is missing"),
        ([*M61, "--target", "1/0"], "--target: column"),
        ([*M61, "--target", 2, "--interval", 5, 4], "is empty"),
        ([*M61, "--target", 2, "--interval", 5], "--interval"),
        ([*M61, "--target", 2, "[3]", "--four", 5], "not expected: [3] --four 5; see --help"),
        ([*M61, "--target", 2, "--memory", "1k"], "at least 64KiB"),
        ([*M61, "--target", 2, "--group", "g"], "--modulus cannot be used with --group"),
        (["--modulus", 0, "--base", 1, "--target", 1], "must be positive"),
        (["--modulus", "2^70000", "--base", 3, "--target", 1], "the limit is 16384"),
        (["--group", "/absent", "--base", 1, "--target", 1], "cannot read /absent"),
        (["--make-group", 8, 8], "from 32 to 8192 bits"),
        (["--make-group", 64, 2], "from 8 to 8192 bits"),
    ],
)
def test_a_bad_command_line_is_named(dlog, arguments, message):
    result = dlog(*arguments)
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr


def test_force_starts_a_refused_search_and_says_how_long_it_is(dlog):
    endless = ["--modulus", P, "--base", 4, "--target", 9, "--device", "cpu"]
    refused = dlog(*endless)
    assert refused.returncode == 1
    assert re.search(r"needs about 2\^50 steps, or [\d.]+ (days|years); .* --force", refused.stderr)
    with dlog.start(*endless, "--force") as process:
        assert any("needs about 2^50 steps" in line for line in process.stderr)
        process.terminate()
        assert process.wait() == 143


def test_a_signal_ends_work_that_has_nothing_to_save(dlog):
    with dlog.start("--jsonl", "-") as process:
        process.stdin.write('{"modulus": 7, "base": 3, "target": 2}\n')
        process.stdin.write('{"modulus": "2^16383", "base": 5, "target": "7^8+4"}\n')
        process.stdin.flush()
        assert '"answer":"2"' in process.stdout.readline()
        process.terminate()
        assert process.wait() == 143
        assert process.stdout.read() == ""


def test_a_killed_search_goes_on_from_its_state(dlog, device, tmp_path):
    path = tmp_path / "state"
    arguments = [*hop(3**50, 80), "--device", device, "--state", path, "--force"]
    with dlog.start(*arguments) as process:
        while not has_saved(path):
            assert process.poll() is None
            time.sleep(0.2)
        process.kill()
    (first,) = saved_blocks(path, "search")
    with dlog.start(*arguments) as process:
        assert any("running on" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=120) == 130
    (second,) = saved_blocks(path, "search")
    assert design_of(second) == design_of(first)
    assert steps_of(second) > steps_of(first) > 1e6


@pytest.fixture
def stored_search(tmp_path):
    """Format version 1, stopped early in the search of hop(3**25, 40) with --memory 64k."""
    path = tmp_path / "state"
    with closing(sqlite3.connect(path)) as database:
        database.executescript((VECTORS / "dlog_state_1.sql").read_text())
    return path


def test_format_1_still_opens(dlog, device, stored_search):
    (row,) = dlog.json(*hop(3**25, 40), "--state", stored_search, "--device", device)
    assert row["answer"] == str(3**25)
    assert saved_blocks(stored_search, "points") == []
    assert dlog.json(*hop(3**25, 40), "--state", stored_search) == [row]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("UPDATE job SET job = 'another'", "belongs to another job (another)"),
        ("PRAGMA user_version = 3", "has format version 3"),
        ("PRAGMA application_id = 7", "is not a state file of limbsmith-dlog"),
        ("UPDATE blocks SET checksum = 1 WHERE kind = 'points'", "is damaged: a block of points"),
        ("INSERT INTO primes VALUES ('15')", "is damaged"),
        (b"x", "is not a state file"),
        (b"my precious notes\n" * 100, "is not a state file"),
        (slice(5000), "is damaged"),
    ],
)
def test_a_foreign_or_damaged_state_is_refused_and_kept(dlog, stored_search, damage, message):
    if isinstance(damage, str):
        query(stored_search, damage)
    else:
        content = damage if isinstance(damage, bytes) else stored_search.read_bytes()[damage]
        stored_search.write_bytes(content)
    copy = shutil.copy(stored_search, stored_search.with_name("copy"))
    result = dlog(*hop(3**25, 40), "--state", stored_search)
    assert result.returncode == 1
    assert f"{stored_search} {message}" in result.stderr
    assert stored_search.read_bytes() == copy.read_bytes()


def test_one_state_serves_one_process(dlog, tmp_path):
    arguments = [*hop(3**50, 80), "--device", "cpu", "--state", tmp_path / "state"]
    with dlog.start(*arguments, "--force") as process:
        process.stderr.readline()
        assert "in use by another process" in dlog(*arguments).stderr
        process.kill()


def test_an_interval_may_reach_below_zero(dlog):
    assert (
        dlog("--modulus", 101, "--base", 2, "--target", 60, "--interval", -10, 10).stdout == "-5\n"
    )


def test_every_small_interval_has_its_least_solution(dlog):
    def least(modulus, base, target, low, high):
        first = low if math.gcd(base, modulus) == 1 else max(low, 0)
        found = (x for x in range(first, high + 1) if pow(base, x, modulus) == target % modulus)
        return next(map(str, found), None)

    rng = random.Random(1)
    cases = []
    for _ in range(2000):
        low = rng.randint(-40, 5)
        cases.append(
            (rng.randint(1, 60), rng.randrange(60), rng.randrange(60), low, low + rng.randrange(45))
        )
    rows = [{"modulus": n, "base": g, "target": h, "interval": ends} for n, g, h, *ends in cases]
    result = dlog("--jsonl", "-", stdin="\n".join(map(json.dumps, rows)))
    answers = [json.loads(line)["answer"] for line in result.stdout.splitlines()]
    assert answers == [least(*case) for case in cases]


@pytest.mark.parametrize("x", [-(3**20), -1, 3**20])
def test_kangaroos_search_on_both_sides_of_zero(dlog, device, x):
    equation = ["--modulus", P, "--base", 4, "--target", pow(4, x, P), "--device", device]
    assert dlog(*equation, "--interval", "-(2^33)", "2^33").stdout == f"{x}\n"


@pytest.mark.parametrize(
    "work",
    [
        [*hop(3**50, 80), "--force"],
        ["--modulus", "2^16383", "--base", 5, "--target", "7^8+4"],
        ["--make-group", 8000, 30],
    ],
)
def test_a_time_limit_has_a_status_of_its_own(dlog, work):
    result = dlog(*work, "--device", "cpu", "--time-limit", 0.2)
    assert (result.returncode, result.stdout) == (3, "")
    assert "stopped at the time limit" in result.stderr
