"""Runs that save themselves without being asked to."""

import json
import os
import signal
import time

import pytest

from dlog_support import has_saved, hop, query, saved_blocks, steps_of
from ecm_support import saved, start

HARD = "(2^521-1)*(2^607-1)"
CURVES = ["--device", "cpu", "--threads", 1, "--json", "-gpucurves", 4, "-c", 400, 2000, 0]
STOPPED = ["--device", "cpu", "--json", "-gpucurves", 4, "-c", 2, "--time-limit", 0.3, "1e8"]
NUMBERS = "10007*(2^61-1)\n1000003*(2^89-1)*(2^107-1)\n"
TWO_OF_A_SIZE = "2^107-1\n2^107+1\n"


@pytest.fixture(autouse=True)
def no_delay(monkeypatch):
    monkeypatch.setenv("LIMBSMITH_STATE_DELAY", "0.001")


@pytest.fixture
def files(state_home):
    return lambda: sorted(state_home.glob("limbsmith/*.state"))


def wait_until(condition, *processes):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        assert all(process.poll() is None for process in processes)
        time.sleep(0.005)


def kill_when(condition, process):
    with process:
        try:
            wait_until(condition, process)
        finally:
            process.kill()


def has_records(files, least=1):
    def count(path):
        return path.stat().st_size and len(
            query(path, "SELECT 1 FROM records WHERE kind = 'number'")
        )

    return lambda: any(count(path) >= least for path in files())


def test_a_short_run_leaves_nothing_even_if_it_is_stopped(ecm, state_home, monkeypatch):
    monkeypatch.delenv("LIMBSMITH_STATE_DELAY")
    assert ecm("--factor", HARD, "--time-limit", 0.2).returncode == 16
    assert ecm("--factor", "2^67-1").returncode == 0
    assert list(state_home.iterdir()) == []


def test_the_same_command_goes_on_after_a_kill_and_says_so(ecm, files, tmp_path):
    unbroken = ecm("--seed", 1, "-save", tmp_path / "expected", *CURVES, stdin=NUMBERS)
    assert files() == []
    command = ["--seed", 1, "-save", tmp_path / "save", *CURVES]
    kill_when(lambda: files() and saved(tmp_path / "save"), start(ecm, *command, stdin=NUMBERS))
    (path,) = files()
    assert path.parent.stat().st_mode & 0o777 == 0o700
    again = ecm(*command, stdin=NUMBERS)
    assert f"going on from {path}" in again.stderr
    assert (again.returncode, again.stdout) == (unbroken.returncode, unbroken.stdout)
    assert saved(tmp_path / "save") == saved(tmp_path / "expected")
    assert list(path.parent.iterdir()) == []


def test_a_transcript_says_so_on_stdout(ecm, files):
    command = ["--device", "cpu", "--time-limit", 0.3, "1e8"]
    assert "the same command will go on from" in ecm(*command, stdin=HARD).stderr
    assert f"going on from {files()[0]}" in ecm(*command, stdin=HARD).stdout


@pytest.mark.parametrize(
    ("more", "numbers"),
    [
        (["--no-state"], TWO_OF_A_SIZE),
        (["--seed", 2], TWO_OF_A_SIZE),
        (["-one"], TWO_OF_A_SIZE),
        ([], "2^89-1\n"),
        ([], "2^107-1\n2^89-1\n"),
    ],
)
def test_another_command_or_input_leaves_the_file_alone(ecm, files, more, numbers):
    ecm(*STOPPED, stdin=TWO_OF_A_SIZE)
    (path,) = files()
    content = path.read_bytes()
    assert "going on" not in ecm(*more, *STOPPED, stdin=numbers).stderr
    assert path.read_bytes() == content
    assert len(files()) == (1 if "--no-state" in more else 2)


def test_an_input_that_differs_later_gets_its_own_results(ecm, files):
    command = ["--device", "cpu", "-q", "-c", 50, 1000]
    with ecm.start(*command) as process:
        for number in ("10007*(2^61-1)", "10009*(2^61-1)"):
            print(number, file=process.stdin, flush=True)
            process.stdout.readline()
            time.sleep(0.5)
        process.kill()
    assert has_records(files, 2)()
    with ecm.start(*command) as process:
        for prime in (10007, 10037):
            print(f"{prime}*(2^61-1)", file=process.stdin, flush=True)
            assert process.stdout.readline() == f"{prime} {2**61 - 1}\n"
        assert "going on from" in process.communicate()[1]
    assert files() == []


def test_a_batch_outlives_a_pause_in_the_input(ecm):
    command = ["--device", "cpu", "--json", "-gpucurves", 2, "-c", 1, "--time-limit", 1, "1e8"]
    ecm(*command, stdin="2^521-1\n2^521-1\n")
    with ecm.start(*command) as process:
        print("2^521-1", file=process.stdin, flush=True)
        time.sleep(0.3)
        assert "going on with the batch" in process.communicate("2^521-1\n")[1]


def test_a_save_file_that_was_removed_means_a_new_start(ecm, files, tmp_path):
    def counts_on_lines():
        sizes = query(files()[0], "SELECT content FROM records WHERE kind = 'save'")
        return sizes and int(sizes[0][0]) > 0

    command = ["-save", tmp_path / "save", *CURVES]
    process = start(ecm, *command[:-2], "1e5", 0, stdin="2^127-1")
    kill_when(lambda: has_records(files)() and counts_on_lines(), process)
    (tmp_path / "save").unlink()
    again = ecm(*command[:-2], "1e5", 0, "--time-limit", 0.2, stdin="2^127-1")
    assert (again.returncode, "going on" in again.stderr) == (0, False)


def test_copies_of_one_command_each_have_their_own_file(ecm, files):
    def sigmas_of_copies():
        copies = [
            start(ecm, "--device", "cpu", "--threads", 1, "1e9", stdin=HARD) for _ in range(3)
        ]
        lines = [next(line for line in copy.stdout if "sigma=" in line) for copy in copies]
        wait_until(lambda: len(files()) == 3, *copies)
        for copy in copies:
            copy.terminate()
            copy.wait()
        return set(lines)

    first = sigmas_of_copies()
    assert len(first) == 3
    assert sigmas_of_copies() == first
    assert len(files()) == 3


@pytest.mark.parametrize("named", [False, True])
def test_factor_goes_on_with_its_finds_and_rounds(ecm, files, tmp_path, named):
    state = ["--state", tmp_path / "state"] if named else []
    command = ["--factor", f"1000003*1000000007*{HARD}", "--device", "cpu", "--json", *state]
    reports, rounds = [], []
    for _ in range(2):
        reports.append(json.loads(ecm(*command, "--time-limit", 3).stdout))
        (path,) = [tmp_path / "state"] if named else files()
        rounds.append(set(query(path, "SELECT item FROM records WHERE kind = 'number'")))
    assert reports[0]["finds"] == reports[1]["finds"] != []  # with the same random sigmas
    assert rounds[0] <= rounds[1]


def test_dlog_goes_on_after_a_hangup(app, files):
    dlog = app("limbsmith-dlog")
    command = [*hop(3**50, 80), "--device", "cpu", "--force"]
    with dlog.start(*command) as process:
        wait_until(lambda: files() and has_saved(files()[0]), process)
        process.send_signal(signal.SIGHUP)
        assert process.wait() == 129
    (path,) = files()
    (first,) = saved_blocks(path, "search")
    again = dlog(*command, "-q", "--time-limit", 0.3)
    assert (again.returncode, again.stdout) == (3, "")
    assert f"going on from {path}" in again.stderr
    assert steps_of(saved_blocks(path, "search")[0]) > steps_of(first)


def test_dlog_keeps_the_curves_of_its_factoring(app, files):
    command = ["--modulus", HARD, "--base", 3, "--target", 5, "--force", "--time-limit", 1.5]
    assert app("limbsmith-dlog")(*command).returncode == 3
    assert has_records(files)()


def test_success_removes_dlogs_file(app, files):
    assert app("limbsmith-dlog")(*hop(3**22, 38)).stdout == f"{3**22}\n"
    assert files() == []


def test_a_damaged_file_is_removed_and_the_run_starts_anew(ecm, files):
    ecm(*STOPPED, stdin=NUMBERS)
    (path,) = files()
    path.write_bytes(path.read_bytes()[:5000])
    again = ecm(*STOPPED, stdin=NUMBERS)
    assert "is damaged, and has been removed" in again.stderr
    assert (again.returncode, path.exists(), len(files())) == (0, False, 1)


def test_a_folder_that_cannot_be_made_is_only_a_warning(ecm, state_home):
    (state_home / "limbsmith").touch()
    result = ecm(*STOPPED, stdin=NUMBERS)
    assert result.stderr.count("the run goes on unsaved") == 1
    assert (result.returncode, "will go on" in result.stderr) == (0, False)


def test_old_files_and_the_shortest_of_too_many_are_removed(ecm, state_home):
    def make(name, age):
        (folder / name).touch()
        os.utime(folder / name, (now - age, now - age))
        return name

    folder, now = state_home / "limbsmith", int(time.time())
    folder.mkdir()
    runs = [make(f"abc-{now - 1000 + i}-0.state", 0) for i in range(510)]
    make(f"abc-{now - 99 * 86400}-0.state", 31 * 86400)
    foreign = make("notes.state", 31 * 86400)
    ecm("--factor", "(2^67-1)*(2^89-1)")
    assert {path.name for path in folder.iterdir()} == {*runs[:500], foreign}
