"""Lock step would hide a missing barrier, so accesses to shared memory are checked for one."""

import numpy as np
from numpy.typing import NDArray

from limbsmith.errors import Error

_NOBODY, _SEVERAL = -1, -2

Indices = NDArray[np.intp]


class RaceDetector:
    """Knows who has read and who has written each word since the last barrier."""

    def __init__(self, words: int) -> None:
        self._readers = np.full(words, _NOBODY)
        self._writers = np.full(words, _NOBODY)

    def read(self, words: Indices, threads: Indices) -> None:
        _require_alone(self._writers, words, threads)
        _record(self._readers, words, threads)

    def write(self, words: Indices, threads: Indices) -> None:
        _record(self._writers, words, threads)
        _require_alone(self._writers, words, threads)
        _require_alone(self._readers, words, threads)

    def barrier(self) -> None:
        self._readers.fill(_NOBODY)
        self._writers.fill(_NOBODY)


def _is_other(users: Indices, threads: Indices) -> NDArray[np.bool_]:
    return np.asarray((users != _NOBODY) & (users != threads))


def _record(users: Indices, words: Indices, threads: Indices) -> None:
    earlier = _is_other(users[words], threads)
    users[words] = threads
    users[words[earlier | (users[words] != threads)]] = _SEVERAL


def _require_alone(users: Indices, words: Indices, threads: Indices) -> None:
    if np.any(_is_other(users[words], threads)):
        raise Error("two threads race for a word of shared memory, with no barrier between them")
