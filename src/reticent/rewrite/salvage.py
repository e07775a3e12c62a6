"""Saves what it can of a failed candidate. Most fail by one edit that touches a term, and the others are sound."""

from difflib import SequenceMatcher

import regex

from .masks import TAG
from .wording import subject_words

_TOKEN = regex.compile(rf" ?(?:{TAG.pattern}|\w+(?:['.,:/-]\w+)*|\S)")  # with the space before it


def with_small_edits(source: str, candidate: str) -> str:
    """The source with those of the candidate's edits that touch nothing but small words and marks."""
    before, after = ([match[0] for match in _TOKEN.finditer(" " + text)] for text in (source, candidate))
    old_words, new_words = ([token.strip().lower() for token in tokens] for tokens in (before, after))
    kept: list[str] = []
    is_edited = False
    for step, start, end, new_start, new_end in SequenceMatcher(None, old_words, new_words, False).get_opcodes():
        old, new = before[start:end], after[new_start:new_end]
        if step == "equal":  # The word after an edit may have gained or lost the capital of a sentence's start.
            kept += [new[0] if is_edited else old[0], *old[1:]]
        else:
            both = " ".join(old + new)
            is_edited = not (subject_words(both) or TAG.search(both) or regex.search(r"\d", both))
            kept += new if is_edited else old
    return "".join(kept).strip()
