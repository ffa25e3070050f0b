"""Runs the CUDA Toolkit's programs and reads their reports."""

import os
import re
import shutil
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from limbsmith import architectures
from limbsmith.errors import Error
from limbsmith.places import TEMPLATES

_RESOURCES = re.compile(
    r"Function properties for (?P<name>\w+)\s+(?P<stack>\d+) bytes stack frame, "
    r"(?P<spills>\d+) bytes spill stores.*?Used (?P<registers>\d+) registers",
    re.DOTALL,
)
_SASS_OPCODE = re.compile(r"/\*[0-9a-f]{4,}\*/\s+(?:@!?\w+ )?(IMAD\.(?:WIDE|HI|MOV)|\w+)")


@dataclass(frozen=True)
class MachineCode:
    """One kernel after ptxas."""

    registers: int
    spill_bytes: int
    stack_bytes: int
    sass_mix: Counter[str] | None
    """None without cuobjdump."""

    @property
    def wide_multiplies(self) -> int | None:
        """IMAD.HI is a wide multiply whose low half is not kept."""
        return self.sass_mix["IMAD.WIDE"] + self.sass_mix["IMAD.HI"] if self.sass_mix else None


@dataclass(frozen=True)
class Toolkit:
    nvcc: Path
    architecture: int
    code: str = ""
    """What to compile for instead, such as 90a."""

    @property
    def target(self) -> str:
        return f"sm_{self.architecture}"

    @staticmethod
    def find(request: str = "", nvcc: str | None = None) -> "Toolkit | None":
        """For the newest of the architectures in `request`; None if there is no nvcc."""
        path = shutil.which(nvcc or "nvcc")
        if nvcc and not path:
            raise Error(f"{nvcc} is not a program")
        if not path:
            return None
        return Toolkit(Path(path), architectures.choose(request, Path(path))[-1])

    def to_ptx(self, source: Path) -> Path:
        ptx = source.with_suffix(".ptx")
        self._nvcc("-std=c++20", f"-I{TEMPLATES}", "-ptx", source, "-o", ptx)
        return ptx

    def assemble(self, ptx: Path) -> dict[str, MachineCode]:
        cubin = ptx.with_suffix(".cubin")
        report = self._nvcc("-Xptxas=-v", "-cubin", ptx, "-o", cubin)
        mixes = self._disassemble(cubin)
        return {
            match["name"]: MachineCode(
                registers=int(match["registers"]),
                spill_bytes=int(match["spills"]),
                stack_bytes=int(match["stack"]),
                sass_mix=mixes.get(match["name"]),
            )
            for match in _RESOURCES.finditer(report)
        }

    def _disassemble(self, cubin: Path) -> dict[str, Counter[str]]:
        if not all(shutil.which(name, path=self._path) for name in ("cuobjdump", "nvdisasm")):
            return {}
        functions = self._run("cuobjdump", "-sass", cubin).split("Function : ")[1:]
        return {
            text.split()[0]: Counter(op for op in _SASS_OPCODE.findall(text) if op != "NOP")
            for text in functions
        }

    @property
    def _path(self) -> str:
        return os.pathsep.join([str(self.nvcc.resolve().parent), *os.get_exec_path()])

    def _nvcc(self, *arguments: str | Path) -> str:
        return self._run(self.nvcc, f"-arch=sm_{self.code or self.architecture}", *arguments)

    def _run(self, *command: str | Path) -> str:
        result = subprocess.run(
            command,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            env=os.environ | {"PATH": self._path},
            check=False,
        )
        if result.returncode != 0:
            raise Error(f"{Path(command[0]).name} failed: {result.stdout.strip()}")
        return result.stdout
