"""The apps under mpirun, on this machine alone. tests/runtime/cluster tests the protocols."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from dlog_support import design_of, has_saved, hop, saved_blocks, steps_of
from ecm_support import saved

MODULE = "liblimbsmith-mpi.so"
SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,tcp",
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}
# Unless a test needs them, mpirun's two pauses after a status other than 0.
NO_GRACE = {"OMPI_MCA_odls_base_sigkill_timeout": "0"}


@pytest.fixture
def dlog(app):
    return app("limbsmith-dlog")


@pytest.fixture
def library(ecm):
    return ecm.path.parents[1] / "runtime/liblimbsmith.so.0"


@pytest.fixture
def mpirun(library):
    if not (library.parent / "cluster" / MODULE).exists() or not shutil.which("mpirun"):
        pytest.skip("needs a build with MPI, and mpirun")

    @contextmanager
    def start(ranks, program, *arguments, **settings):
        command = ["mpirun", "-n", ranks, program.path, *arguments]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        environment = os.environ | SETTINGS | settings
        with subprocess.Popen(map(str, command), env=environment, text=True, **pipes) as job:
            try:
                yield job
            finally:
                job.terminate()

    def run(*arguments, stdin="", **settings):
        with start(*arguments, **NO_GRACE, **settings) as job:
            stdout, stderr = job.communicate(stdin, timeout=300)
        return subprocess.CompletedProcess(job.args, job.returncode, stdout, stderr)

    run.start = start
    return run


def ranks_of(job):
    """The ranks' process ids, once they have all joined."""
    assert any("ranks on 1 node" in line for line in job.stderr)
    found = {}
    for listing in Path(f"/proc/{job.pid}/task").glob("*/children"):
        for pid in listing.read_text().split():
            environment = Path(f"/proc/{pid}/environ").read_bytes()
            found[int(re.search(rb"\0OMPI_COMM_WORLD_RANK=(\d+)", environment)[1])] = int(pid)
    # Rank 0 may be the first to leave MPI's introductions, for which the others need each other.
    wait_until(job, lambda: all(map(has_post, found.values())))
    return found


def has_post(pid):
    with suppress(OSError):  # a thread has just ended
        names = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/comm")]
        return "limbsmith-pump\n" in names
    return False


def wait_until(job, condition):
    while not condition():
        assert job.poll() is None, job.stderr.read()
        time.sleep(0.05)


def residues(path):
    return sorted((line["N"], line["SIGMA"], line["X"]) for line in saved(path))


def test_ecm_prints_what_one_process_prints(mpirun, ecm, device, tmp_path):
    """With a GPU, the ranks share it. On the CPU, each starts helpers for stage 2."""
    numbers = "2^89-1\nnonsense\n2^107-1\n2^127-1\n"
    options = ["--device", device, "--json", "-c", 300, "-sigma", "3:5", 500, 20000]
    alone = ecm("-save", tmp_path / "expected", *options, stdin=numbers)
    ranks = 2 if device == "gpu" else 3
    together = mpirun(ranks, ecm, "-save", tmp_path / "save", *options, stdin=numbers)
    assert (together.returncode, together.stdout) == (1, alone.stdout)
    assert together.stderr.count("error: line 2") == together.stderr.count("error:") == 1
    assert residues(tmp_path / "save") == residues(tmp_path / "expected")
    assert len(saved(tmp_path / "save")) == 900
    if device == "gpu":
        assert re.search(r"rank 1 on \S+: running on GPU", together.stderr)


def test_a_number_is_factored_once(mpirun, ecm, device):
    result = mpirun(2, ecm, "--device", device, "--factor", "2^128+1")
    assert result.returncode == 0, result.stderr
    assert result.stdout == "2^128+1 = 59649589127497217 * 5704689200685129054721\n"


def test_a_logarithm_is_printed_once(mpirun, dlog, device):
    ranks, x, bits = (2, 3**50, 80) if device == "gpu" else (3, 3**28, 46)
    result = mpirun(ranks, dlog, *hop(x, bits), "--device", device, OMPI_MCA_btl="self,vader")
    assert (result.returncode, result.stdout) == (0, f"{x}\n"), result.stderr
    if device == "gpu":
        assert re.search(r"rank 1 on \S+: running on GPU", result.stderr)


def test_a_batch_of_more_than_one_message_arrives_whole(mpirun, ecm):
    """Its snapshot has 21 MB."""
    options = ["--device", "cpu", "--json", "-gpucurves", 16000, 2, 0]
    result = mpirun(2, ecm, *options, stdin="2^1279-1")
    assert (result.returncode, json.loads(result.stdout)["curves"]) == (0, 32000), result.stderr


def test_ecm_goes_on_after_a_rank_is_killed(mpirun, ecm, tmp_path):
    path = tmp_path / "save"
    options = ["--device", "cpu", "--seed", 1, "--json", "-gpucurves", 4, "-c", 60, 1000, 0]
    unbroken = ecm("-save", tmp_path / "expected", *options, stdin="2^127-1")
    command = [ecm, "--state", tmp_path / "state", "-save", path, *options]
    with mpirun.start(3, *command) as job:
        victim = ranks_of(job)[1]
        os.kill(victim, signal.SIGSTOP)  # so it never ends its batch, and the others do the rest
        job.stdin.write("2^127-1")
        job.stdin.close()
        wait_until(job, lambda: path.exists() and len(saved(path)) == 56)
        os.kill(victim, signal.SIGKILL)
        assert re.search(r"rank 1 .*(killed|signal 9)", job.stderr.read())
        assert job.wait() != 0
    resumed = mpirun(2, *command, stdin="2^127-1")
    assert (resumed.returncode, resumed.stdout) == (0, unbroken.stdout), resumed.stderr
    assert residues(path) == residues(tmp_path / "expected")


def test_a_search_goes_on_after_a_rank_is_killed(mpirun, dlog, tmp_path):
    path = tmp_path / "state"
    options = ["--device", "cpu", "--threads", 1, "--state", path, "--force"]
    command = [dlog, *hop(3**50, 80), *options]
    with mpirun.start(3, *command, **NO_GRACE) as job:
        victim = ranks_of(job)[2]
        wait_until(job, lambda: has_saved(path, least_steps=1))
        os.kill(victim, signal.SIGKILL)
        assert re.search(r"rank 2 .*(killed|signal 9)", job.stderr.read())
        assert job.wait() != 0
    (first,) = saved_blocks(path, "search")
    with mpirun.start(2, *command, **NO_GRACE) as job:
        helper = ranks_of(job)[1]
        wait_until(job, lambda: has_saved(path, least_steps=steps_of(first) + 1))
        os.kill(helper, signal.SIGTERM)
        assert re.search(r"error: rank 1 on \S+ was stopped by a signal", job.stderr.read())
        assert job.wait() == 1
    (second,) = saved_blocks(path, "search")
    assert design_of(second) == design_of(first)
    (walks,) = saved_blocks(path, "walks")
    assert len(walks[0]) == 3 * 64 * 72, "the herd of three ranks is whole"


def test_ranks_that_wait_use_almost_no_time(mpirun, ecm):
    def seconds_used(pids):
        fields = [Path(f"/proc/{pid}/stat").read_text().split() for pid in pids]
        return sum(int(each[13]) + int(each[14]) for each in fields) / os.sysconf("SC_CLK_TCK")

    with mpirun.start(2, ecm, "--json", 100) as job:
        pids = ranks_of(job).values()
        before, start = seconds_used(pids), time.monotonic()
        time.sleep(0.5)
        assert seconds_used(pids) - before < 0.3 * (time.monotonic() - start)
        job.communicate("")


def test_help_and_errors_come_once_and_a_failing_rank_is_named(mpirun, ecm, no_gpu):
    assert mpirun(2, ecm, "--version").stdout == ecm("--version").stdout
    refused = mpirun(2, ecm, "-c", "x", 100)
    assert (refused.returncode, refused.stderr.count("error: -c")) == (1, 1)
    command = ["--device", "cpu", "-gpucurves", 1, 100, ":", "-n", 1, ecm.path, "-gpu", 100]
    mixed = mpirun(1, ecm, *command, stdin="2^89-1")
    assert mixed.returncode == 1
    assert re.search(r"error: rank 1 on \S+: no usable GPU", mixed.stderr)


def test_different_programs_make_no_job(mpirun, ecm, dlog):
    result = mpirun(1, ecm, 100, ":", "-n", 1, dlog.path)
    assert result.returncode == 1
    assert re.search(r"rank 1 on \S+ runs limbsmith-dlog", result.stderr)


def test_the_module_is_found_where_it_is_installed(mpirun, ecm, library, tmp_path):
    shutil.copy(library, tmp_path)
    shutil.copy(library.parent / "cluster" / MODULE, tmp_path)
    result = mpirun(2, ecm, "-q", "--factor", 15, LD_LIBRARY_PATH=str(tmp_path))
    assert (result.returncode, result.stdout) == (0, "3 5\n")


@pytest.mark.parametrize("variable", ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"])
def test_a_build_without_mpi_refuses_to_be_one_of_several(ecm, library, tmp_path, variable):
    shutil.copy(library, tmp_path)  # without the module
    launched = os.environ | {"LD_LIBRARY_PATH": str(tmp_path), variable: "4"}
    refused = ecm("-q", "--factor", 15, env=launched)
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "4 ranks were started, and this build has no MPI" in refused.stderr
    for alone in ({variable: "1"}, {"LIMBSMITH_MPI": "off"}):
        assert ecm("-q", "--factor", 15, env=launched | alone).stdout == "3 5\n"


def test_one_process_does_not_load_mpi(ecm):
    in_a_batch_script = os.environ | {"SLURM_NTASKS": "4", "LD_DEBUG": "files"}
    result = ecm("-q", "--factor", 15, env=in_a_batch_script)
    assert result.stdout == "3 5\n"
    loaded = set(re.findall(r"file=(\S+)", result.stderr))
    assert "liblimbsmith.so.0" in loaded
    assert not [name for name in loaded if "mpi" in Path(name).name]
