"""Turns overlapping findings into spans that never overlap, and that leave no part of any finding uncovered."""

import re
import unicodedata
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from ..text.patterns import lazy_re
from ..text.spans import Span
from .neural.guesses import is_plausible
from .rules.people import is_file_name
from .rules.rule import HARMLESS, Rank

Finding = tuple[Rank, Span]
_FREE = re.compile(rb"\x00+")
_GUESSES = (Rank.TAGGER, Rank.TRAIT, Rank.DETAIL)
# What may stand between two guessed pieces of one value. Pieces of other types must touch.
_BETWEEN = {"NAME": re.compile(r"[ '-]?"), "ADDRESS": re.compile(r",? ?"), "DOB": re.compile(r",? ?")}
_BETWEEN |= dict.fromkeys(("BELIEF", "ORIENTATION"), re.compile(" ?"))
_TOUCHING = lazy_re("")
# Punctuation that belongs to a value at its start or its end: "+1 415", "$40,000", "hunter2!", "HIV+".
_LEADING = {"PHONE": "+(", "HANDLE": "@_", "FINANCE": "$€£₹¥₦", "SECRET": "!#$%*@^_"}
_TRAILING = {"SECRET": "!#$%*@^_?&=", "HANDLE": "_", "FINANCE": "%", "HEALTH": "+", "APPEARANCE": '+"'}


class _Piece(NamedTuple):
    span: Span
    rank: Rank
    finding: int  # the index of the finding that it is a part of


def _ends_word(character: str) -> bool:
    return character.isalnum() or unicodedata.category(character) in ("Mn", "Mc")  # vowel signs, as in Hindi


def _trimmed(text: str, start: int, end: int, kind: str) -> tuple[int, int]:
    while start < end and not (text[start].isalnum() or text[start] in _LEADING.get(kind, "")):
        start += 1
    while start < end and not (_ends_word(text[end - 1]) or text[end - 1] in _TRAILING.get(kind, "")):
        end -= 1
    if kind in ("NAME", "COMPANY", "LOCATION") and end - start > 2 and text[end - 2 : end].lower() == "'s":
        end -= 2
    return start, end


def _pieces(text: str, findings: Sequence[Finding]) -> Iterator[_Piece]:
    """Each finding takes the characters that are still free. The better rank goes first, and then the longer span."""

    def turn(index: int) -> tuple[Rank, int]:
        rank, span = findings[index]
        return rank, span.start - span.end

    taken = bytearray(len(text))
    for index in sorted(range(len(findings)), key=turn):
        rank, span = findings[index]
        if rank == Rank.TAGGER and span.type == "HANDLE" and is_file_name(text[span.start : span.end]):
            continue  # Or the "pdf" that a name in it leaves over would pass for one.
        for free in list(_FREE.finditer(taken, span.start, span.end)):
            start, end = free.span()
            if rank >= Rank.TAGGER or (start, end) != (span.start, span.end):
                start, end = _trimmed(text, start, end, span.type)
            if start < end and (rank not in _GUESSES or is_plausible(span.type, text[start:end], span.score)):
                taken[start:end] = b"\x01" * (end - start)
                if span.type != HARMLESS:
                    yield _Piece(Span(start, end, span.type, span.score), rank, index)


def _are_one_value(text: str, first: _Piece, second: _Piece) -> bool:
    """Two rules' findings stay apart, but a guess may have caught only a part of a value."""
    if first.span.type != second.span.type or max(first.rank, second.rank) < Rank.TAGGER:
        return False
    return bool(_BETWEEN.get(first.span.type, _TOUCHING).fullmatch(text, first.span.end, second.span.start))


def settle(text: str, findings: Sequence[Finding], sides: Sequence[Hashable] | None = None) -> list[tuple[Span, int]]:
    """Sorted spans, each with the index of its first finding. Findings of two `sides` are never joined."""
    settled: list[_Piece] = []
    for piece in sorted(_pieces(text, findings), key=lambda piece: piece.span.start):
        last = settled[-1] if settled else None
        if last and _are_one_value(text, last, piece) and (not sides or sides[last.finding] == sides[piece.finding]):
            score = max(last.span.score, piece.span.score)
            settled[-1] = _Piece(Span(last.span.start, piece.span.end, last.span.type, score), piece.rank, last.finding)
        else:
            settled.append(piece)
    return [(piece.span, piece.finding) for piece in settled]


def resolve(text: str, findings: Sequence[Finding]) -> list[Span]:
    return [span for span, _ in settle(text, findings)] if findings else []
