"""What the tests share: the build under test, nvcc, and the GPU if there is one."""

import gc
import json
import os
import shutil
import signal
import subprocess
from functools import cache, partial
from pathlib import Path

import pytest

from limbsmith.nvrtc import Nvrtc

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("LIMBSMITH_BUILD", ROOT / "build"))
MESON_SKIP = 77
USUAL_NVCC = "/usr/local/cuda/bin/nvcc"

gc.set_threshold(100_000)  # as the generator's command does


class Program:
    def __init__(self, path):
        self.path = path

    def __call__(self, *arguments, stdin="", **options):
        data = stdin if isinstance(stdin, bytes) else stdin.encode()
        command = [self.path, *map(str, arguments)]
        result = subprocess.run(command, input=data, capture_output=True, timeout=300, **options)
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        return result

    def json(self, *arguments, stdin=""):
        result = self(*arguments, "--json", stdin=stdin)
        assert result.returncode != 1, result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]

    def start(self, *arguments):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        as_without_nohup = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)
        command = [self.path, *map(str, arguments)]
        return subprocess.Popen(command, text=True, preexec_fn=as_without_nohup, **pipes)


@cache
def reason_to_skip_gpu_tests():
    """None on a machine with a card, unless the build was asked to leave CUDA out."""
    if subprocess.run([ROOT / "tests/has-card"]).returncode == MESON_SKIP:
        return "this machine has no NVIDIA card"
    options = json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
    if any(option["name"] == "cuda" and option["value"] == "disabled" for option in options):
        return "the build has -Dcuda=disabled"
    return None


@cache
def gpu_failure():
    result = Program(BUILD / "apps/limbsmith-ecm")("--device", "gpu", "--factor", "1")
    return result.stderr.strip() if result.returncode else None


def nvcc_path():
    return os.environ.get("LIMBSMITH_NVCC", shutil.which("nvcc") or shutil.which(USUAL_NVCC))


def pytest_addoption(parser):
    parser.addoption("--skip-without-gpu", action="store_true", help="exit as Meson's skips do")


def pytest_collection_modifyitems(config, items):
    """Tests with these marks run only if -m names the mark."""
    for mark in ("exhaustive", "packaging"):
        if mark not in config.getoption("markexpr"):
            items[:] = [item for item in items if not item.get_closest_marker(mark)]


def pytest_collection(session):
    if session.config.getoption("--skip-without-gpu") and reason_to_skip_gpu_tests():
        pytest.exit(reason_to_skip_gpu_tests(), MESON_SKIP)


def pytest_runtest_setup(item):
    if not item.get_closest_marker("gpu"):
        return
    if reason_to_skip_gpu_tests():
        pytest.skip(reason_to_skip_gpu_tests())
    if gpu_failure():
        pytest.fail(f"the test cannot run: {gpu_failure()}", pytrace=False)
    if "nvcc" in item.fixturenames and not nvcc_path():
        pytest.fail("the test cannot run without nvcc", pytrace=False)


@pytest.fixture(autouse=True, scope="session")
def shared_state_home(tmp_path_factory):
    """The XDG_STATE_HOME of fixtures that outlive a test, and the XDG_CACHE_HOME of all."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state_home")))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache_home")))
        yield


@pytest.fixture(autouse=True)
def state_home(tmp_path_factory, monkeypatch):
    """Each test's own XDG_STATE_HOME, so that none reads or leaves a state file elsewhere."""
    folder = tmp_path_factory.mktemp("state_home")
    monkeypatch.setenv("XDG_STATE_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def build():
    return BUILD


@pytest.fixture(scope="session")
def app():
    return lambda name: Program(BUILD / "apps" / name)


@pytest.fixture
def ecm(app):
    return app("limbsmith-ecm")


@pytest.fixture(params=["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def device(request):
    return request.param


@pytest.fixture
def no_gpu(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")


@pytest.fixture(scope="session")
def widths():
    return sorted(int(path.name.split("-")[-1]) for path in _benchmarks())


def _benchmarks():
    configured = os.environ.get("LIMBSMITH_WIDTHS")
    if configured:
        return [BUILD / f"apps/limbsmith-bench-{words}" for words in configured.split(",")]
    return [path for path in BUILD.glob("apps/limbsmith-bench-*") if path.is_file()]


@pytest.fixture(scope="session")
def nvcc():
    return Path(nvcc_path() or pytest.skip("needs nvcc"))


@pytest.fixture(scope="session")
def nvrtc(nvcc):
    (path,) = {each.resolve() for each in nvcc.resolve().parents[1].glob("lib*/libnvrtc.so")}
    return Nvrtc(path)


@pytest.fixture(scope="session")
def vectors():
    def rows(name):
        lines = (ROOT / f"tests/vectors/{name}.jsonl").read_text().splitlines()
        return [json.loads(line) for line in lines]

    return rows
