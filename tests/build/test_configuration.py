"""Meson's options and dependencies, on a copy of the source tree."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PARTS = ["generator", "templates", "runtime", "apps", "tests", "meson.build", "meson_options.txt"]
IMAGE_TABLES = ["templates/runtime_images.cpp", "templates/benchmarks_images.cpp"]


class Tree:
    def __init__(self, folder):
        self.source = folder / "a source tree"
        self.build = folder / "build"
        self.source.mkdir()
        for part in PARTS:
            copy = shutil.copytree if (ROOT / part).is_dir() else shutil.copy
            copy(ROOT / part, self.source / part)

    def run(self, *command, fails=False):
        result = subprocess.run(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        assert bool(result.returncode) == fails, result.stdout
        return result.stdout

    def setup(self, *options, fails=False):
        command = ["meson", "setup", self.build, self.source, "-Dtests=disabled", *options]
        return self.run(*command, fails=fails)

    def reconfigure(self, option, fails=False):
        return self.run(
            "meson", "setup", "--reconfigure", self.build, self.source, option, fails=fails
        )

    def architectures(self):
        """Of each image that the build would compile."""
        steps = self.ninja("-t", "commands", *IMAGE_TABLES).splitlines()
        return {
            re.search(r"-o templates/(\w+)\.fatbin", step)[1]: re.findall(r"sm_(\d+)", step)
            for step in steps
            if "-fatbin" in step
        }

    def configure(self, option):
        self.run("meson", "configure", self.build, option)

    def ninja(self, *arguments, fails=False):
        return self.run("ninja", "-C", self.build, *arguments, fails=fails)

    def compiled_images(self, *targets):
        log = self.ninja("-v", *(targets or IMAGE_TABLES))
        return set(re.findall(r"-o templates/(\w+)\.fatbin", log))

    def edit(self, name, old, new):
        path = self.source / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))


@pytest.fixture
def tree(tmp_path):
    return Tree(tmp_path)


@pytest.mark.parametrize(
    ("words", "bad"), [("0", "0"), ("8,abc", "abc"), ("1025", "1025"), ("", "")]
)
def test_a_bad_width_stops_configuration(tree, words, bad):
    assert f"from 1 to 1024, not '{bad}'" in tree.setup(f"-Dwords={words}", fails=True)


@pytest.mark.parametrize(
    ("strategy", "message"),
    [("fast", "no strategy 'fast'"), ("tensor", "no field for 4, 128 words")],
)
def test_a_bad_strategy_stops_configuration(tree, strategy, message):
    assert message in tree.setup("-Dwords=4,128", f"-Dstrategy={strategy}", fails=True)


def test_a_named_strategy_has_code_only_where_it_can_run(tree, nvcc):
    tree.setup("-Dwords=8", "-Dstrategy=tensor", "-Dcuda_arch=75,80,120")
    built = tree.architectures()
    assert (built["rho_8"], built["rho_8_tensor"]) == (["75"], ["80", "120"])


def test_only_what_changed_is_compiled(tree, nvcc):
    tree.setup("-Dwords=1,1")
    first = tree.compiled_images()
    assert {"ecm_1", "routines_1"} <= first
    assert tree.compiled_images() == set()

    tree.configure("-Dwords=1,2")
    assert tree.compiled_images() == {
        f"{name[:-1]}2" for name in first - {"conversions_1"} if name.endswith("_1")
    }

    tree.edit("templates/kernels/ecm/shared.cu.j2", "// Both stages", "// The two stages")
    assert tree.compiled_images() == {"ecm_1", "ecm_2"}
    tree.edit("templates/kernels/ecm/ladder.hpp", "// The Montgomery", "// Montgomery's")
    assert tree.compiled_images() == {"ecm_1", "ecm_2", "ecm_many_1", "ecm_many_2"}
    tree.edit("templates/library/types.cuh", "// An unsigned", "// A natural")
    assert tree.compiled_images("templates/routines_1.fatbin") == {"routines_1"}


TOY_KERNEL = """
#include "arithmetic_{{ field.stem }}.cuh"
extern "C" __global__ void toy_cube(
    limbsmith::Modulus<{{ field.words }}> m, limbsmith::Number<{{ field.words }}>* x) {
  *x = limbsmith::Residue(*x, m).pow(3).value();
}
"""


def test_a_kernel_is_one_new_folder(tree, nvcc):
    folder = tree.source / "templates/kernels/toy"
    folder.mkdir()
    (folder / "kernel.toml").write_text('[toy]\ntemplate = "cube.cu"\nfields = "fastest"\n')
    (folder / "cube.cu.j2").write_text(TOY_KERNEL)
    tree.setup("-Dwords=2")
    assert tree.compiled_images("templates/toy_2.fatbin") == {"toy_2"}
    tree.ninja(IMAGE_TABLES[0])
    table = (tree.build / IMAGE_TABLES[0]).read_text()
    assert all(text in table for text in ["FATBIN(toy_2,", '"toy_17_tensor"'])
    assert "routines" not in table
    inspect = [tree.build / "generator/limbsmith", "inspect", "--words=1", "--nvcc", nvcc, "--json"]
    assert '"toy_cube"' in tree.run(*inspect)

    tree.edit("templates/kernels/toy/kernel.toml", "fastest", "quickest")
    assert "toy/kernel.toml: 'quickest' is not" in tree.ninja("build.ninja", fails=True)


def test_the_architectures_are_those_asked_for(tree, nvcc):
    assert "sm_75, sm_120" in tree.setup("-Dwords=2", "-Dcuda_arch=75,120")
    assert tree.compiled_images("templates/ecm_2.fatbin") == {"ecm_2"}

    tree.reconfigure("-Dcuda_arch=8.6")
    tree.configure("-Dwords=1")
    tree.ninja("build.ninja")
    assert tree.architectures()["ecm_1"] == ["86"]

    assert "'70' is no list of GPU architectures" in tree.reconfigure("-Dcuda_arch=70", fails=True)


def test_a_spill_in_a_bare_routine_fails_the_build(tree, nvcc):
    tree.edit(
        "templates/kernels/routines/chains.cuh.j2", "(kBlockThreads, 1)", "(kBlockThreads, 8)"
    )
    tree.setup("-Dwords=12", "-Dcuda_arch=90")
    log = tree.ninja("templates/routines_12.fatbin", fails=True)
    assert re.search(r"spilled to local memory in function '?mont_mul", log)


def put_nvcc_on_path(script, tmp_path, monkeypatch):
    wrapper = tmp_path / "bin/nvcc"
    wrapper.parent.mkdir()
    wrapper.write_text(f"#!/bin/sh\n{script}\n")
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", str(wrapper.parent), prepend=":")


def check_refusal(tree, *words):
    """-Dcuda=enabled stops, and the default builds for the CPU. Both say all the words."""
    error = tree.setup("-Dwords=2", "-Dcuda=enabled", fails=True).partition("ERROR")[2]
    shutil.rmtree(tree.build)
    warning = tree.setup("-Dwords=2").partition("WARNING")[2]
    assert [word for word in words if word not in error or word not in warning] == []
    assert any("no_device.cpp" in unit.read_text() for unit in tree.build.rglob("*unity*.cpp"))
    assert "fatbin" not in tree.ninja("-t", "commands", "apps/limbsmith-ecm")


@pytest.mark.parametrize(
    ("script", "fault"),
    [
        ("echo 'Cuda compilation tools, release 11.8, V11.8.89'", "nvcc 11.8 is too old"),
        ("exit 127", "nvcc does not run"),
    ],
)
def test_an_unfit_nvcc_gives_a_cpu_build_and_advice(tree, tmp_path, monkeypatch, script, fault):
    put_nvcc_on_path(script, tmp_path, monkeypatch)
    check_refusal(tree, fault, "12.8 or later")


def test_so_does_an_nvcc_that_clashes_with_glibc(tree, nvcc, tmp_path, monkeypatch):
    """As when a new glibc declares a function that CUDA has long declared in another way."""
    (tmp_path / "math.h").write_text('#include_next <math.h>\nextern "C" int cospi(double);\n')
    put_nvcc_on_path(f'exec "{nvcc}" -isystem "{tmp_path}" "$@"', tmp_path, monkeypatch)
    check_refusal(tree, "cannot compile with this system's glibc", "cospi", "newer CUDA Toolkit")


def test_so_does_an_nvcc_that_refuses_the_compiler(tree, nvcc, tmp_path, monkeypatch):
    put_nvcc_on_path(f'exec "{nvcc}" -Xcompiler=-D__GNUC__=99 "$@"', tmp_path, monkeypatch)
    check_refusal(tree, "unsupported GNU version", "NVCC_CCBIN")
