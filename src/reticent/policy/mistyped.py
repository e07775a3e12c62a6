"""Catches people whom the detector took for a firm or a place."""

from collections.abc import Sequence
from dataclasses import replace

from ..languages.english import people as english
from ..languages.english.names import EVERYDAY, is_given_name, is_ordinary_word
from ..text.patterns import lazy_re
from ..text.spans import Span
from .figures import Fame, fame_of, name_words
from .public import SIGNING, TITLED

_LIKE_A_FULL_NAME = lazy_re(r"([^\W\d_]{2,}) (?:[A-Z]\.? )?([^\W\d_][^\W\d_'’-]*(?:['’-][^\W\d_]+)?)")
_LIST_GAP = lazy_re(r", |,? and ")
_INTRODUCED = lazy_re(r"(?i)\b(?:my name is|my name's|hi|hey) \Z")
_MOST_WORDS = 3  # of a name that is taken for a firm's
_REACH = 40  # characters before the span


def _is_like_a_person(name: str) -> bool:
    words = name_words(name)
    if not (found := _LIKE_A_FULL_NAME.fullmatch(name)) or not found[1].istitle() or not found[2][0].isupper():
        return False
    if words[0] in english.PLACE_OPENINGS or english.ORGANISATION_WORDS.intersection(words) or found[2].isupper():
        return False
    is_surname = not is_ordinary_word(words[-1]) or words[-1] in EVERYDAY or is_given_name(words[-1])
    return is_given_name(words[0]) and is_surname and (words[0] not in EVERYDAY or words[-1] not in EVERYDAY)


def _is_mistyped(text: str, span: Span, gaps_to_names: Sequence[str]) -> bool:
    name = text[span.start : span.end]
    words = name_words(name)
    if not words or english.ORGANISATION_WORDS.intersection(words):
        return False
    if fame_of(name) is Fame.ORGANISATION:  # Yet many a firm has its founder's surname: "Kelly Ford".
        return len(words) == 1 and name.istitle() and " " in gaps_to_names
    before = text[max(0, span.start - _REACH) : span.start]
    if TITLED.search(before):
        return True
    if not name.istitle() or len(words) > _MOST_WORDS:
        return False
    if " " in gaps_to_names:  # the rest of a name
        return len(words) == 1 or is_given_name(words[0])
    if span.type != "COMPANY":  # Many a town has a person's name, so a place needs an introduction.
        return bool(_INTRODUCED.search(before))
    if _is_like_a_person(name) or _INTRODUCED.search(before):
        return True
    if len(words) > 1:  # the next of a list of people
        return any(map(_LIST_GAP.fullmatch, gaps_to_names)) and any(map(is_given_name, words))
    return is_given_name(words[0]) and (not is_ordinary_word(words[0]) or bool(SIGNING.search(before)))


def with_people_as_names(text: str, spans: Sequence[Span]) -> list[Span]:
    """A firm or a place goes where a name does not, so one that looks like a person is taken for one."""
    typed = list(spans)
    for index, span in enumerate(spans):
        if span.type in ("COMPANY", "LOCATION") and span.score < 1:  # A rule or a field is not in doubt.
            gaps = [(other.end, span.start) for other in typed[max(0, index - 1) : index] if other.type == "NAME"]
            gaps += [(span.end, other.start) for other in typed[index + 1 : index + 2] if other.type == "NAME"]
            if _is_mistyped(text, span, [text[start:end] for start, end in gaps if end - start <= len(", and ")]):
                typed[index] = replace(span, type="NAME")
    return typed
