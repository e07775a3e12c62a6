"""Reads the judged rewrites. Each folder under judged/ is one round, with its student's candidates."""

import zlib
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent / "judged"
WRONG, SHIFTED, SAME = range(3)
_PARTS = 16


class Judged(NamedTuple):
    score: int
    source: str
    candidate: str

    @property
    def part(self) -> int:
        """All candidates of one source fall in the same part."""
        return zlib.crc32(self.source.encode()) % _PARTS

    @property
    def is_held_out(self) -> bool:
        return self.part == 0


def read_rounds() -> list[list[Judged]]:
    return [
        [row for path in sorted(folder.glob("*.tsv")) for row in _read(path)] for folder in sorted(FOLDER.iterdir())
    ]


def _read(path: Path) -> list[Judged]:
    lines = (line.split("\t") for line in path.read_text("utf-8").splitlines()[1:])
    return [Judged(int(score), source, candidate) for score, source, candidate in lines]
