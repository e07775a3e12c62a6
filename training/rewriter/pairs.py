"""Reads and checks the rewriter's teacher corpus. pairs.md gives the format.

python -m training.rewriter.pairs [FILE...]
"""

import argparse
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from reticent.rewrite.checks import numbers
from reticent.text.placeholders import PLACEHOLDER

FOLDERS = [Path(__file__).parent / name for name in ("pairs", "close", "long", "mixed")]  # in the order of training
MARK = "# Model-written."


class Pair(NamedTuple):
    source: str
    target: str
    previous: str  # the source of the line before; empty at the start of a passage
    place: str  # "examples.txt:3"


def read_pairs(path: Path) -> Iterator[Pair]:
    """The pairs of one file. Raises ValueError at a line that is no pair."""
    text = path.read_text("utf-8")
    if not text.startswith(MARK):
        raise ValueError(f"{path.name}:1: the file must start with '{MARK}'")
    previous = ""
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            previous = ""
        elif not line.startswith("# "):
            sides = [side.strip() for side in line.split("\t")]
            if len(sides) != 2 or not all(sides):
                raise ValueError(f"{path.name}:{number}: expected a source, one tab and a target")
            yield Pair(sides[0], sides[1], previous, f"{path.name}:{number}")
            previous = sides[0]


def _quantities(text: str) -> set[str]:
    # "One" and "first" are mostly figures of speech ("no one", "at first"), so 1 counts only as a digit.
    text = PLACEHOLDER.sub(" ; ", text)
    return numbers(text) - (set() if re.search(r"(?<!\d)1(?!\d)", text) else {"1"})


def _placeholders(text: str) -> set[str]:
    return {match[0] for match in PLACEHOLDER.finditer(text)}


def _quotations(text: str) -> list[str]:
    return sorted(re.findall(r'["“]([^"“”]*)["”]', text))


_MUST_STAY: dict[str, Callable[[str], object]] = {
    "numbers": _quantities,
    "placeholders": _placeholders,
    "quotations": _quotations,
}


def find_faults(pairs: Sequence[Pair]) -> Iterator[str]:
    """A line for each repeated source, and for each thing that a target should have kept and did not."""
    first_places: dict[str, str] = {}
    for pair in pairs:
        first = first_places.setdefault(" ".join(pair.source.casefold().split()), pair.place)
        if first != pair.place:
            yield f"{pair.place}: duplicate of {first}"
        for name, of in _MUST_STAY.items():
            if of(pair.source) != of(pair.target):
                yield f"{pair.place}: the {name} differ"


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description="Count and check the teacher corpus.")
    parser.add_argument("files", nargs="*", type=Path, help="default: every file of the corpus")
    paths = parser.parse_args(arguments).files or [path for one in FOLDERS for path in sorted(one.glob("*.txt"))]
    try:
        pairs = [pair for path in paths for pair in read_pairs(path)]
    except (OSError, ValueError) as error:
        print(error)
        return 1
    faults = list(find_faults(pairs))
    passages = sum(not pair.previous for pair in pairs)
    unchanged = sum(pair.source == pair.target for pair in pairs)
    counts = f"files {len(paths)}, passages {passages}, pairs {len(pairs)}, unchanged {unchanged}, faults {len(faults)}"
    print(*faults, counts, sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
