"""What the embedded engines share: several dialogues written at once, after instructions that are read only once.

A lane is one place in a batch: it holds one dialogue at a time. The opening is the start of a prompt that holds only
the instructions, so every lane can share the network's state after it.
"""

import hashlib
import random
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from ...errors import ReticentError
from ...storage import cache_dir, write_atomic
from .base import Dialogue, Messages, Request, advance, generate_all
from .steering import Steering

CONTEXT = 1024  # the instructions, one piece and its answer
_CHECKSUM_BYTES = 32  # A saved state begins with its SHA-256.


class Reading(NamedTuple):
    """Tokens for a lane to read. What it held from `position` on is dropped first."""

    lane: int
    position: int
    tokens: list[int]


@dataclass(slots=True, repr=False)
class _Lane:
    number: int
    dialogue: Dialogue | None = None
    request: Request | None = None  # None while the lane is free
    prompt: list[int] = field(default_factory=list)
    position: int = 0  # of the first unread token
    unread: list[int] = field(default_factory=list)
    answer: list[int] = field(default_factory=list)
    steering: Steering | None = None
    seeds: random.Random = field(default_factory=random.Random)


class BatchingEngine(ABC):
    """Each lane holds one dialogue at a time. A subclass runs the network and knows its vocabulary."""

    def __init__(self, lanes: int, identity: str) -> None:
        """`identity` names everything on which a saved state depends."""
        self._lanes, self._identity, self._lock = lanes, identity, threading.Lock()
        self._token_text = cache(self._read_token)
        self._state_after = lru_cache(2)(self._load_or_compute_state)

    @abstractmethod
    def _tokenize(self, text: str) -> list[int]: ...

    @abstractmethod
    def _tokenize_chat(self, messages: Messages) -> list[int]: ...

    @abstractmethod
    def _read_token(self, token: int) -> str: ...

    @abstractmethod
    def _text_of(self, tokens: list[int]) -> str | None:
        """None if they stop in the middle of a character."""

    @abstractmethod
    def _is_end(self, token: int) -> bool: ...

    @abstractmethod
    def _clear(self) -> None:
        """Forget every lane and opening."""

    @abstractmethod
    def _compute_state(self, opening: tuple[int, ...]) -> bytes: ...

    @abstractmethod
    def _begin(self, lane: int, opening: tuple[int, ...]) -> None:
        """Make the lane hold the opening alone, from `_state_after`."""

    @abstractmethod
    def _read(self, readings: list[Reading]) -> None: ...

    @abstractmethod
    def _sample(self, reading: int, biases: dict[int, float], temperature: float, seed: int) -> int:
        """The token that follows one of the latest readings, given by its index."""

    def generate(self, request: Request) -> str | None:
        return generate_all(self, [request])[0]

    def interleave(self, dialogues: Iterable[Dialogue]) -> None:
        """Write several dialogues' answers at once. Each call starts from the same state, so that a seed repeats."""
        with self._lock:
            waiting = iter(dialogues)
            lanes = [_Lane(number) for number in range(self._lanes)]
            self._clear()  # Even the order of the cache's cells would change the sums.
            while True:
                for lane in lanes:
                    while not lane.request and (dialogue := next(waiting, None)):
                        lane.dialogue = dialogue
                        self._answer(lane, None)
                busy = [lane for lane in lanes if lane.request]
                if not busy:
                    return
                self._step(busy)

    def _answer(self, lane: _Lane, answer: str | None) -> None:
        """Give the lane's dialogue its answer, and make ready for the next request that fits."""
        assert lane.dialogue
        while request := advance(lane.dialogue, answer):
            prompt, answer = self._tokenize_chat(request.messages), None
            if request.max_tokens > 0 and len(prompt) + request.max_tokens <= CONTEXT:
                self._prepare(lane, request, prompt)
                return
        lane.request = None

    def _prepare(self, lane: _Lane, request: Request, prompt: list[int]) -> None:
        if prompt != lane.prompt:
            opening = self._opening_of(request, prompt)
            self._begin(lane.number, opening)
            lane.prompt, lane.position = prompt, len(opening)
        else:  # another try, which needs only the last token again
            lane.position = len(prompt) - 1
        lane.request, lane.unread, lane.answer = request, prompt[lane.position :], []
        lane.seeds, lane.steering = random.Random(request.seed), Steering(request, self._tokenize, self._token_text)

    def _step(self, lanes: list[_Lane]) -> None:
        """One more token for each lane."""
        self._read([Reading(lane.number, lane.position, lane.unread) for lane in lanes])
        # All are sampled first, because the next request's opening would overwrite the logits.
        tokens = [self._next_token(lane, reading) for reading, lane in enumerate(lanes)]
        for lane, token in zip(lanes, tokens, strict=True):
            assert lane.request
            if self._is_end(token):
                self._answer(lane, self._text_of(lane.answer))
            elif len(lane.answer) + 1 >= lane.request.max_tokens:
                self._answer(lane, None)
            else:
                lane.position += len(lane.unread)
                lane.unread = [token]
                lane.answer.append(token)

    def _next_token(self, lane: _Lane, reading: int) -> int:
        assert lane.request
        assert lane.steering
        return self._sample(
            reading, lane.steering.biases(lane.answer), lane.request.temperature, lane.seeds.getrandbits(31)
        )

    def _opening_of(self, request: Request, prompt: list[int]) -> tuple[int, ...]:
        """What the prompt shares with one that lacks the user's text, and so can be kept for the next."""
        role, content = request.messages[-1]
        ends_in_source = request.source and content.endswith(request.source)
        cue = content.removesuffix(request.source).rstrip() if ends_in_source else ""
        blank = self._tokenize_chat((*request.messages[:-1], (role, cue)))
        pairs = zip(blank, prompt[:-1], strict=False)
        return tuple(token for token, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))

    def _load_or_compute_state(self, opening: tuple[int, ...]) -> bytes:
        """The instructions take seconds to read and hold no user's text, so their state is saved."""
        path = cache_dir() / "prompts" / hashlib.sha256(f"{self._identity} {opening}".encode()).hexdigest()
        with suppress(OSError):
            saved = path.read_bytes()
            checksum, state = saved[:_CHECKSUM_BYTES], saved[_CHECKSUM_BYTES:]
            if hashlib.sha256(state).digest() == checksum:
                return state
        state = self._compute_state(opening)
        with suppress(OSError, ReticentError):  # A read-only cache only costs time.
            write_atomic(path, hashlib.sha256(state).digest() + state)
        return state


def identity_of(path: Path) -> str:
    status = path.stat()
    return f"{path.resolve()} {status.st_size} {status.st_mtime_ns}"
