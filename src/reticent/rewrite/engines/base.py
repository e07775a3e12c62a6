"""What an engine is asked, and the one method that it must have."""

from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

Messages = tuple[tuple[str, str], ...]  # (role, content)


@dataclass(frozen=True, slots=True)
class Request:
    """A chat whose next turn is wanted. Only its last message holds the user's text."""

    messages: Messages = field(repr=False)
    source: str = field(default="", repr=False)  # the piece, which steers the sampling
    pressure: float = 0.0  # in logits: away from the source's small words, or below 0 toward its terms
    habits: frozenset[str] = field(default=frozenset(), repr=False)  # pet words to avoid
    temperature: float = 0.5
    max_tokens: int = 128
    seed: int = 0

    def chat(self) -> list[dict[str, str]]:
        return [{"role": role, "content": content} for role, content in self.messages]


class Engine(Protocol):
    """A language model. It may be called from several threads at once."""

    def generate(self, request: Request) -> str | None:
        """Return one sampled answer, or None if it did not end within `max_tokens`."""


# Yields a request, is sent its answer, and goes on until it has asked enough.
Dialogue = Generator[Request, str | None, None]


def hold_dialogues(engine: Engine, dialogues: Iterable[Dialogue]) -> None:
    """Run each to its end: side by side if the engine has an `interleave` method, else one after another."""
    if hasattr(engine, "interleave"):
        engine.interleave(dialogues)
        return
    for dialogue in dialogues:
        request = advance(dialogue, None)
        while request:
            request = advance(dialogue, engine.generate(request))


def advance(dialogue: Dialogue, answer: str | None) -> Request | None:
    """The dialogue's next request, or None at its end. The first call has no answer to give."""
    try:
        return dialogue.send(answer)
    except StopIteration:
        return None


def generate_all(engine: Engine, requests: Sequence[Request]) -> list[str | None]:
    answers: list[str | None] = [None] * len(requests)

    def ask(at: int) -> Dialogue:
        answers[at] = yield requests[at]

    hold_dialogues(engine, map(ask, range(len(requests))))
    return answers


@dataclass(frozen=True, slots=True)
class Watched:
    """An engine that shows each request and its answer to `watch`."""

    engine: Engine
    watch: Callable[[Request, str | None], object]

    def generate(self, request: Request) -> str | None:
        return generate_all(self, [request])[0]

    def interleave(self, dialogues: Iterable[Dialogue]) -> None:
        hold_dialogues(self.engine, map(self._relay, dialogues))

    def _relay(self, dialogue: Dialogue) -> Dialogue:
        request = advance(dialogue, None)
        while request:
            answer = yield request
            self.watch(request, answer)
            request = advance(dialogue, answer)
