"""Writes generated text."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from limbsmith.errors import Error


def write(text: str, path: Path | None) -> None:
    """To stdout, or to `path` all at once. An unchanged file keeps its time stamp."""
    if path is None or str(path) == "-":
        sys.stdout.write(text)
        sys.stdout.flush()
        return
    data = text.encode()
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)
        elif not path.exists() or path.read_bytes() != data:
            _replace(path.resolve(), data)
    except OSError as error:
        raise Error(f"cannot write {path}: {error.strerror}") from error


def _replace(path: Path, data: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def dependency_rule(target: Path, sources: Iterable[Path]) -> str:
    def escaped(path: Path) -> str:
        return str(path).replace("$", "$$").replace(" ", r"\ ").replace("#", r"\#")

    return f"{escaped(target)}: {' '.join(map(escaped, sources))}\n"
