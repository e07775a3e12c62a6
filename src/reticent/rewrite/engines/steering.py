"""Steers sampling away from the source's style, or toward its terms.

Asked to restate a text, a small model often copies it. A blanket penalty on repeats stops that, and also makes it swap
"dog" for "canine". This penalty falls on small words and commas only. When the model strays instead, a negative
pressure draws it to the terms of the source that it has not written yet.
"""

from collections import Counter
from collections.abc import Callable, Sequence

from ...languages.english.word_classes import LOAD_BEARING_WORDS, NUMBER_WORDS, PERSONS, persons_of
from ..checks import negations, numbers
from ..wording import SMALL_WORDS
from .base import Request

_BANNED = -100.0
_HABIT_PENALTY = 2.0
_NEGATIONS = "not no never cannot nothing nobody none don doesn didn isn aren wasn weren couldn wouldn shouldn".split()
_FREE_CHOICES = {" " + word for word in SMALL_WORDS - LOAD_BEARING_WORDS} | {",", ";", ":", " ("}
_COPIED_RUN = 2  # tokens, after which the next free choice is penalised


class Steering:
    """Gives the logit biases for each step of one answer."""

    def __init__(self, request: Request, encode: Callable[[str], list[int]], decode: Callable[[int], str]) -> None:
        self._pressure, self._pull = max(request.pressure, 0.0), max(-request.pressure, 0.0)
        self._source = encode(" " + request.source) if request.source else []
        self._constant: dict[int, float] = {}  # the biases that hold at every step
        texts = [decode(token) for token in self._source]
        self._free = [at for at, text in enumerate(texts) if text in _FREE_CHOICES and at >= _COPIED_RUN]
        self._terms = Counter(token for token, text in zip(self._source, texts, strict=True) if _starts_term(text))
        if not request.source:
            return
        for word in request.habits:
            # The capitalised form too, or the model dodges the penalty with a capital.
            forms = (encode(form) for form in (" " + word, " " + word.capitalize(), word.capitalize()))
            self._constant |= {tokens[0]: -_HABIT_PENALTY for tokens in forms if len(tokens) == 1}
        for word in _inventions(request.source):
            for token in {*encode(word), *encode(" " + word)} - set(self._source):
                # Without its space, a word in lower case may be the end of another.
                if decode(token) == " " + word or (decode(token) == word and not word.islower()):
                    self._constant[token] = _BANNED

    def biases(self, answer: Sequence[int]) -> dict[int, float]:
        """The bias of each affected token, given the tokens written so far."""
        if self._pull:
            return dict.fromkeys(self._terms - Counter(answer), self._pull) | self._constant
        run = list(answer[-_COPIED_RUN:])
        copies = [self._source[at] for at in self._free if self._source[at - _COPIED_RUN : at] == run]
        return dict.fromkeys(copies if self._pressure else (), -self._pressure) | self._constant


def _starts_term(text: str) -> bool:
    word = text.strip().lower()
    return word == "[" or (text.startswith(" ") and word.isalnum() and " " + word not in _FREE_CHOICES)


def _inventions(source: str) -> list[str]:
    """What the checks would reject in any rewrite of `source`. It is cheaper never to write it."""
    words = [form for person in PERSONS.keys() - persons_of(source) - {"I"} for form in PERSONS[person]]
    if not numbers(source):
        words += NUMBER_WORDS.keys() - {"one"}
    if not negations(source):
        words += _NEGATIONS
    # "He" and "We" also begin names, such as those that the source has.
    capitalised = [word.capitalize() for word in words if word.capitalize() not in source]
    return [*words, *capitalised, *(mark for mark in "[0123456789" if mark not in source)]
