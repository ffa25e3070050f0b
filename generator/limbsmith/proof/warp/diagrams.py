"""Boolean functions as reduced ordered decision diagrams, in which equal functions are one int."""

from typing import NamedTuple, TypeAlias

Function: TypeAlias = int
Rank: TypeAlias = tuple[int, ...]
"""Names a variable. The greatest is tested first."""

FALSE, TRUE = 0, 1


class Branch(NamedTuple):
    rank: Rank
    low: Function
    high: Function


class Diagrams:
    def __init__(self) -> None:
        self.branches = [Branch((), FALSE, FALSE), Branch((), TRUE, TRUE)]
        self._functions: dict[Branch, Function] = {}
        self._choices: dict[tuple[Function, Function, Function], Function] = {}

    def variable(self, rank: Rank) -> Function:
        return self._function(Branch(rank, FALSE, TRUE))

    def choose(self, condition: Function, then: Function, otherwise: Function) -> Function:
        if condition in (FALSE, TRUE) or then == otherwise:
            return then if condition else otherwise
        if (then, otherwise) == (TRUE, FALSE):
            return condition
        key = (condition, then, otherwise)
        if key not in self._choices:
            rank = max(self.branches[each].rank for each in key)
            lows, highs = zip(*(self._cofactors(each, rank) for each in key), strict=True)
            branch = Branch(rank, self.choose(*lows), self.choose(*highs))
            self._choices[key] = self._function(branch)
        return self._choices[key]

    def negation(self, x: Function) -> Function:
        return self.choose(x, FALSE, TRUE)

    def both(self, x: Function, y: Function) -> Function:
        return self.choose(x, y, FALSE)

    def either(self, x: Function, y: Function) -> Function:
        return self.choose(x, TRUE, y)

    def differ(self, x: Function, y: Function) -> Function:
        return self.choose(x, self.negation(y), y)

    def _cofactors(self, function: Function, rank: Rank) -> tuple[Function, Function]:
        branch = self.branches[function]
        return (branch.low, branch.high) if branch.rank == rank else (function, function)

    def _function(self, branch: Branch) -> Function:
        if branch.low == branch.high:
            return branch.low
        if branch not in self._functions:
            self._functions[branch] = len(self.branches)
            self.branches.append(branch)
        return self._functions[branch]
