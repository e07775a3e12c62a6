"""The file in which an adapter carries the prompt that it was trained on. Reading it needs no torch."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from ..errors import InputError
from ..storage import write_atomic

CARD = "reticent.json"
MEMORY = "memory.safetensors"
SLOT = "{text}"
NEIGHBOUR_SLOT = "{neighbour}"  # a whole turn, for the piece before
FORMS = ("pieces", "passage")
_VERSION = 1


@dataclass(frozen=True, slots=True)
class Voice:
    """A chat with a slot for the text."""

    chat: tuple[tuple[str, str], ...]  # (role, content); the last content holds SLOT
    examples: tuple[str, ...]  # writing in this voice

    @property
    def is_chat(self) -> bool:
        """False for an adapter of BART, which is shown the bare piece and its neighbour."""
        return all(content != NEIGHBOUR_SLOT for _, content in self.chat)

    def messages(self, text: str, neighbour: str = "") -> tuple[tuple[str, str], ...]:
        """The chat that asks for a rewrite of `text`."""
        before = [(role, neighbour if content == NEIGHBOUR_SLOT else content) for role, content in self.chat[:-1]]
        role, content = self.chat[-1]
        return (*(turn for turn in before if turn[1]), (role, content.replace(SLOT, text)))


@dataclass(frozen=True, slots=True)
class Card:
    form: str
    voices: tuple[Voice, ...]
    encoder: str  # that of the memory beside it
    entities: str  # the recogniser that fills the passage form's list
    reasoning: bool = False

    @property
    def is_chat(self) -> bool:
        return self.voices[0].is_chat

    def save(self, folder: Path) -> None:
        write_atomic(folder / CARD, json.dumps({"version": _VERSION} | asdict(self), indent=1).encode())


def read_card(model: str | os.PathLike[str] | None) -> Card | None:
    """None for anything but a folder that `reticent style sft` or `grpo` wrote."""
    path = Path(model or "").expanduser() / CARD
    if not model or not path.is_file():
        return None
    try:
        fields = json.loads(path.read_bytes())
        if fields["version"] != _VERSION:
            raise InputError(f"the adapter in {path.parent} needs a newer reticent, which reads its format")
        voices = tuple(
            Voice(tuple((str(role), str(text)) for role, text in voice["chat"]), (*map(str, voice["examples"]),))
            for voice in fields["voices"]
        )
        if fields["form"] not in FORMS or not voices or any(SLOT not in voice.chat[-1][1] for voice in voices):
            raise ValueError("impossible values")
        return Card(fields["form"], voices, str(fields["encoder"]), str(fields["entities"]), bool(fields["reasoning"]))
    except InputError:
        raise
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"the adapter in {path.parent} has a damaged {CARD}") from error


def memory_of(model: str | os.PathLike[str] | None, encoder: str) -> Path | None:
    """The memory that an adapter was trained with, if it is for this encoder."""
    card, path = read_card(model), Path(model or "").expanduser() / MEMORY
    return path if card and card.encoder == encoder and path.is_file() else None
