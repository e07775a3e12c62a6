"""Keeps the candidates of one piece: which have failed, and which wait for the checker."""

from collections import Counter
from collections.abc import Callable

import regex

from .checks import find_fault
from .edit_risk import shipped_edit_risk
from .fitting import fit
from .pieces import Piece, sentences_of
from .salvage import with_fewer_edits
from .wording import gains

REPEATED = "repeated an earlier wording"
_LEAST_SAFETY = 0.6  # of what is left of a failed candidate, for it to be worth the checker's time
_SUBORDINATOR = r"(?:when(?:ever)?|if|(?:al)?though|because|while|unless|after|before|since|once)\b"
_OPENS_CLAUSE = regex.compile(rf"(?i){_SUBORDINATOR}")
# A clause that opens a statement and is then cut off: "I am glad that when he came."
_LONE_CLAUSE = regex.compile(rf"(?i)(?:^|[.?] |\bthat |\bbut ){_SUBORDINATOR}[^,.?]*\. ")
_SENTENCE_AFTER_ABBREVIATION = regex.compile(r"\b(?:e\.g|i\.e|vs|cf)\. \p{Lu}")  # "for work, e.g. This is"


class Pool:
    def __init__(self, piece: Piece, source: str, is_rejected: Callable[[str], bool]) -> None:
        self._piece, self._source, self._is_rejected = piece, source, is_rejected
        self._failed: dict[str, str] = {}
        self.waiting: list[str] = []  # for the checker
        self.faults: Counter[str] = Counter()  # of the model's own answers
        self._salvaged: set[str] = set()

    def add(self, answer: str) -> str | None:
        """Returns its fault, if one can be told without the checker."""
        candidate = fit(answer, self._source, self._piece)
        if fault := self._fault(candidate):
            self.reject(candidate, fault)
        elif candidate not in self.waiting:
            self.waiting.append(candidate)
        return fault

    def reject(self, candidate: str, fault: str) -> None:
        self._failed[candidate] = fault
        self.waiting = [text for text in self.waiting if text != candidate]
        if candidate not in self._salvaged:
            self.faults[fault] += 1
        for text in with_fewer_edits(self._source, candidate):
            rest = fit(text, self._source, self._piece)
            if rest in self.waiting:
                return
            if not self._fault(rest) and shipped_edit_risk().safety(self._source, rest) >= _LEAST_SAFETY:
                self._salvaged.add(rest)
                self.waiting.append(rest)
                return

    def _fault(self, candidate: str) -> str | None:
        fault = self._failed.get(candidate) or fault_in_place(self._piece, self._source, candidate)
        return fault or (REPEATED if self._is_rejected(candidate) else None)


def fault_in_place(piece: Piece, source: str, candidate: str) -> str | None:
    """Every check that needs no model, with the one that needs to know where the piece stands in its sentence."""
    return "cut up a clause" if _cuts_up_a_clause(piece, source, candidate) else find_fault(source, candidate)


def _cuts_up_a_clause(piece: Piece, source: str, candidate: str) -> bool:
    """Its words are all there, so the checker is content, but a clause no longer hangs on the rest of its sentence."""
    if any(gains(sign, source + " ", candidate + " ") for sign in (_LONE_CLAUSE, _SENTENCE_AFTER_ABBREVIATION)):
        return True
    if piece.opens_sentence and piece.closes_sentence:
        return False
    loses_its_tie = not piece.closes_sentence and _OPENS_CLAUSE.match(source) and not _OPENS_CLAUSE.match(candidate)
    return bool(loses_its_tie) or len(sentences_of(candidate)) > len(sentences_of(source))
