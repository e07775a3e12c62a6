"""Turns overlapping findings into spans that never overlap, and that leave no part of any finding uncovered."""

import re
from collections.abc import Iterable, Iterator

from .rules.network import is_person_handle
from .rules.rule import HARMLESS, Rank, digits_of
from .rules.secrets import is_reference
from .spans import Span

_FREE = re.compile(rb"\x00+")
_LEAST_DIGITS = {"PHONE": 6, "SSN": 4, "CREDIT_CARD": 4, "IBAN": 6, "ID": 3, "IP": 4}
_UNBROKEN = frozenset({"SECRET", "HANDLE", "EMAIL", "ID", "PHONE", "SSN", "CREDIT_CARD", "IBAN"})
_TOKEN_START = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9]|[_.-](?=[A-Za-z0-9]|$))*$")
_TOKEN_END = re.compile(r"(?:[_.-]?[A-Za-z0-9]){0,200}")
_SECRET_END = re.compile(r"(?:[_.+/-]?[A-Za-z0-9!#$%*@^]){0,200}")
_BETWEEN = {"NAME": re.compile(r"[ '-]?"), "ADDRESS": re.compile(r",? ?"), "DOB": re.compile(r",? ?")}
_TOUCHING = re.compile("")


def widened(text: str, span: Span) -> Span:
    """The tagger splits at punctuation, and may label only part of "j.okoro_88"."""
    if span.type not in _UNBROKEN:
        return span
    before = _TOKEN_START.search(text, max(0, span.start - 64), span.start)
    after = (_SECRET_END if span.type == "SECRET" else _TOKEN_END).match(text, span.end)
    return Span(before.start() if before else span.start, after.end() if after else span.end, span.type, span.score)


def _plausible(kind: str, value: str) -> bool:
    """Whether a guess of the tagger's could be what it is said to be."""
    if kind in _LEAST_DIGITS:
        return len(digits_of(value)) >= _LEAST_DIGITS[kind]
    match kind:
        case "EMAIL":
            return "@" in value or " at " in value.lower()
        case "SECRET":
            return len(value) >= 4 and not is_reference(value)
        case "HANDLE":
            return len(value) >= 3 and is_person_handle(value)
        case "NAME" | "COMPANY":
            return any(map(str.isalpha, value))
    return True


def _trimmed(text: str, start: int, end: int, kind: str) -> tuple[int, int]:
    leading = {"PHONE": "+(", "HANDLE": "@_", "FINANCE": "$€£₹¥₦", "SECRET": "!#$%*@^_"}.get(kind, "")
    trailing = {"SECRET": "!#$%*@^_?&=", "HANDLE": "_", "FINANCE": "%", "HEALTH": "+", "APPEARANCE": '+"'}.get(kind, "")
    while start < end and not (text[start].isalnum() or text[start] in leading):
        start += 1
    while start < end and not (text[end - 1].isalnum() or text[end - 1] in trailing):
        end -= 1
    if kind in ("NAME", "COMPANY", "LOCATION") and end - start > 2 and text[end - 2 : end].lower() == "'s":
        end -= 2
    return start, end


def _uncovered(text: str, findings: Iterable[tuple[Rank, Span]]) -> Iterator[tuple[Rank, Span]]:
    taken = bytearray(len(text))
    for rank, span in sorted(findings, key=lambda finding: (finding[0], finding[1].start - finding[1].end)):
        for free in list(_FREE.finditer(taken, span.start, span.end)):
            start, end = free.span()
            if rank >= Rank.TAGGER or (start, end) != (span.start, span.end):
                start, end = _trimmed(text, start, end, span.type)
            if start < end and (rank != Rank.TAGGER or _plausible(span.type, text[start:end])):
                taken[start:end] = b"\x01" * (end - start)
                if span.type != HARMLESS:
                    yield rank, Span(start, end, span.type, span.score)


def resolve(text: str, findings: Iterable[tuple[Rank, Span]]) -> list[Span]:
    spans: list[Span] = []
    last_rank = Rank.USER
    for rank, span in sorted(_uncovered(text, findings), key=lambda finding: finding[1].start):
        last = spans[-1] if spans else None
        guessed = max(rank, last_rank) >= Rank.TAGGER
        if (
            last
            and guessed
            and last.type == span.type
            and _BETWEEN.get(span.type, _TOUCHING).fullmatch(text, last.end, span.start)
        ):
            spans[-1] = Span(last.start, span.end, span.type, max(last.score, span.score))
        else:
            spans.append(span)
        last_rank = rank
    return spans
