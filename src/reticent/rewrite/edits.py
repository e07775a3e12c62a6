"""Takes a candidate apart into its edits of the source, so that each can be weighed, and kept or undone."""

from collections.abc import Collection
from difflib import SequenceMatcher
from typing import NamedTuple

import regex

from .masks import TAG

_TOKEN = regex.compile(rf" ?(?:{TAG.pattern}|\w+(?:['.,:/-]\w+)*|\S)")  # with the space before it


class Edit(NamedTuple):
    """The tokens of the source that went, and those of the candidate that came in their place."""

    old: range
    new: range


class Edits:
    def __init__(self, source: str, candidate: str) -> None:
        self._spaced = [[match[0] for match in _TOKEN.finditer(" " + text)] for text in (source, candidate)]
        self.before, self.after = ([token.removeprefix(" ") for token in tokens] for tokens in self._spaced)
        old_words, new_words = ([token.lower() for token in tokens] for tokens in (self.before, self.after))
        steps = SequenceMatcher(None, old_words, new_words, autojunk=False).get_opcodes()
        self._steps = [(kind == "equal", Edit(range(a, b), range(c, d))) for kind, a, b, c, d in steps]
        self.all = [edit for is_equal, edit in self._steps if not is_equal]

    def only(self, kept: Collection[Edit]) -> str:
        """The source with these edits, and no others."""
        tokens: list[str] = []
        is_edited = False
        for is_equal, step in self._steps:
            old, new = ([side[at] for at in places] for side, places in zip(self._spaced, step, strict=True))
            if is_equal:  # The word after an edit may have gained or lost the capital of a sentence's start.
                tokens += [new[0] if is_edited else old[0], *old[1:]]
            else:
                is_edited = step in kept
                tokens += new if is_edited else old
        return "".join(tokens).strip()
