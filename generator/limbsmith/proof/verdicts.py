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
from limbsmith.proof.semantics import UnprovedError
from limbsmith.ptx.code import Instruction

_NOT_ARITHMETIC = re.compile(r"write_point|fill_table|aes_(round|\d+_rounds)_(compact|replicated)")


class Status(StrEnum):
    PROVED = "proved"
    UNPROVED = "unproved"
    TESTED = "only tested"


class Verdict(NamedTuple):
    name: str
    file_format: str
    claim: Claim | None
    status: Status
    reason: str | None = None
    place: Place | None = None


class Judge:
    """Remembers its proofs, so that the same program in another format costs only its reading."""

    def __init__(self) -> None:
        self._proved: set[tuple[int, str, tuple[Instruction, ...]]] = set()

    def verdicts(self, text: str) -> Iterator[Verdict]:
        for function in functions(text):
            name, words = function.name, function.words
            claim = claims_for(words).get(name) if words and words <= MAX_WORDS else None
            verdict = partial(Verdict, name, function.file_format, claim)
            if _NOT_ARITHMETIC.fullmatch(name):
                yield verdict(Status.TESTED, "it works on memory")
            elif function.needs_warp and claim:
                yield verdict(Status.TESTED, "a warp runs it together")
            elif claim:
                fault = self._fault(function, claim)
                yield verdict(Status.UNPROVED, *fault) if fault else verdict(Status.PROVED)
            elif function.is_assembly or name in claims_for(1):
                yield verdict(Status.UNPROVED, "the prover has no claim for it")

    def _fault(self, function: Function, claim: Claim) -> tuple[str, Place | None] | None:
        premises = Premises(claim)
        try:
            instructions, places = function.listing(premises.outputs, premises.inputs)
        except UnreadableError as error:
            return str(error), error.place
        key = (claim.words, function.name, instructions)
        try:
            if key not in self._proved:
                prove(claim, instructions)
        except UnprovedError as error:
            return str(error), None if error.step is None else places[error.step]
        self._proved.add(key)
        return None
