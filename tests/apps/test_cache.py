"""`limbsmith cache`, and the apps with kernels that are compiled on demand."""

import signal

import pytest

from conftest import Program

FILL = ["cache", "fill", "--words", 3, "--kernels", "rho", "--arch", 89]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "limbsmith/kernels"


@pytest.fixture
def limbsmith(build, cache):
    return Program(build / "generator/limbsmith")


def test_processes_that_start_together_compile_once(limbsmith, nvcc):
    processes = [limbsmith.start(*FILL) for _ in range(16)]
    notes = "".join(process.communicate(timeout=100)[1] for process in processes)
    assert [process.returncode for process in processes] == [0] * 16, notes
    assert notes.count("compiling the kernel rho_3 for sm_89") == 1
    kernel, total = limbsmith("cache", "list").stdout.splitlines()
    assert kernel.split()[:2] == ["rho_3", "sm_89"]
    assert total.startswith("1 kernel in")


def test_a_damaged_kernel_is_made_again_and_clear_removes_only_kernels(limbsmith, cache, nvcc):
    limbsmith(*FILL)
    (file,) = cache.iterdir()
    whole = file.read_bytes()
    file.write_bytes(whole[:-100])
    assert "compiling" in limbsmith(*FILL).stderr
    assert file.read_bytes() == whole
    (cache / "notes.txt").touch()
    assert limbsmith("cache", "clear").returncode == 0
    assert [path.name for path in cache.iterdir()] == ["notes.txt"]


def test_ctrl_c_stops_the_compiler_and_leaves_nothing(limbsmith, cache, nvcc):
    process = limbsmith.start("cache", "fill", "--words", 64, "--kernels", "batch", "--arch", 100)
    assert "compiling" in process.stderr.readline()
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=100)
    assert process.returncode in (128 + signal.SIGINT, -signal.SIGINT)
    assert limbsmith("cache").stdout.startswith("0 kernels")


def test_a_missing_compiler_is_named(limbsmith, nvcc, monkeypatch):
    monkeypatch.setenv("LIMBSMITH_NVRTC", "/nowhere/libnvrtc.so")
    result = limbsmith(*FILL)
    assert (result.returncode, "there is no /nowhere/libnvrtc.so" in result.stderr) == (1, True)


def test_a_generator_that_differs_from_the_librarys_refuses(limbsmith):
    result = limbsmith("_compile", "rho_3", "--arch=90", "--nvrtc=none", "--digest=0")
    assert (result.returncode, result.stdout) == (1, "")
    assert "has changed since the library was built" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["empty"], "list, fill or clear"),
        (["clear", "--words", 8], "--words is only for fill"),
        (["fill", "--words", 1025], "from 1 to 1024"),
        (["fill", "--words", 8, "--kernels", "rh"], "'rh' is none of"),
        (["fill", "--words", 8, "--arch", 70], "from 75 on"),
    ],
)
def test_bad_arguments_are_named(limbsmith, arguments, message):
    result = limbsmith("cache", *arguments)
    assert (result.returncode, message in result.stderr) == (1, True), result.stderr


@pytest.mark.gpu
@pytest.mark.parametrize("bits", [5000, 20000])
def test_a_wide_number_gets_the_cpus_residues(ecm, cache, tmp_path, bits):
    def residues(device):
        save = tmp_path / device
        options = ["--device", device, "-c", 5, "-sigma", "3:1000", "-save", save]
        result = ecm(*options, 100, 0, stdin=f"(2^{bits // 4}+1)^4+2^300+1")
        assert result.returncode != 1, result.stderr
        return [line.split("; PROGRAM")[0] for line in save.read_text().splitlines()]

    assert residues("gpu") == residues("cpu") != []
