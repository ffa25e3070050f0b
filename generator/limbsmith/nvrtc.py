"""Compiles CUDA source with NVIDIA's run-time compiler."""

import ctypes
from collections.abc import Mapping
from pathlib import Path

from limbsmith.errors import Error
from limbsmith.places import TEMPLATES

_KERNELS_IN_PARALLEL = "-Xptxas=--split-compile=0"


def _strings(items: list[str]) -> "ctypes.Array[ctypes.c_char_p]":
    return (ctypes.c_char_p * len(items))(
        *(item.encode(errors="surrogateescape") for item in items)
    )


class Nvrtc:
    def __init__(self, library: Path) -> None:
        # NVRTC opens this one by name, and would not look in its own folder.
        self._builtins = [
            *map(ctypes.CDLL, map(str, library.parent.glob("libnvrtc-builtins.so.*")))
        ]
        self._library = ctypes.CDLL(str(library))
        self._library.nvrtcGetErrorString.restype = ctypes.c_char_p

    def architectures(self) -> list[int]:
        count = ctypes.c_int()
        self._call("GetNumSupportedArchs", ctypes.byref(count))
        known = (ctypes.c_int * count.value)()
        self._call("GetSupportedArchs", known)
        return [*known]

    def compile(
        self, source: str, headers: Mapping[str, str], target: str, standard: str = "c++20"
    ) -> bytes:
        """Machine code for a `target` such as sm_90, or PTX and a zero byte for compute_90."""
        program = ctypes.c_void_p()
        contents, names = _strings([*headers.values()]), _strings([*headers])
        text = source.encode()
        self._call("CreateProgram", ctypes.byref(program), text, None, len(names), contents, names)
        try:
            flags = [f"-std={standard}", f"-arch={target}", f"-I{TEMPLATES}", _KERNELS_IN_PARALLEL]
            options = _strings(flags)
            if status := self._library.nvrtcCompileProgram(program, len(options), options):
                log = self._result(program, "ProgramLog").decode(errors="replace").strip("\0\n")
                raise Error(f"NVRTC failed with {self._name_of(status)}: {log}")
            return self._result(program, "CUBIN" if target.startswith("sm_") else "PTX")
        finally:
            self._call("DestroyProgram", ctypes.byref(program))

    def _result(self, program: ctypes.c_void_p, kind: str) -> bytes:
        size = ctypes.c_size_t()
        self._call(f"Get{kind}Size", program, ctypes.byref(size))
        result = ctypes.create_string_buffer(size.value)
        self._call(f"Get{kind}", program, result)
        return result.raw

    def _call(self, name: str, *arguments: object) -> None:
        if status := getattr(self._library, f"nvrtc{name}")(*arguments):
            raise Error(f"nvrtc{name} failed with {self._name_of(status)}")

    def _name_of(self, status: int) -> str:
        return str(self._library.nvrtcGetErrorString(status).decode())
