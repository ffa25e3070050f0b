"""Writes generated text and reports, as UTF-8 whatever the locale."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from limbsmith.errors import Error


def write(text: str, path: Path | None) -> None:
    """To stdout, or to `path` all at once. An unchanged file keeps its time stamp."""
    data = text.encode(errors="surrogateescape")  # a file's name may be in any encoding
    if path is None or str(path) == "-":
        _to_stdout(data)
        return
    try:
        _to_file(data, path)
    except OSError as error:
        raise Error(f"cannot write {path}: {error.strerror}") from error


def refuse_foreign(path: Path | None, first_words: str) -> None:
    """Raises Error if `path` is a file with content whose first line lacks `first_words`."""
    if path is None or str(path) == "-":
        return
    try:
        if not path.is_file():
            return
        with path.open("rb") as file:
            first_line = file.readline(1024)
    except OSError as error:
        raise Error(f"cannot write {path}: {error.strerror}") from error
    if first_line and first_words.encode() not in first_line:
        raise Error(f"{path} was not written by Limbsmith; remove it, or choose another name")


def show(report: str) -> None:
    write(f"{report}\n", None)


def _to_stdout(data: bytes) -> None:
    if sys.stdout is None:
        raise Error("cannot write to stdout: it is closed")
    try:
        while data:  # an unbuffered stream may take only a part
            data = data[sys.stdout.buffer.write(data) :]
        sys.stdout.buffer.flush()
    except OSError as error:
        sys.stdout = None  # or the interpreter tries to flush it again on the way out
        if isinstance(error, BrokenPipeError):
            raise
        raise Error(f"cannot write to stdout: {error.strerror}") from error


def _to_file(data: bytes, path: Path) -> None:
    if path.exists() and not path.is_file():
        path.write_bytes(data)  # a device or a pipe
        return
    with suppress(FileNotFoundError):
        if path.read_bytes() == data:
            return
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        draft.write_bytes(data)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
