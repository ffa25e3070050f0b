"""Which GPUs to compile for, and what they have."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

from limbsmith.errors import Error

OLDEST_ARCHITECTURE = 75
MEASURED_ARCHITECTURE = 90
"""That of measurements.csv. It has every instruction that a strategy needs."""
SHARED_KIB = {75: 64, 80: 163, 87: 163, 90: 227, 100: 227, 103: 227, 110: 227}
USUAL_SHARED_KIB = 99
"""What a block may have on the other architectures, such as every GeForce's from sm_86 on."""
_CARDS_PRESENT = ("", "auto", "native")


def shared_bytes(architecture: int) -> int:
    return 1024 * SHARED_KIB.get(architecture, USUAL_SHARED_KIB)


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
    if _digits(name) not in map(str, range(OLDEST_ARCHITECTURE, 1000)):
        advice = f"give a number from {OLDEST_ARCHITECTURE} on, such as 90"
        raise Error(f"'{name}' is no GPU architecture: {advice}")
    return int(_digits(name))


def newest_of(request: str) -> int:
    """The last that `choose` would give, where there is no nvcc to ask."""
    if request in _CARDS_PRESENT:
        cards = (code for code in _present() if code >= OLDEST_ARCHITECTURE)
        return max(cards, default=MEASURED_ARCHITECTURE)
    return max(map(parse, request.split(",")))


def choose(request: str, nvcc: Path) -> list[int]:
    """Read a list such as "80,90". An empty one means the cards present, else 90."""
    codes = {int(code) for code in re.findall(r"sm_(\d+)", _output(nvcc, "--list-gpu-code"))}
    known = {str(code): code for code in sorted(codes) if code >= OLDEST_ARCHITECTURE}
    if request in _CARDS_PRESENT:
        return sorted(_present() & set(known.values())) or [MEASURED_ARCHITECTURE]
    names = [_digits(item) for item in request.split(",")]
    if not set(names) <= known.keys():
        raise Error(f"'{request}' is no list of GPU architectures; choose from {', '.join(known)}")
    return sorted({known[name] for name in names})


def meson_request(log: Path) -> str:
    """The value of -Dcuda_arch, or of -Dlimbsmith:cuda_arch for a subproject.

    Meson keeps names that begin with cuda_ for its own CUDA language, so a project can neither
    declare this option nor ask for it. Meson does accept it, and lists it at the top of its log.
    """
    line = re.search(r"^Build Options:(.*)", log.read_text(errors="replace"), re.M)
    if not line:
        raise Error(f"{log} does not list the build's options")
    options = dict(word.partition("=")[::2] for word in shlex.split(line[1]))
    return options.get("-Dlimbsmith:cuda_arch", options.get("-Dcuda_arch", ""))
