"""Compares two wordings: how much of the style is left, and how many of the subject's words differ.

Style is in the small words and the marks. The other words carry the subject, and losing them gains nothing.
"""

from collections import Counter
from collections.abc import Collection
from itertools import pairwise

import regex

from ..languages.english.word_classes import FUNCTION_WORDS, STYLE_WORDS, WORD, words_of
from ..text.placeholders import PLACEHOLDER
from .masks import TAG

SMALL_WORDS = FUNCTION_WORDS | STYLE_WORDS
_WORD_OR_MARK = regex.compile(rf"{WORD.pattern}|[,.;:?!()\"]")
LETTERS = regex.compile(r"[^\W\d_]+")
_BLANK, _CAPITAL_BLANK, _START = "*", "^", ""
_STEM = 4  # Words that share so many first letters count as forms of one: "rust", "rusting".


def _frame(text: str) -> Counter[str | tuple[str, str]]:
    """The small words and marks, alone and with what stands beside them. Any other word is a blank."""
    tokens = _WORD_OR_MARK.findall(TAG.sub("x", text).lower())
    shown = [_BLANK if token[0].isalpha() and token not in SMALL_WORDS else token for token in tokens]
    frame: Counter[str | tuple[str, str]] = Counter([*shown, *pairwise([_START, *shown])])
    del frame[_BLANK], frame[_BLANK, _BLANK]
    return frame


def shared_style(source: str, candidate: str) -> float:
    """From 0 to 1, where nothing but words of the subject was changed."""
    before, after = _frame(source), _frame(candidate)
    return 1 - ((before - after).total() + (after - before).total()) / max(before.total() + after.total(), 1)


def without_subject(text: str, visible: Collection[str] = SMALL_WORDS) -> str:
    """Turns "So Rex bit [NAME_1], the brute!" into "So ^ * ^, the *!". A placeholder looks like any other name."""

    def blank(word: regex.Match[str]) -> str:
        if word[0].lower() in visible:
            return str(word[0])
        return _CAPITAL_BLANK if word[0][0].isupper() else _BLANK

    return str(LETTERS.sub(blank, PLACEHOLDER.sub(_CAPITAL_BLANK, text)))


def subject_words(text: str) -> list[str]:
    return [word for word in words_of(TAG.sub(" ", text)) if word not in SMALL_WORDS]


def missing_words(text: str, other: str) -> list[str]:
    """The words of `text`'s subject of which `other` has no form."""
    stems = {word[:_STEM] for word in words_of(other)}
    return [word for word in subject_words(text) if word[:_STEM] not in stems]


def copied_share(source: str, candidate: str) -> float:
    """The share of all the source's words and word pairs that the candidate repeats, from 0 to 1."""
    before, after = (words_of(TAG.sub("", text)) for text in (source, candidate))
    in_source, in_candidate = ({*words, *pairwise(words)} for words in (before, after))
    return len(in_source & in_candidate) / max(len(in_source), 1)


def gains(pattern: regex.Pattern[str], before: str, after: str) -> bool:
    return len(pattern.findall(after)) > len(pattern.findall(before))
