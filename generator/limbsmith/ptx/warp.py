"""Instructions through which the lanes of a warp work together: shuffles, votes and memory."""

from collections.abc import Iterator, Sequence

from limbsmith.ptx.code import ONES, Code, vector
from limbsmith.ptx.words import WORD_BYTES, vector_words

WARP_LANES = 32


def lane_in_warp(code: Code) -> str:
    return code.assign("mov.u32", "lane", "%laneid")


def shuffle(code: Code, target: str, x: str, source: str, lanes: int, members: str = ONES) -> str:
    """The x of lane `source` mod `lanes`, within each aligned group of that many lanes."""
    group = hex((WARP_LANES - lanes) << 8 | WARP_LANES - 1)
    return code.assign("shfl.sync.idx.b32", target, x, source, group, members)


def ballot(code: Code, target: str, predicate: str) -> str:
    return code.assign("vote.sync.ballot.b32", target, predicate, ONES)


def barrier(code: Code) -> None:
    """Orders the warp's accesses to shared memory."""
    code.emit("bar.warp.sync", ONES)


def at(address: str, word: int) -> str:
    return f"[{address}+{WORD_BYTES * word}]"


def indexed(code: Code, target: str, base: str, index: str, stride: int, first: int = 0) -> str:
    """The address that is `first` + index * `stride` words above the base."""
    if first:
        base = code.assign("add.u32", target, base, str(WORD_BYTES * first))
    return code.assign("mad.lo.u32", target, index, str(WORD_BYTES * stride), base)


def _vectors(words: Sequence[str]) -> Iterator[tuple[int, str, Sequence[str]]]:
    size = vector_words(len(words))
    for i in range(0, len(words), size):
        yield i, f".v{size}" if size > 1 else "", words[i : i + size]


def store_words(
    code: Code, address: str, words: Sequence[str], first: int = 0, space: str = "shared"
) -> None:
    """Stores from word `first` on, which must be aligned as a number of that width is."""
    for i, shape, some in _vectors(words):
        source = vector(some) if shape else some[0]
        code.emit(f"st.{space}{shape}.u32", at(address, first + i), source)


def load_words(code: Code, targets: Sequence[str], address: str, first: int = 0) -> list[str]:
    """The reverse of store_words, from shared memory."""
    for i, shape, some in _vectors(targets):
        if shape:
            code.assign_vector(f"ld.shared{shape}.u32", some, at(address, first + i))
        else:
            code.assign("ld.shared.u32", some[0], at(address, first + i))
    return list(targets)
