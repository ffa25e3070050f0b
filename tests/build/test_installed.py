"""The examples, built as users would: outside the checkout, against each kind of installation."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "docs/examples"
PRIMES = [5, 65537, 2**127 - 1, 2**521 - 1]
COMPOSITES = [9, 561, 3215031751, 2**128 + 1]  # the last three pass Fermat's test to base 2
MIXED_CMAKE_TARGETS = """
target_sources(curve_points PRIVATE host.cpp)
add_library(own own.cu host.cpp)
target_link_libraries(own Limbsmith::cuda)
"""


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def shields_local_memory(command, folder=None):
    """Whether this command of nvcc hands its optimiser the flag against the fault."""
    plan = subprocess.run([*command, "--dryrun"], capture_output=True, text=True, cwd=folder).stderr
    return bool(re.search(r"cicc.* --Xopt -disable-reuse-local-memory ", plan))


def check_programs(folder):
    for step in json.loads((folder / "compile_commands.json").read_text()):
        if step["file"].endswith(".cu"):
            assert shields_local_memory(shlex.split(step["command"]), folder), step
        else:
            assert "Xopt" not in step["command"]
    numbers = " ".join(map(str, sorted(PRIMES + COMPOSITES)))
    assert [*map(int, run(folder / "miller_rabin", input=numbers).split())] == PRIMES
    answers = ["59649589127497217", "5704689200685129054721", "1851429769905133747"]
    assert run(folder / "factor_and_log").split() == answers
    assert b"find_points" in (folder / "curve_points").read_bytes()


@pytest.fixture
def examples(tmp_path, monkeypatch):
    for name in ("PYTHONPATH", "LD_LIBRARY_PATH"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(shutil.copytree(EXAMPLES, tmp_path / "examples"))


@pytest.fixture(scope="module")
def prefix(build, tmp_path_factory):
    """The build under test, installed and then moved."""
    folder = tmp_path_factory.mktemp("installed")
    options = json.loads(run("meson", "introspect", build, "--buildoptions"))
    own = next(option["value"] for option in options if option["name"] == "prefix")
    run("meson", "install", "-C", build, "--destdir", folder / "staged")
    return (folder / "staged" / own.lstrip("/")).rename(folder / "moved")


@pytest.mark.packaging
def test_the_installed_programs_run(prefix, examples):
    assert "59649589127497217" in run(prefix / "bin/limbsmith-ecm", "--factor", "2^128+1")
    assert "ecm_ladder" in run(prefix / "bin/limbsmith", "inspect", "-v", "--words=1")
    assert "Limbsmith" in run(min(prefix.glob("bin/limbsmith-bench-*")), "--version")
    headers = {path.stem for path in (prefix / "include").rglob("*.*")}
    assert headers == {"batch", "context", "dlog", "factor"}


@pytest.mark.packaging
def test_an_installed_tree_compiles_on_demand(prefix, examples, nvcc):
    run(prefix / "bin/limbsmith", "cache", "fill", "--words=3", "--kernels=rho", "--arch=86")
    assert "rho_3" in run(prefix / "bin/limbsmith", "cache", "list")


@pytest.mark.packaging
def test_links_to_the_programs_run(prefix, examples):
    for name in ("limbsmith", "limbsmith-ecm"):
        Path(name).symlink_to(prefix / "bin" / name)
    assert run("./limbsmith-ecm", "-q", "--factor", "15") == "3 5\n"
    assert "Residue" in run("./limbsmith", "emit", "--words", "1")


@pytest.mark.packaging
def test_the_mpi_module_is_found(build, prefix, examples):
    if not (build / "runtime/cluster/liblimbsmith-mpi.so").exists() or not shutil.which("mpirun"):
        pytest.skip("needs a build with MPI, and mpirun")
    mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "2"]
    assert run(*mpirun, prefix / "bin/limbsmith-ecm", "-q", "--factor", "15") == "3 5\n"


@pytest.mark.packaging
def test_pkg_config_serves_a_command_line(prefix, examples, nvcc, monkeypatch):
    monkeypatch.setenv("PKG_CONFIG_PATH", str(next(prefix.rglob("pkgconfig"))))
    host_flags = run("pkg-config", "--cflags", "--libs", "limbsmith").split()
    run("c++", "-std=c++20", "miller_rabin.cpp", "-o", "miller_rabin", *host_flags)
    assert run("./miller_rabin", input="9 65537") == "65537\n"
    nvcc_flags = run("pkg-config", "--variable=nvcc_flags", "limbsmith").split()
    assert shields_local_memory([nvcc, *nvcc_flags, "-c", "curve_points.cu"])


@pytest.mark.packaging
def test_meson_finds_it_through_pkg_config(prefix, examples, nvcc, monkeypatch):
    monkeypatch.setenv("PATH", str(prefix / "bin"), prepend=os.pathsep)
    run("meson", "setup", "build", f"--pkg-config-path={next(prefix.rglob('pkgconfig'))}")
    run("ninja", "-C", "build")
    check_programs(Path("build"))


@pytest.mark.packaging
def test_cmake_finds_it(prefix, examples, nvcc, monkeypatch):
    places = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_CUDA_COMPILER={nvcc}"]
    monkeypatch.setenv("CMAKE_EXPORT_COMPILE_COMMANDS", "ON")
    Path("host.cpp").touch()
    Path("own.cu").touch()
    with Path("CMakeLists.txt").open("a") as project:
        project.write(MIXED_CMAKE_TARGETS)
    run("cmake", "-GNinja", "-Bbuild", "-DCMAKE_CUDA_ARCHITECTURES=90", *places)
    run("ninja", "-C", "build")
    check_programs(Path("build"))


@pytest.mark.packaging
def test_as_a_meson_subproject(examples, nvcc):
    Path("subprojects").mkdir()
    Path("subprojects/limbsmith").symlink_to(ROOT)
    options = [
        "-Dlimbsmith:words=1",
        "-Dlimbsmith:cuda_arch=80",
        "-Doptimization=0",
        "-Ddebug=false",
    ]
    assert "sm_80" in run("meson", "setup", "build", "--force-fallback-for=limbsmith", *options)
    run("ninja", "-C", "build", "miller_rabin", "factor_and_log", "curve_points")
    check_programs(Path("build"))
    assert json.loads(run("meson", "introspect", "build", "--tests")) == []


def repository_of_this_tree():
    """With what is not committed yet, since the build has that too."""
    repository = Path("limbsmith.git").absolute()
    git = ["git", f"--git-dir={repository}", f"--work-tree={ROOT}"]
    run("git", "init", "--bare", repository)
    run(*git, "add", "generator", "templates", "runtime", "pyproject.toml", "README.md", cwd=ROOT)
    run(*git, "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "Test")
    return repository


@pytest.mark.packaging
@pytest.mark.parametrize("source", ["a wheel", "a git URL"])
def test_pip_installs_the_generator(build, examples, source):
    run(sys.executable, "-m", "venv", "environment")
    pip = ["environment/bin/pip", "--disable-pip-version-check"]
    if source == "a wheel":
        run(*pip, "wheel", "--no-deps", ROOT)
        run(*pip, "install", *Path().glob("*.whl"))
    else:
        run(*pip, "install", f"git+{repository_of_this_tree().as_uri()}")
    emit = ["emit", "--modulus", "2^61-1"]
    assert run("environment/bin/limbsmith", *emit) == run(build / "generator/limbsmith", *emit)
    if source == "a wheel":
        assert "ecm_ladder" in run("environment/bin/limbsmith", "inspect", "-v", "--words=1")


@pytest.mark.gpu
def test_the_kernel_example_finds_its_point(examples, nvcc):
    p = 2**256 - 2**32 - 977
    options = ["--modulus", str(p), "--name", "Secp256k1", "-o", "secp256k1.cuh"]
    run(sys.executable, "-m", "limbsmith", "emit", *options, env={"PYTHONPATH": ROOT / "generator"})
    run(nvcc, "-arch=native", "curve_points.cu", "-o", "curve_points")
    assert pow(int(run("./curve_points").split()[-1], 16), 2, p) == 8


def test_the_docs_quote_each_example_as_it_is():
    pages = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    quoted = re.findall(r"^```\w+\n(.*?)^```", pages, re.MULTILINE | re.DOTALL)
    assert {example.read_text() for example in EXAMPLES.iterdir()} <= {*quoted}
