"""The apps among closed streams, scripts that read stderr, and limits on memory."""

import os
import pty
import resource
import signal
import subprocess

import pytest

from ecm_support import saved, stage_2_child, start

M61 = ["--modulus", "2^61-1", "--base", 37, "--target", 5]


@pytest.fixture
def within(build):
    """Gives the options that run a program in an address space of so many megabytes."""
    if "-fsanitize=address" in (build / "compile_commands.json").read_text():
        pytest.skip("the address sanitizer needs terabytes of address space")
    return lambda megabytes: {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2),
        "env": os.environ | {"MALLOC_ARENA_MAX": "1"},
    }


@pytest.mark.parametrize(
    "arguments",
    [[1000], ["-v", "-c", 2, 1000], ["-q", 1000], ["-q", "--digits", 8], ["-q", "--factor", 91]],
)
def test_stderr_stays_empty(ecm, arguments):
    result = ecm(*arguments, stdin="10007*(2^61-1)")
    assert (result.stdout != "", result.stderr) == (True, "")


def test_dlog_can_be_quiet(app):
    result = app("limbsmith-dlog")(*M61, "-q")
    assert (pow(37, int(result.stdout), 2**61 - 1), result.stderr) == (5, "")


def test_a_terminal_gets_the_notes(ecm):
    master, slave = pty.openpty()
    subprocess.run([ecm.path, "100"], input=b"91", stdout=subprocess.DEVNULL, stderr=slave)
    assert b"running on the CPU" in os.read(master, 4096)
    os.close(master)
    os.close(slave)


@pytest.mark.parametrize("closed", [(1,), (2,), (1, 2)])
def test_no_message_lands_in_the_save_file(ecm, tmp_path, closed):
    path = tmp_path / "save"
    path.touch()
    command = ["--json", "-savea", path, 100, 0]
    result = ecm(*command, stdin="2^89-1", preexec_fn=lambda: [os.close(each) for each in closed])
    assert all("X" in line for line in saved(path))
    assert result.returncode == (1 if 1 in closed else 0)


def test_stage_2_fits_itself_to_the_memory(ecm, within):
    command = ["--device", "cpu", "--threads", 1, "--time-limit", 8, 100, "1e13"]
    result = ecm(*command, stdin="2^1061-1", **within(250))
    assert result.returncode == 0, result.stderr
    assert "time limit" in result.stderr


def test_a_stage_2_that_runs_out_of_memory_names_the_remedy(ecm, within):
    command = ["--device", "cpu", "--threads", 1, "-maxmem", "1e6", 100, "1e15"]
    result = ecm(*command, stdin="2^1061-1", **within(250))
    assert (result.returncode, "-maxmem" in result.stderr) == (1, True)


def test_a_stage_2_that_the_system_kills_names_it_too(ecm):
    with start(ecm, "--device", "cpu", 100, "1e13", stdin="2^521-1") as process:
        os.kill(stage_2_child(process), signal.SIGKILL)
        assert "fewer --threads" in process.stderr.read()
    assert process.returncode == 1


@pytest.mark.parametrize("megabytes", [60, 100, 200])
def test_running_out_of_memory_elsewhere_is_an_error_too(ecm, within, megabytes):
    command = ["--device", "cpu", "--threads", 2, "-param", 0, "-gpucurves", "1e6", 100, 0]
    result = ecm(*command, stdin="2^4423-1", **within(megabytes))
    assert (result.returncode, "error: out of memory; give" in result.stderr) == (1, True)
