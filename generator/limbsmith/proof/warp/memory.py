"""Shared memory, as bytes at known places in the table and in the warp's scratch space."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from limbsmith.proof.semantics import UnprovedError
from limbsmith.proof.warp.graph import Graph, Value

TABLE, SCRATCH = "table", "scratch"


class Address(NamedTuple):
    """Both spaces start at a multiple of 16, and do not overlap."""

    space: str
    offset: int


class Memory:
    """Refuses any two accesses of different lanes that no barrier orders, unless both read."""

    def __init__(self, graph: Graph, table: Callable[[int], Value | None] | None) -> None:
        """Without a `table`, that may be written. It gives None where nothing is known."""
        self._graph, self._table = graph, table
        self.written: dict[Address, Value] = {}
        self._words: dict[Address, Value] = {}
        self._writers: dict[tuple[str, int], int] = {}
        self._readers: dict[tuple[str, int], set[int]] = defaultdict(set)

    def barrier(self) -> None:
        self._writers.clear()
        self._readers.clear()

    def load_word(self, address: Address, lane: int) -> Value:
        word = (address.space, address.offset // 4)
        if self._writers.get(word, lane) != lane:
            raise UnprovedError("this reads what another lane has written, with no barrier between")
        self._readers[word].add(lane)
        if address not in self._words:
            parts = (self.byte(Address(address.space, address.offset + i)) for i in range(4))
            self._words[address] = self._graph.word(*parts)
        return self._words[address]

    def store(self, address: Address, value: Value, size: int, lane: int) -> None:
        """The lowest `size` bytes of the value."""
        word = (address.space, address.offset // 4)
        if address.space == TABLE and self._table:
            raise UnprovedError("this writes to the table")
        if self._writers.setdefault(word, lane) != lane or not self._readers[word] <= {lane}:
            raise UnprovedError("this overwrites what another lane uses, with no barrier between")
        self._words.pop(Address(address.space, 4 * word[1]), None)
        for i in range(size):
            self.written[Address(address.space, address.offset + i)] = self._graph.byte(value, i)

    def byte(self, address: Address) -> Value:
        known = self.written.get(address)
        if address.space == TABLE and self._table:
            known = self._table(address.offset)
        return self._graph.node("unknown", label=address) if known is None else known
