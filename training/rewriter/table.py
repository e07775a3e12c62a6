"""Turns the teacher corpus into the table that `reticent style sft` reads, with each side as `rewrite` would see it."""

import re
from collections.abc import Iterator
from pathlib import Path

from reticent.rewrite.characters import clean_characters
from reticent.rewrite.checks import find_fault
from reticent.rewrite.pieces import neighbour_for
from reticent.rewrite.quotations import outer_stop
from reticent.rewrite.rules import normalise
from reticent.rewrite.wording import missing_words, subject_words
from reticent.stamp.results import write_table
from training.rewriter.pairs import Pair, read_pairs

_QUOTATION = re.compile(r'"[^"]*"')
# A target with more new words than this took knowledge that the student lacks, and would teach it to invent.
_MOST_NEW_WORDS, _MOST_NEW_SHARE = 2, 0.45


def as_seen(pair: Pair) -> tuple[str, str, str]:
    """The source, the target and the neighbour after the rules, with tags for quotations."""
    tags: dict[str, str] = {}

    def tag(match: re.Match[str]) -> str:
        stop = outer_stop(match[0], match.string[match.end() :])
        return tags.setdefault(match[0], f"[QUOTE_{len(tags) + 1}]") + stop

    sides = pair.source, pair.target, neighbour_for(pair.source, pair.previous)
    source, target, neighbour = (normalise(_QUOTATION.sub(tag, clean_characters(side))) for side in sides)
    return source, target, neighbour


def can_be_learnt(source: str, target: str) -> bool:
    """A target that `rewrite` would reject is no use to learn either."""
    limit = max(_MOST_NEW_WORDS, _MOST_NEW_SHARE * len(subject_words(target)))
    return len(missing_words(target, source)) <= limit and find_fault(source, target) is None


def lessons(folder: Path) -> Iterator[tuple[str, str, str]]:
    seen = (as_seen(pair) for path in sorted(folder.glob("*.txt")) for pair in read_pairs(path))
    return (row for row in seen if can_be_learnt(*row[:2]))


def write_lessons(folder: Path, table: Path) -> None:
    write_table(table, ["review", "answer", "neighbour"], [list(row) for row in lessons(folder)])
