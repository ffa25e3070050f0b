"""Pairs each function of a text with its claim, and says what became of it."""

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from limbsmith.field import MAX_WORDS
from limbsmith.proof.claims import Claim, claims_for
from limbsmith.proof.functions import Function, functions
from limbsmith.proof.listing import Place, UnreadableError
from limbsmith.proof.premises import Premises
from limbsmith.proof.prover import prove
from limbsmith.proof.rns import prover as rns
from limbsmith.proof.semantics import UnprovedError
from limbsmith.proof.warp.listing import read_warp_listing
from limbsmith.proof.warp.prover import Team, WarpProver, table_claim

_NOT_ARITHMETIC = re.compile(
    r"write_point|publish_table|aes_(round|\d+_rounds)_(compact|replicated)"
)
_WIDEST = {"split": 128, "tensor": 48}
"""A proof takes time and memory that grow faster than the square of the width."""
_LANES = (1, 2, 4, 8, 16, 32)


def _why_only_tested(strategy: str) -> str:
    if strategy in _WIDEST:
        return f"the prover takes {strategy} up to {_WIDEST[strategy]} words"
    return f"the prover does not know the strategy {strategy}"


class Status(StrEnum):
    """From the best to the worst."""

    PROVED = "proved"
    TESTED = "only tested"
    UNPROVED = "unproved"


class Verdict(NamedTuple):
    name: str
    file_format: str
    claim: Claim | None
    status: Status
    reason: str | None = None
    place: Place | None = None


class Judge:
    """Remembers its proofs, so that the same program in another format costs only its reading."""

    def __init__(self, n: int | None = None) -> None:
        """n is the modulus of the routines that have a fixed one."""
        self._n = n
        self._proved: set[tuple[object, ...]] = set()
        self._warps = WarpProver()

    def verdicts(self, text: str) -> Iterator[Verdict]:
        """Of all assembly, and of any C++ that takes its place at one width. Not of templates."""
        for function in functions(text):
            if function.is_assembly or (function.words and function.name in claims_for(1)):
                yield self._verdict(function)

    def _verdict(self, function: Function) -> Verdict:
        name, words = function.name, function.words
        verdict = partial(Verdict, name, function.file_format)
        if _NOT_ARITHMETIC.fullmatch(name):
            return verdict(None, Status.TESTED, "it works on memory")
        if function.strategy and function.strategy.name == "rns":
            return self._rns_verdict(function)
        claim = claims_for(words).get(name) if words and words <= MAX_WORDS else None
        if name == "fill_table" and words and words <= MAX_WORDS and function.strategy:
            claim = table_claim(words)
        if function.strategy and function.strategy.name not in _WIDEST:
            return verdict(claim, Status.TESTED, _why_only_tested(function.strategy.name))
        if claim is None:
            return verdict(None, Status.UNPROVED, "the prover has no claim for it")
        if claim.modulus and function.strategy:
            if claim.words > _WIDEST[function.strategy.name]:
                return verdict(claim, Status.TESTED, _why_only_tested(function.strategy.name))
            if function.strategy.lanes not in _LANES or claim.words % function.strategy.lanes:
                return verdict(None, Status.UNPROVED, "its lanes do not divide its width")
        if claim.modulus and function.has_fixed_modulus:
            if self._n is None:
                return verdict(None, Status.UNPROVED, "its modulus is fixed: give it as --modulus")
            if (claim := claims_for(claim.words, self._n).get(name)) is None:
                return verdict(None, Status.UNPROVED, "the given modulus is too large for it")
        if fault := self._fault(function, claim):
            return verdict(claim, Status.UNPROVED, *fault)
        return verdict(claim, Status.PROVED)

    @staticmethod
    def _rns_verdict(function: Function) -> Verdict:
        name = function.name
        verdict = partial(Verdict, name, function.file_format)
        tables = rns.tables_for(
            function.words or 0, function.head.groupdict().get("parameters", "")
        )
        if not tables or not (claim := rns.claim_of(name, tables)):
            return verdict(None, Status.UNPROVED, "the prover has no claim for it")
        try:
            listing = function.listing(*rns.parameters_of(name, tables), read_warp_listing)
            rns.RnsProver(name, tables, listing.instructions).prove()
        except UnreadableError as error:
            return verdict(claim, Status.UNPROVED, str(error), error.place)
        except UnprovedError as error:
            place = None if error.step is None else listing.places[error.step]
            return verdict(claim, Status.UNPROVED, str(error), place)
        return verdict(claim, Status.PROVED)

    def _fault(self, function: Function, claim: Claim) -> tuple[str, Place | None] | None:
        premises, strategy = Premises(claim), function.strategy if claim.modulus else None
        team = Team(strategy.name, claim.words, strategy.lanes) if strategy else None
        try:
            if team:
                outputs, inputs = (
                    [*map(team.parameter, p)] for p in (premises.outputs, premises.inputs)
                )
                instructions, places = function.listing(outputs, inputs, read_warp_listing)
            else:
                instructions, places = function.listing(premises.outputs, premises.inputs)
        except UnreadableError as error:
            return str(error), error.place
        key = (function.name, claim.words, claim.modulus, team, instructions)
        try:
            if key in self._proved:
                return None
            if not team:
                prove(claim, instructions)
            elif function.name == "fill_table":
                self._warps.prove_table(team, instructions)
            else:
                self._warps.prove_routine(team, claim, instructions)
        except UnprovedError as error:
            return str(error), None if error.step is None else places[error.step]
        self._proved.add(key)
        return None
