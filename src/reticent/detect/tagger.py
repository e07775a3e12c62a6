"""The transformer tagger: a label for each word, joined into spans."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from .runtime import session
from .spans import SELF_DESCRIPTIONS, Span
from .tokens import CLS, SEP, Tokens, tokenize

ENTITIES = (
    "O", "NAME", "LOCATION", "ADDRESS", "COMPANY", "DATE", "DOB", "AGE", "SEX",
    "HANDLE", "PHONE", "EMAIL", "SSN", "CREDIT_CARD", "IBAN", "ID", "IP", "SECRET",
)  # fmt: skip
TRAITS = ("O", *SELF_DESCRIPTIONS)
WINDOW = 160
_MARGIN = 16  # pieces at a window's edge that are only context: the next window labels them
# A miss costs more than a false alarm, so a word is tagged well below even odds.
ENTITY_THRESHOLD, TRAIT_THRESHOLD = 0.2, 0.15
_JOINABLE = re.compile(r" {0,2}")


def _windows(tokens: Tokens) -> Iterator[NDArray[np.float32]]:
    """The logits of every word, a window at a time. Windows run singly, so no text can sway another's result."""
    count, done = len(tokens.ids), 0
    firsts = np.ascontiguousarray(tokens.words[:, 0])
    while done < count:
        start = max(0, min(done - _MARGIN, count - WINDOW))
        end = min(start + WINDOW, count)
        inputs = {
            "ids": np.concatenate(([CLS], tokens.ids[start:end], [SEP]))[None],
            "shapes": np.concatenate(([0], tokens.shapes[start:end], [0]))[None],
        }
        logits = session("tagger.onnx").run(None, inputs)[0][0]
        upto = end if end == count else end - _MARGIN
        yield logits[firsts[firsts.searchsorted(done) : firsts.searchsorted(upto)] - start + 1]
        done = upto


def _best(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    """For each word, its likeliest label other than O, and the probability that it is not O."""
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.stack([odds[:, 1:].argmax(axis=1) + 1, 1 - odds[:, 0] / odds.sum(axis=1)], axis=1, dtype=np.float32)


def _join(text: str, tokens: Tokens, best: NDArray[np.float32], names: tuple[str, ...], threshold: float) -> list[Span]:
    spans: list[Span] = []
    tagged = best[:, 1] >= threshold
    for (_, start, end), (label, score) in zip(tokens.words[tagged].tolist(), best[tagged].tolist(), strict=True):
        kind = names[int(label)]
        if spans and spans[-1].type == kind and _JOINABLE.fullmatch(text, spans[-1].end, start):
            last = spans.pop()
            start, score = last.start, max(score, last.score)
        spans.append(Span(start, end, kind, score))
    return spans


def tag(text: str, self_descriptions: bool) -> tuple[list[Span], list[Span]]:
    """Entities, and self-descriptions if asked for. The two lists may overlap."""
    tokens = tokenize(text)
    if not len(tokens.ids):
        return [], []
    entities, traits = [], []
    for logits in _windows(tokens):
        entities.append(_best(logits[:, : len(ENTITIES)]))
        if self_descriptions:
            traits.append(_best(logits[:, len(ENTITIES) :]))
    return (
        _join(text, tokens, np.concatenate(entities), ENTITIES, ENTITY_THRESHOLD),
        _join(text, tokens, np.concatenate(traits), TRAITS, TRAIT_THRESHOLD) if traits else [],
    )
