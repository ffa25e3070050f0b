"""Which GPUs to compile for."""

import configparser
import re
import shutil
import subprocess
from pathlib import Path

from limbsmith.errors import Error

OLDEST_ARCHITECTURE = 75
NO_NEWEST = 999
_WITHOUT_A_CARD = 90
_CARDS_PRESENT = ("", "auto", "native")


def _output(*command: str | Path) -> str:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    return result.stdout if result.returncode == 0 else ""


def _present() -> set[int]:
    if not shutil.which("nvidia-smi"):
        return set()
    listing = _output("nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader")
    return {int(major + minor) for major, minor in re.findall(r"^(\d+)\.(\d)$", listing, re.M)}


def _digits(name: str) -> str:
    return name.strip().removeprefix("sm_").replace(".", "")


def parse(name: str) -> int:
    """Read one architecture, such as "80", "8.0" or "sm_80", without asking nvcc."""
    if _digits(name) not in map(str, range(OLDEST_ARCHITECTURE, NO_NEWEST)):
        advice = f"give a number from {OLDEST_ARCHITECTURE} on, such as 90"
        raise Error(f"'{name}' is no GPU architecture: {advice}")
    return int(_digits(name))


def newest_of(request: str) -> int:
    """The last that `choose` would give, where there is no nvcc to ask."""
    if request in _CARDS_PRESENT:
        return max((c for c in _present() if c >= OLDEST_ARCHITECTURE), default=_WITHOUT_A_CARD)
    return max(map(parse, request.split(",")))


def limited(source: str, oldest: int, newest: int) -> str:
    """CUDA source that is empty for all other architectures."""
    return f"#if __CUDA_ARCH__ >= {oldest}0 && __CUDA_ARCH__ <= {newest}0\n{source}#endif\n"


def choose(request: str, nvcc: Path) -> list[int]:
    """Read a list such as "80,90". An empty one means the cards present, else 90."""
    codes = {int(code) for code in re.findall(r"sm_(\d+)", _output(nvcc, "--list-gpu-code"))}
    known = {str(code): code for code in sorted(codes) if code >= OLDEST_ARCHITECTURE}
    if request in _CARDS_PRESENT:
        return sorted(_present() & set(known.values())) or [_WITHOUT_A_CARD]
    names = [_digits(item) for item in request.split(",")]
    if not set(names) <= known.keys():
        raise Error(f"'{request}' is no list of GPU architectures; choose from {', '.join(known)}")
    return sorted({known[name] for name in names})


def meson_record(build_folder: Path) -> Path:
    return build_folder / "meson-private" / "cmd_line.txt"


def meson_request(build_folder: Path) -> str:
    """The value of -Dcuda_arch, or of -Dlimbsmith:cuda_arch for a subproject.

    Meson keeps names that begin with cuda_ for its own CUDA language, so a project can neither
    declare this option nor ask for it. Meson does accept it, and records it once it has configured.
    """
    record = configparser.ConfigParser(delimiters=["="], interpolation=None, strict=False)
    record.read(meson_record(build_folder))
    shared = record.get("options", "cuda_arch", fallback="")
    return record.get("options", "limbsmith:cuda_arch", fallback=shared)
