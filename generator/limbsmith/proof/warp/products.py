"""Finds the products that a routine makes by Karatsuba's method, so that each is proved apart.

Together, their signs would make hundreds of cases. The search goes by the nodes' values on random
inputs. It is not trusted: a wrong find only fails its proof.
"""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from limbsmith.proof.facts import WORD, WORD_BITS
from limbsmith.proof.warp.extraction import in_order
from limbsmith.proof.warp.graph import MEANINGS, Node, Value

_SAMPLES = 24
"""With this many, every difference is almost surely negative in one."""
_Samples: TypeAlias = tuple[int, ...]


class Product(NamedTuple):
    xs: Sequence[Node]
    ys: Sequence[Node]
    words: Sequence[Node]


class ProductFinder:
    def __init__(self, outputs: Sequence[Value]) -> None:
        self._samples: dict[Node, _Samples] = {}
        self._by_samples: dict[_Samples, Node] = {}
        self._next_in_chain: dict[Node, Node] = {}
        rng = random.Random(0)
        for node in in_order(outputs, lambda node: node.operands):
            if node.operation == "input":
                self._samples[node] = tuple(rng.randrange(WORD) for _ in range(_SAMPLES))
            elif node.operation != "dot" and all(map(self._is_sampled, node.operands)):
                self._sample(node)

    def products(self, xs: Sequence[Node], ys: Sequence[Node]) -> Iterator[Product]:
        """That of xs and ys, after those within it. Nothing if it is not made in that way."""
        half = len(xs) // 2
        x_gap, y_gap = self._gap(xs, half), self._gap(ys, half)
        if not x_gap or not y_gap:
            return
        yield from self.products(xs[:half], ys[:half])
        yield from self.products(xs[half:], ys[half:])
        if inner := [*self.products(x_gap, y_gap)]:
            yield from inner
        elif words := self._find(self._times(x_gap, y_gap), 2 * len(x_gap)):
            yield Product(x_gap, y_gap, words)  # its carries are bounded best on free operands
        words = self._find(self._times(xs, ys), half + 1)
        # Higher words may differ from earlier sums only by a rare carry, so the chain names them.
        while words and len(words) < 2 * len(xs) and words[-1] in self._next_in_chain:
            words.append(self._next_in_chain[words[-1]])
        if len(words) == 2 * len(xs):
            yield Product(xs, ys, words)

    def _is_sampled(self, value: Value) -> bool:
        return isinstance(value, int) or value in self._samples

    def _of(self, value: Value) -> _Samples:
        return (value,) * _SAMPLES if isinstance(value, int) else self._samples[value]

    def _exact(self, node: Node) -> Iterator[int]:
        return map(MEANINGS[node.operation], *map(self._of, node.operands))

    def _sample(self, node: Node) -> None:
        match node:
            case Node("flag", (Node() as chained,)):
                self._samples[node] = tuple(int(not 0 <= x < WORD) for x in self._exact(chained))
            case Node(operation) if operation in MEANINGS:
                self._samples[node] = tuple(x % WORD for x in self._exact(node))
                self._by_samples[self._samples[node]] = node
        match node:
            case Node("sum" | "difference", (_, _, Node("flag", (Node() as below,)))):
                self._next_in_chain[below] = node

    def _number(self, words: Sequence[Node]) -> list[int]:
        samples = zip(*(self._samples.get(word, (0,) * _SAMPLES) for word in words), strict=True)
        return [sum(word << WORD_BITS * i for i, word in enumerate(each)) for each in samples]

    def _times(self, xs: Sequence[Node], ys: Sequence[Node]) -> list[int]:
        return [x * y for x, y in zip(self._number(xs), self._number(ys), strict=True)]

    def _find(self, values: Sequence[int], count: int) -> list[Node]:
        """The last nodes that have their first words, or nothing."""
        wanted = [
            tuple(value >> WORD_BITS * i & WORD - 1 for value in values) for i in range(count)
        ]
        found = [self._by_samples[each] for each in wanted if each in self._by_samples]
        return found if len(found) == count else []

    def _gap(self, words: Sequence[Node], half: int) -> list[Node]:
        if half == 0:
            return []
        halves = zip(self._number(words[half:]), self._number(words[:half]), strict=True)
        return self._find([abs(high - low) for high, low in halves], len(words) - half)
