"""Builds a candidate from the sound parts of rejected ones.

A rejected candidate is mostly good swaps and one bad one. Checking a swap costs a tenth of sampling again.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

import regex

from reticent.style.lexicon import FUNCTION_WORDS, LOAD_BEARING_WORDS
from reticent.style.masks import TAG

_TOKEN = regex.compile(rf"{TAG.pattern}|\w+(?:['-]\w+)*|\S")
_WORDS = regex.compile(r"\p{L}[\p{L}' -]*")
_LONGEST = 4  # words on either side of a swap
_MOST_TRIALS = 8


class Swap(NamedTuple):
    start: int
    end: int
    words: str


def salvage(source: str, candidates: Iterable[str], is_faithful: Callable[[str], bool]) -> str:
    """The source with each of the candidates' swaps that leaves it faithful. Those that most agree on come first."""
    votes = Counter(swap for candidate in candidates for swap in _swaps(source, candidate))
    kept: list[Swap] = []
    trials = 0
    for swap in sorted(votes, key=lambda swap: (-votes[swap], swap.start - swap.end)):
        # Swaps that touch were each written beside the source's word, and may not fit beside one another.
        if trials < _MOST_TRIALS and all(swap.end + 1 < other.start or other.end + 1 < swap.start for other in kept):
            trials += 1
            if is_faithful(_apply(source, [*kept, swap])):
                kept.append(swap)
    return _apply(source, kept)


def _apply(source: str, swaps: list[Swap]) -> str:
    for start, end, words in sorted(swaps, reverse=True):
        source = source[:start] + words + source[end:]
    return source


def _swaps(source: str, candidate: str) -> Iterator[Swap]:
    """A few words that stand in for a few others, between the same neighbours."""
    old, new = (list(_TOKEN.finditer(text)) for text in (source, candidate))
    # With "a" and "an" as one, the article anchors a swap, and is then made part of it.
    before, after = (["a" if t[0].lower() == "an" else t[0].lower() for t in tokens] for tokens in (old, new))
    for kind, first, last, new_first, new_last in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if kind != "replace":
            continue
        gone, come = before[first:last], after[new_first:new_last]
        moved = ({*gone} & {*after} | {*come} & {*before}) - FUNCTION_WORDS
        if moved or max(len(gone), len(come)) > _LONGEST or abs(len(gone) - len(come)) > 2:
            continue
        if not LOAD_BEARING_WORDS.isdisjoint(gone + come):
            continue
        article = before[first - 1 : first] == ["a"]
        start, end = old[first - article].start(), old[last - 1].end()
        words = candidate[new[new_first - article].start() : new[new_last - 1].end()]
        if _WORDS.fullmatch(words) and _WORDS.fullmatch(source[start:end]):
            yield Swap(start, end, words)
