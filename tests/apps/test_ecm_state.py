"""limbsmith-ecm's checkpoints."""

import json
import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from dlog_support import query
from ecm_support import saved, stage_2_child, start

VECTORS = Path(__file__).parents[1] / "vectors"
NUMBERS = "10007*(2^61-1)\n2^107-1\n2^89-1\n"


def write_state_of_format(version, path):
    with closing(sqlite3.connect(path)) as database:
        database.executescript((VECTORS / f"ecm_state_{version}.sql").read_text())


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_the_same_command_ends_as_an_unbroken_run(ecm, device, tmp_path, stop):
    options = ["--device", device, "--seed", 5, "-gpucurves", 20, "-c", 200, "--json", 4000, 9000]
    unbroken = ecm("-save", tmp_path / "expected", *options, stdin=NUMBERS)
    path = tmp_path / "save"
    command = ["--state", tmp_path / "state", "-save", path, *options]
    with start(ecm, *command, stdin=NUMBERS) as process:
        while not path.exists() or not path.stat().st_size:
            assert process.poll() is None
            time.sleep(0.001)
        process.send_signal(stop)
    for _ in range(2):  # the second time there is nothing left to do
        again = ecm(*command, stdin=NUMBERS)
        assert (again.returncode, again.stdout) == (unbroken.returncode, unbroken.stdout)
        assert saved(path) == saved(tmp_path / "expected")


def test_a_signal_keeps_the_residues_whose_stage_2_it_cuts_short(ecm, tmp_path):
    path = tmp_path / "save"
    with start(ecm, "--device", "cpu", "-save", path, 100, "1e13", stdin="2^521-1") as process:
        stage_2_child(process)
        process.terminate()
        assert "Step 2 took" not in process.stdout.read()
    assert (process.returncode, len(saved(path))) == (143, 1)


def test_no_child_outlives_a_killed_run(ecm):
    with start(ecm, "--device", "cpu", "-maxmem", 99, 100, "1e13", stdin="2^521-1") as process:
        child = stage_2_child(process)
        process.kill()
    deadline = time.monotonic() + 30
    while is_running(child):
        assert time.monotonic() < deadline


def test_a_huge_b1_starts_in_little_memory(ecm, tmp_path):
    options = ["--device", "cpu", "--state", tmp_path / "state", "1e10", 0]
    with start(ecm, *options, stdin="2^61-1") as process:
        next(line for line in process.stdout if line.startswith("Using B1=10000000000"))
        time.sleep(2)
        status = Path(f"/proc/{process.pid}/status").read_text()
        process.terminate()
        process.wait()
    assert int(status.split("VmHWM:")[1].split()[0]) < 200_000
    assert process.returncode == 143


def test_a_foreign_or_damaged_state_is_refused(ecm, tmp_path):
    state, path = tmp_path / "state", tmp_path / "save"
    command = ["--state", state, "-save", path, 100]
    assert ecm(*command, stdin="2^89-1").returncode == 0

    def refusal(*arguments, stdin="2^89-1"):
        result = ecm(*arguments, stdin=stdin)
        assert (result.returncode, result.stdout) == (1, "")
        return result.stderr

    assert "belongs to another job (param 3, B1 100," in refusal(*command[:-1], 200)
    assert "number 1 of its input was different" in refusal(*command, stdin="2^107-1")
    assert "already exists" in refusal("--state", tmp_path / "new", "-save", path, 100)
    assert "not a state file" in refusal("--state", path, 100)
    path.write_text("")
    assert "has lost lines" in refusal(*command)
    with closing(sqlite3.connect(state)) as database, database:
        database.execute("UPDATE records SET content = '0'")
    assert "is damaged" in refusal(*command)


def test_a_state_with_nothing_left_of_an_unfinished_number_is_refused(ecm, tmp_path):
    command = ["--state", tmp_path / "state", 20, 0]
    ecm(*command, stdin="2^89-1")
    with closing(sqlite3.connect(tmp_path / "state")) as database, database:
        ((finished,),) = database.execute("SELECT content FROM records")
        content = finished.removesuffix(b"1 ") + b"0 "
        checksum = (int.from_bytes(content, "little") + len(content)) % (2**59 - 55)
        database.execute("UPDATE records SET content = ?, checksum = ?", (content, checksum))
    assert "has no curves left" in ecm(*command, stdin="2^89-1").stderr


def test_format_1_still_opens(ecm, device, tmp_path):
    """It was made by a signal in the midst of the second number's stage 1."""
    write_state_of_format(1, tmp_path / "state")
    numbers = "10007*(2^61-1)\n2^89-1\n"
    options = ["--device", device, "-gpucurves", 2, "-c", 2, "-sigma", "3:7", "--json", "3e5", 0]
    resumed = ecm(
        "--state", tmp_path / "state", "-save", tmp_path / "save", *options, stdin=numbers
    )
    assert "going on with the batch" in resumed.stderr
    unbroken = ecm("-save", tmp_path / "expected", *options, stdin=numbers)
    assert resumed.stdout == unbroken.stdout
    assert json.loads(resumed.stdout.splitlines()[0])["factors"] == ["10007", str(2**61 - 1)]
    assert saved(tmp_path / "save") == saved(tmp_path / "expected") != []


def test_format_2_still_opens(ecm, device, tmp_path):
    """Two ranks made it, of which one was slow. On the second number, sigmas 7 to 10, 13 and 14
    had finished, and the batches from 11 and from 15 were in the midst of stage 1."""
    write_state_of_format(2, tmp_path / "state")
    path = tmp_path / "save"
    path.write_text("#" * 1084 + "\n")  # in place of the finished curves' lines
    options = ["--device", device, "-gpucurves", 2, "2e5", 0]
    command = ["--state", tmp_path / "state", "-save", path, "-c", 12, "-sigma", "3:7", "--json"]
    resumed = ecm(*command, *options, stdin="10007*(2^61-1)\n1000003*(2^89-1)*(2^61-1)\n")
    assert "going on with 2 batches" in resumed.stderr
    reports = [json.loads(line) for line in resumed.stdout.splitlines()]
    assert [(report["curves"], report["finds"]) for report in reports] == [
        (curves, [{"factor": factor, "stage": 1, "sigma": "9", "param": 3}])
        for curves, factor in [(2, "10007"), (12, "1000003")]
    ]
    for first, curves in [(11, 2), (15, 4)]:
        afresh = ["-savea", tmp_path / "expected", "-c", curves, "-sigma", f"3:{first}"]
        ecm(*afresh, *options, stdin="(2^89-1)*(2^61-1)")
    assert saved(path)[1:] == saved(tmp_path / "expected") != []


def test_format_1_becomes_format_3_and_a_later_one_is_refused(ecm, tmp_path):
    def database():
        return closing(sqlite3.connect(tmp_path / "state"))

    write_state_of_format(1, tmp_path / "state")
    options = ["--device", "cpu", "-c", 2, "-sigma", "3:7", "-save", tmp_path / "save", "3e5", 0]
    command = ["--state", tmp_path / "state", *options]
    numbers = "10007*(2^61-1)\n2^89-1\n"
    ecm(*command, stdin=numbers)
    with database() as state:
        assert state.execute("PRAGMA user_version").fetchall() == [(3,)]
        kinds = state.execute("SELECT DISTINCT kind FROM records ORDER BY kind").fetchall()
        assert kinds == [("number",), ("save",)]
        state.execute("PRAGMA user_version = 4")
    assert "has format version 4" in ecm(*command, stdin=numbers).stderr


def test_a_stop_in_stage_2_prints_the_finds_of_stage_1_and_keeps_the_batch(ecm, tmp_path):
    path = tmp_path / "save"
    options = ["--state", tmp_path / "state", "-save", path, "-sigma", "3:101", "1e4", "1e13"]
    for _ in range(2):
        with start(ecm, "--device", "cpu", *options, stdin="1000003*(2^127-1)*(2^89-1)") as process:
            stage_2_child(process)
            process.terminate()
            assert process.stdout.read().count("Factor found in step 1: 1000003") == 1
        assert query(tmp_path / "state", "SELECT item FROM records WHERE kind = 'batch'") == [(0,)]
        assert (process.returncode, saved(path) if path.exists() else []) == (143, [])


def test_a_checkpoint_that_fails_loses_no_find_of_stage_1(ecm, tmp_path):
    options = ["--state", tmp_path / "state", "-sigma", "3:101", "-maxmem", 99, "1e4", "1e13"]
    with start(ecm, "--device", "cpu", *options, stdin="1000003*(2^127-1)*(2^89-1)") as process:
        stage_2_child(process)
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (1, 1))
        process.terminate()
        assert "Factor found in step 1: 1000003" in process.stdout.read()
        assert str(tmp_path / "state") in process.stderr.read()
    assert process.returncode == 1


def test_a_stage_2_that_dies_loses_no_find_of_stage_1(ecm, tmp_path):
    path = tmp_path / "save"
    command = ["--device", "cpu", "-save", path, "-sigma", "3:101", "1e4", "1e13"]
    with start(ecm, *command, stdin="1000003*(2^127-1)*(2^89-1)") as process:
        os.kill(stage_2_child(process), signal.SIGKILL)
        assert "Factor found in step 1: 1000003" in process.stdout.read()
    assert (process.returncode, len(saved(path))) == (1, 1)


def test_numbers_that_have_shrunk_keep_their_batches_after_a_stop(ecm, tmp_path):
    def prime(bits):
        return next(n for n in count(rng.getrandbits(bits) | 1, 2) if pow(2, n - 1, n) == 1)

    rng = random.Random(1)
    numbers = "".join(f"{prime(36)}*{prime(44)}*{prime(50 + i % 4 * 60)}\n" for i in range(40))
    options = ["--device", "cpu", "--seed", 1, "-gpucurves", 9, "-c", 12, "--json", 2000]
    unbroken = ecm("-save", tmp_path / "expected", *options, stdin=numbers)
    command = ["--state", tmp_path / "state", "-save", tmp_path / "save", *options]
    for _ in range(12):
        ecm("--time-limit", 0.1, *command, stdin=numbers)
    assert ecm(*command, stdin=numbers).stdout == unbroken.stdout
    assert saved(tmp_path / "save") == saved(tmp_path / "expected")


def test_a_file_that_is_copied_at_any_moment_is_whole(ecm, tmp_path):
    state, copy = tmp_path / "state", tmp_path / "copy"
    options = ["--device", "cpu", "--seed", 1, "-c", 1, "-q", 30, 0]
    numbers = tmp_path / "numbers"
    numbers.write_text("".join(f"{2**70 + 2 * i + 1}\n" for i in range(20_000)))
    copies = set()
    with ecm.start("--state", state, "-inp", numbers, *options) as process:
        for index, _ in enumerate(process.stdout):
            if index % 2000 == 0:
                copies.add(state.read_bytes())
    assert len(copies) > 1
    for content in copies:
        copy.write_bytes(content)
        assert query(copy, "PRAGMA integrity_check") == [("ok",)]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["copy", "numbers", "state"]


def test_a_journal_of_an_older_release_is_rolled_back(ecm, tmp_path):
    write_state_of_format(1, tmp_path / "live")
    with closing(sqlite3.connect(tmp_path / "live")) as database:
        database.execute("PRAGMA cache_size = 1")
        database.execute("UPDATE records SET content = zeroblob(100000)")
        for suffix in ("", "-journal"):
            shutil.copy(tmp_path / f"live{suffix}", tmp_path / f"state{suffix}")
    options = ["--device", "cpu", "-c", 2, "-sigma", "3:7", "-save", tmp_path / "save", "--json"]
    result = ecm(
        "--state", tmp_path / "state", *options, "3e5", 0, stdin="10007*(2^61-1)\n2^89-1\n"
    )
    assert "going on with the batch" in result.stderr
    assert result.returncode == 14


def test_a_large_batch_is_stored_in_parts(ecm, tmp_path):
    command = ["--device", "cpu", "--state", tmp_path / "state", "-gpucurves", 3000, "--json"]
    for is_resumed in (False, True):
        result = ecm(*command, "--time-limit", 0.5, "1e6", 0, stdin="2^4423-1")
        assert ("going on with the batch" in result.stderr) == is_resumed
        sizes = dict(query(tmp_path / "state", "SELECT kind, length(content) FROM records"))
        assert sizes["cell"] == 2**20 > sizes["cell.1"]


def test_a_link_to_a_private_state_stays_as_it_is(ecm, tmp_path):
    (tmp_path / "real").touch(mode=0o600)
    (tmp_path / "link").symlink_to("real")
    assert ecm("--state", tmp_path / "link", 100, stdin="2^89-1").returncode == 0
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600
    assert query(tmp_path / "real", "SELECT kind FROM records") == [("number",)]


def test_a_disk_without_locks_serves_too(ecm, tmp_path):
    source = tmp_path / "no_locks.cpp"
    source.write_text(
        '#include <cerrno>\nextern "C" int flock(int, int) { errno = ENOLCK; return -1; }'
    )
    subprocess.run(["c++", "-shared", "-fPIC", source, "-o", tmp_path / "no_locks.so"], check=True)
    preloaded = {
        "LD_PRELOAD": str(tmp_path / "no_locks.so"),
        "ASAN_OPTIONS": "verify_asan_link_order=0",
    }
    command = ["--state", tmp_path / "state", "--json", 100]
    first, second = (
        ecm(*command, stdin="10007*(2^89-1)", env=os.environ | preloaded) for _ in "12"
    )
    assert first.stdout == second.stdout != ""
    assert "error" not in first.stderr + second.stderr


def test_many_finished_numbers_share_records_and_come_back(ecm, tmp_path):
    numbers = [f"{1001 + 2 * i}*(2^{(61, 127, 521)[i % 3]}-1)\n" for i in range(2500)]
    command = ["--device", "cpu", "--state", tmp_path / "state", "-gpucurves", 500, "-c", 1]
    first, again = (ecm(*command, "--json", 8, 0, stdin="".join(numbers)) for _ in range(2))
    assert first.stdout == again.stdout  # with the same random sigmas
    assert len(first.stdout.splitlines()) == 2500
    assert len(query(tmp_path / "state", "SELECT 1 FROM records")) < 250
    numbers[1500] = "1001\n"
    assert "number 1501 of its input" in ecm(*command, 8, 0, stdin="".join(numbers)).stderr
