"""NVRTC compiles the catalogue's kernels for every architecture."""

import pytest

from limbsmith import embedding
from limbsmith.catalogue import User, kernels
from limbsmith.commands.compile import compiled, target_for
from limbsmith.errors import Error
from limbsmith.images import find

ARCHITECTURES = [75, 80, 86, 89, 90, 100, 120]
ELF = b"\x7fELF"


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_every_kernel_of_the_runtime(nvrtc, architecture):
    plan = embedding.plan([2], "auto", [architecture])
    images = [image for image in plan if image.kernel.used_by is User.RUNTIME]
    assert {image.kernel for image in images} == {k for k in kernels() if k.used_by is User.RUNTIME}
    for image in images + [find("rho_8_tensor")] * (architecture >= 80):
        assert compiled(image, nvrtc, f"sm_{architecture}").startswith(ELF), image.id


@pytest.mark.parametrize(
    "name", ["routines_2", "conversions_4_split2", "fixed_8_Curve25519", "rho_32_toeplitz4"]
)
def test_the_other_kernels_and_strategies(nvrtc, name):
    assert compiled(find(name), nvrtc, "sm_86").startswith(ELF)


def test_the_strategy_rns_takes_hoppers_own_target(nvrtc):
    assert compiled(find("batch_16_rns"), nvrtc, "sm_90").startswith(ELF)


@pytest.mark.parametrize("name", ["ecm_3", "batch_3"])
def test_a_jobs_modulus_is_compiled_in(nvrtc, name):
    plain, fixed = (
        compiled(image, nvrtc, "compute_75").count(b"mad")
        for image in (find(name), find(name).with_modulus(2**89 - 1))
    )
    assert fixed < plain


@pytest.mark.exhaustive
@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("words", [17, 64, 157, 1024])
def test_wider_kernels(nvrtc, architecture, words):
    for image in embedding.plan([words], "auto", [architecture]):
        if image.kernel.used_by is User.RUNTIME and image.field:
            assert compiled(image, nvrtc, f"sm_{architecture}").startswith(ELF), image.id


def test_a_card_that_is_newer_than_nvrtc_gets_ptx():
    known = [75, 80, 90, 120]
    assert [target_for(card, known) for card in (90, 101, 130)] == [
        "sm_90",
        "compute_90",
        "compute_120",
    ]
    with pytest.raises(Error, match="starts at sm_80"):
        target_for(75, known[1:])
