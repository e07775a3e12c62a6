"""What an engine is asked, and the one method that it must have."""

from dataclasses import dataclass, field
from typing import Protocol


@dataclass(frozen=True, slots=True)
class Request:
    """A chat whose next turn is wanted. Only its last message holds the user's text."""

    messages: tuple[tuple[str, str], ...] = field(repr=False)  # (role, content)
    source: str = field(default="", repr=False)  # the wording to steer away from
    pressure: float = 0.0  # how hard to steer, in logits; below 0 it steers toward the source
    habits: frozenset[str] = field(default=frozenset(), repr=False)  # further words to avoid
    temperature: float = 0.5
    max_tokens: int = 128
    seed: int = 0

    def chat(self) -> list[dict[str, str]]:
        return [{"role": role, "content": content} for role, content in self.messages]


class Engine(Protocol):
    """A language model. It may be called from several threads at once."""

    def generate(self, request: Request) -> str | None:
        """Return one sampled answer, or None if it did not end within `max_tokens`."""
