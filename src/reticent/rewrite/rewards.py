"""Ranks a piece's candidates by what they hide: away from the author's style, and toward the crowd's."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..languages.english.word_classes import STYLE_WORDS, words_of
from .pieces import sentences_of
from .style.encoders import Encoder, distances, windows
from .style.memory import StyleMemory, Vectors
from .wording import shared_style

_PASSAGE = 150  # words of past writing for each style vector
_MOST_HABITS = 80
_SHORTEST_HABIT = 4  # letters
_EVEN_LENGTHS = range(8, 21)  # words in a sentence
# The weights of the terms of privacy. That of the distance from the author's style is 1.
_NEW_STYLE_WEIGHT, _REFERENCE_WEIGHT, _CROWD_WEIGHT, _LENGTH_WEIGHT, _HABIT_WEIGHT = 1, 0.5, 0.25, 0.5, 4
_SCALED_RADIUS = 0.5  # Distances are scaled to give the memory's local radius this size, whatever the encoder.


def unevenness(text: str) -> float:
    """The words by which its sentences are too long or too short, as a share of all. Length tells writers apart."""
    lengths = [len(sentence.split()) for sentence in sentences_of(text.strip())]
    misses = (max(_EVEN_LENGTHS[0] - length, length - _EVEN_LENGTHS[-1], 0) for length in lengths)
    return min(sum(misses) / max(sum(lengths), 1), 1.0)


@dataclass(frozen=True, slots=True, repr=False)
class OwnWriting:
    """What a rewrite should not resemble: the style and the pet words of the user's past writing."""

    vector: Vectors
    habits: frozenset[str]

    @classmethod
    def of(cls, texts: Sequence[str], encoder: Encoder) -> "OwnWriting":
        passages = [passage for text in texts for passage in windows(text, _PASSAGE)]
        words = (word for passage in passages for word in words_of(passage))
        # Free choices only. A frequent noun is the writer's subject, and avoiding it would change the meaning.
        free = (word for word in words if word in STYLE_WORDS or word.endswith("ly"))
        counts = Counter(word for word in free if len(word) >= _SHORTEST_HABIT)
        habits = frozenset(word for word, count in counts.most_common(_MOST_HABITS) if count > 1)
        return cls(encoder.encode(passages).mean(axis=0), habits)


@dataclass(frozen=True, slots=True, repr=False)
class Reward:
    """The reward for the pieces of one text."""

    encoder: Encoder
    memory: StyleMemory
    author: Vectors  # the style of the whole source
    reference: Vectors  # the style that the memory chose for it
    is_outlier: bool
    own: OwnWriting | None = None

    def __call__(self, source: str, candidate: str) -> float:
        vector = self.encoder.encode([candidate])
        to_author, to_reference = distances(vector, np.stack([self.author, self.reference]))[0]
        standing = self.memory.standing(vector[0])
        crowd = standing.similarity + (0.0 if self.is_outlier else standing.closeness)  # STAMP's r_GSM
        scale = _SCALED_RADIUS / self.memory.radii.local
        privacy = (
            _NEW_STYLE_WEIGHT * (1 - shared_style(source, candidate))
            + scale * (to_author - _REFERENCE_WEIGHT * to_reference)
            + _CROWD_WEIGHT * crowd
            - _LENGTH_WEIGHT * unevenness(candidate)
        )
        if self.own:
            words = words_of(candidate)
            privacy += scale * distances(vector, self.own.vector[None])[0, 0]
            privacy -= _HABIT_WEIGHT * sum(word in self.own.habits for word in words) / max(len(words), 1)
        return float(privacy)
