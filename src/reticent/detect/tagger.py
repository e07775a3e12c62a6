"""The transformer tagger: a label for each word, joined into spans."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from .runtime import session
from .spans import SELF_DESCRIPTIONS, Span
from .tokens import CLS, SEP, tokenize

ENTITIES = (
    "O", "NAME", "LOCATION", "ADDRESS", "COMPANY", "DATE", "DOB", "AGE", "SEX",
    "HANDLE", "PHONE", "EMAIL", "SSN", "CREDIT_CARD", "IBAN", "ID", "IP", "SECRET",
)  # fmt: skip
TRAITS = ("O", *SELF_DESCRIPTIONS)
WINDOW = 160
_MARGIN = 16  # pieces at a window's edge that are only context: the next window labels them
# A miss costs more than a false alarm, so a word is tagged well below even odds.
ENTITY_THRESHOLD, TRAIT_THRESHOLD = 0.12, 0.15
# Taking a name for a town, or an illness for part of a job, would hand it to recipients that should not get it.
_CAUTION = {"NAME": 1.7, "ADDRESS": 1.5, "ID": 1.5, "HEALTH": 4, "ORIENTATION": 4, "BELIEF": 4}
_KIN = {"DATE": "date", "DOB": "date", **dict.fromkeys(("PHONE", "SSN", "CREDIT_CARD", "IBAN", "ID"), "number")}
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_JOINABLE = re.compile(r" {0,2}")


def _windows(text: str) -> Iterator[tuple[NDArray[np.int64], NDArray[np.float32]]]:
    """Every word and its logits, a window at a time. Windows run singly, so no text can sway another's result."""
    tokens = tokenize(text)
    count, done = len(tokens.ids), 0
    firsts = np.ascontiguousarray(tokens.words[:, 0])
    while done < count:
        start = max(0, min(done - _MARGIN, count - WINDOW))
        end = min(start + WINDOW, count)
        upto = end if end == count else end - _MARGIN
        words = tokens.words[firsts.searchsorted(done) : firsts.searchsorted(upto)]
        done = upto
        if not len(words) or not _LETTER_OR_DIGIT.search(text, words[0, 1], words[-1, 2]):  # such as a ruled line
            continue
        inputs = {
            "ids": np.concatenate(([CLS], tokens.ids[start:end], [SEP]))[None],
            "shapes": np.concatenate(([0], tokens.shapes[start:end], [0]))[None],
        }
        logits = session("tagger.onnx").run(None, inputs)[0][0]
        yield words, logits[words[:, 0] - start + 1]


def _probabilities(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    probabilities: NDArray[np.float32] = odds / odds.sum(axis=1, keepdims=True)
    return probabilities


class _Spans:
    """Joins tagged words into spans. Neighbours of like types are one value, and vote on its type."""

    def __init__(self, text: str, names: tuple[str, ...], threshold: float) -> None:
        self._text, self._names, self._threshold = text, names, threshold
        self._caution = np.array([0, *(_CAUTION.get(name, 1) for name in names[1:])], np.float32)
        self._votes = np.zeros(len(names), np.float32)
        self.spans: list[Span] = []

    def _continues(self, start: int, kind: str) -> bool:
        last = self.spans[-1]
        if not _JOINABLE.fullmatch(self._text, last.end, start):
            return False
        is_house_number = last.type == "ADDRESS" and last.end - last.start < 4
        return _KIN.get(last.type, last.type) == _KIN.get(kind, kind) or (is_house_number and kind == "LOCATION")

    def add(self, words: NDArray[np.int64], logits: NDArray[np.float32]) -> None:
        probabilities = _probabilities(logits)
        tagged = 1 - probabilities[:, 0] >= self._threshold
        for (_, start, end), word in zip(words[tagged].tolist(), probabilities[tagged], strict=True):
            votes, score = word * self._caution, 1 - float(word[0])
            kind = self._names[votes.argmax()]
            if self.spans and self._continues(start, kind):
                last = self.spans.pop()
                start, score, votes = last.start, max(score, last.score), votes + self._votes
                kind = self._names[votes.argmax()] if kind in _KIN else last.type
            self._votes = votes
            self.spans.append(Span(start, end, kind, score))


def tag(text: str, self_descriptions: bool) -> tuple[list[Span], list[Span]]:
    """Entities, and self-descriptions if asked for. The two lists may overlap."""
    entities, traits = _Spans(text, ENTITIES, ENTITY_THRESHOLD), _Spans(text, TRAITS, TRAIT_THRESHOLD)
    for words, logits in _windows(text):
        entities.add(words, logits[:, : len(ENTITIES)])
        if self_descriptions:
            traits.add(words, logits[:, len(ENTITIES) :])
    return entities.spans, traits.spans
