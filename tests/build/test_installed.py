"""The examples, built as users would: outside the checkout, against each kind of installation."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "docs/examples"
PRIMES = [5, 65537, 2**127 - 1, 2**521 - 1]
COMPOSITES = [9, 561, 3215031751, 2**128 + 1]  # the last three pass Fermat's test to base 2


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def check_programs(folder):
    numbers = " ".join(map(str, sorted(PRIMES + COMPOSITES)))
    assert [*map(int, run(folder / "miller_rabin", input=numbers).split())] == PRIMES
    assert b"find_points" in (folder / "curve_points").read_bytes()


@pytest.fixture
def examples(tmp_path, monkeypatch):
    for name in ("PYTHONPATH", "LD_LIBRARY_PATH"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(shutil.copytree(EXAMPLES, tmp_path / "examples"))


@pytest.fixture(scope="module")
def prefix(build, tmp_path_factory):
    """The build under test, installed. It gets its own prefix back."""
    folder = tmp_path_factory.mktemp("installed")
    options = json.loads(run("meson", "introspect", build, "--buildoptions"))
    own = next(option["value"] for option in options if option["name"] == "prefix")
    run("meson", "configure", build, f"--prefix={folder}")
    try:
        run("meson", "install", "-C", build)
    finally:
        run("meson", "configure", build, f"--prefix={own}")
    return folder


@pytest.mark.packaging
def test_the_installed_programs_run(prefix, examples):
    assert "59649589127497217" in run(prefix / "bin/limbsmith-ecm", "--factor", "2^128+1")
    assert "ecm_ladder" in run(prefix / "bin/limbsmith", "inspect", "--words", "1")
    assert [path.name for path in (prefix / "include").rglob("*.*")] == ["batch.hpp"]


@pytest.mark.packaging
def test_meson_finds_it_through_pkg_config(prefix, examples, nvcc, monkeypatch):
    monkeypatch.setenv("PATH", str(prefix / "bin"), prepend=os.pathsep)
    run("meson", "setup", "build", f"--pkg-config-path={next(prefix.rglob('pkgconfig'))}")
    run("ninja", "-C", "build")
    check_programs(Path("build"))


@pytest.mark.packaging
def test_cmake_finds_it(prefix, examples, nvcc):
    places = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_CUDA_COMPILER={nvcc}"]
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
    run("meson", "setup", "build", "--force-fallback-for=limbsmith", *options)
    assert "Kernels are for sm_80" in run("ninja", "-C", "build", "miller_rabin", "curve_points")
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
        assert "ecm_ladder" in run("environment/bin/limbsmith", "inspect", "--words", "1")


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
