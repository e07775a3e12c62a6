"""The two forms of training: on whole passages as published, or on the pieces and prompt of `reticent rewrite`."""

import random
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce
from typing import Any, TypeVar

import numpy as np

from ..errors import InputError, LanguageWarning
from ..guard import Guard
from ..languages.identify import is_not_english
from ..rewrite.card import SLOT, Card, Voice
from ..rewrite.characters import clean_characters
from ..rewrite.checker import Checker
from ..rewrite.checks import COPIED, find_fault
from ..rewrite.engines import Request
from ..rewrite.fitting import by_rules, fit
from ..rewrite.masks import Masks
from ..rewrite.pieces import Piece, cut
from ..rewrite.pool import fault_in_place
from ..rewrite.prompt import BARE_VOICE, CHAT_VOICE
from ..rewrite.rules import normalise
from ..rewrite.search import UNSURE, least_sureness, make_request, next_pressure
from ..rewrite.style.encoders import load_encoder
from ..rewrite.style.memory import StyleMemory, Vectors
from ..settings import Settings
from . import passage_prompt, runtime
from .config import Config
from .corpus import Corpus
from .entities import Recogniser, load_recogniser

_Example = TypeVar("_Example")
_REMEMBERED_VERDICTS = 1024
_TEACHERS_PRESSURE = 4.5  # A chat model that is not steered mostly copies, and a copy teaches nothing.
_CROWD = 5000  # the most passages that are cut into pieces
_SHORTEST_PIECE = 5  # words: a shorter one has no other wording to learn


@dataclass(frozen=True, repr=False)
class Exercise:
    """A text that the student is to rewrite, with what the style memory knows about it."""

    text: str
    is_outlier: bool = False
    reference: str = ""
    neighbour: str = ""
    author: str = ""
    style: Vectors | None = None  # that of the whole passage
    piece: Piece | None = None


class Form:
    """Turns a corpus into exercises, exercises into prompts, and answers into rewrites. Models load on first use."""

    def __init__(self, config: Config) -> None:
        self.config, self.in_pieces = config, config.form == "pieces"
        self.encoder = load_encoder(config.encoder)

    @cached_property
    def entities(self) -> Recogniser:
        return load_recogniser(self.config.entities)

    @cached_property
    def sureness(self) -> Callable[[str, str], float]:
        """The checker's. It is slow, and a group of samples often repeats itself."""
        return lru_cache(_REMEMBERED_VERDICTS)(Checker().sureness)

    @cached_property
    def plain_fault(self) -> Callable[[Piece | None, str, str], str | None]:
        """One that can be told without the checker. Two terms of the reward ask for it."""
        return lru_cache(_REMEMBERED_VERDICTS)(_plain_fault)

    @cached_property
    def voice(self) -> Voice:
        """What the student is shown of a piece."""
        return BARE_VOICE if self.in_pieces and runtime.is_seq2seq(self.config.student) else CHAT_VOICE

    @cached_property
    def guard(self) -> Guard:
        return Guard(Settings(other_languages=True))

    def hide(self, text: str) -> str:
        with warnings.catch_warnings(action="ignore", category=LanguageWarning):
            return self.guard.minimize(clean_characters(text)).text

    def exercises(self, corpus: Corpus, limit: int) -> tuple[StyleMemory, list[Exercise]]:
        """A seeded sample, and the memory of its texts. A larger `limit` gives the same sources first."""
        shuffle = random.Random(self.config.seed).shuffle
        rows = [row for row, text in enumerate(corpus.texts) if text.strip()]
        shuffle(rows)
        rows = rows[: _CROWD if self.in_pieces else limit]
        if not rows:
            raise InputError(f"{corpus.name} has no text")
        prepare = self.hide if self.in_pieces else passage_prompt.without_blank_lines
        texts = [prepare(corpus.texts[row]) for row in rows]
        vectors = self.encoder.encode(texts)
        memory = StyleMemory.from_vectors(vectors, texts, self.encoder)
        if not self.in_pieces:  # They go into the prompts for other people's texts.
            memory.texts = [self.hide(text) for text in memory.texts]

        units: list[tuple[int, Piece | None]] = [(at, None) for at in range(len(texts))]
        if self.in_pieces:
            units = [(at, piece) for at, text in enumerate(texts) for piece in _pieces(text)]
            shuffle(units)
        exercises = []
        for at, piece in units[:limit]:
            exercise = self.place(by_rules(piece) if piece else texts[at], vectors[at], memory, rows[at])
            author = corpus.labels[rows[at]] if corpus.labels else ""
            neighbour = normalise(piece.neighbour) if piece else ""
            exercises.append(replace(exercise, piece=piece, author=author, neighbour=neighbour))
        if not exercises:
            raise InputError(f"{corpus.name} has no English sentence of {_SHORTEST_PIECE} words or more")
        return memory, exercises

    def place(self, text: str, style: Vectors, memory: StyleMemory, draw: int) -> Exercise:
        """Ask the memory whether the text's author stands out, and which style to take on."""
        rng = np.random.default_rng([self.config.seed, draw]) if self.config.draw_reference else None
        node = memory.reference(style, rng)
        return Exercise(text, memory.standing(style).is_outlier, memory.texts[node], style=style)

    def student_request(self, exercise: Exercise) -> Request:
        if self.in_pieces:
            return make_request(self.voice, exercise.text, exercise.neighbour, seed=self.config.seed)
        entities, reasoning = self.entities(exercise.text), self.config.reasoning
        return Request(
            passage_prompt.student_chat(
                exercise.text, entities, exercise.is_outlier, exercise.reference, reasoning=reasoning
            )
        )

    def teacher_request(self, exercise: Exercise, faults: Sequence[str | None]) -> Request:
        """The request that follows the attempts which had these faults."""
        pressure = reduce(next_pressure, faults, _TEACHERS_PRESSURE)
        request = make_request(CHAT_VOICE, exercise.text, seed=self.config.seed, attempt=len(faults), pressure=pressure)
        if self.in_pieces:
            return request
        chat = passage_prompt.teacher_chat(exercise.text, exercise.reference, request.seed)
        return Request(chat, temperature=0.8, max_tokens=max(512, len(exercise.text) // 3), seed=request.seed)

    def read(self, answer: str, exercise: Exercise, *, reasoning: bool = False) -> str:
        """The rewrite in a model's answer."""
        if exercise.piece and answer.strip():
            return fit(answer, exercise.text, exercise.piece)
        return passage_prompt.extract(answer, exercise.text, reasoning=reasoning)

    def fault(self, exercise: Exercise, rewrite: str, voice: Voice, *, may_copy: bool = False) -> str | None:
        """Why `reticent rewrite` would reject it from a model with this voice."""
        fault = self.plain_fault(exercise.piece, exercise.text, rewrite)
        if fault is None or (fault == COPIED and may_copy):
            return UNSURE if self.sureness(exercise.text, rewrite) < least_sureness(voice) else fault
        return fault

    def card(self, memory: StyleMemory | None) -> Card:
        if self.in_pieces:
            voice = self.voice
        else:  # `rewrite` hides the entities itself, and shows no reference.
            voice = Voice(passage_prompt.student_chat(SLOT, (), False, "", reasoning=False), CHAT_VOICE.examples)
        encoder = memory.encoder_name if memory else self.config.encoder
        return Card(self.config.form, (voice,), encoder, self.config.entities, self.config.reasoning)


def _plain_fault(piece: Piece | None, source: str, rewrite: str) -> str | None:
    return fault_in_place(piece, source, rewrite) if piece else find_fault(source, rewrite)


def _pieces(text: str) -> list[Piece]:
    masks = Masks({})
    pieces = (part for part in cut(text, masks.mask, masks.quote) if isinstance(part, Piece))
    return [piece for piece in pieces if len(piece.text.split()) >= _SHORTEST_PIECE and not is_not_english(piece.text)]


def in_even_batches(examples: Sequence[_Example], lengths: Sequence[Any], size: int, seed: int) -> list[_Example]:
    """A shuffled order in which the examples of a batch have like lengths, and so need little padding."""
    order = sorted(range(len(examples)), key=lengths.__getitem__)
    whole = len(order) - len(order) % size
    batches = [order[start : start + size] for start in range(0, whole, size)]
    random.Random(seed).shuffle(batches)
    return [examples[at] for batch in (*batches, order[whole:]) for at in batch]
