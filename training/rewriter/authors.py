"""The passages of invented authors, which the student practises on and the author classifier learns from."""

from pathlib import Path

from reticent.stamp.corpus import Corpus

FOLDER = Path(__file__).parent / "authors"


def read_authors() -> Corpus:
    """Each file is one author: a comment, and then a passage on each line."""
    rows = [
        (line, path.stem) for path in sorted(FOLDER.glob("*.txt")) for line in path.read_text("utf-8").splitlines()[1:]
    ]
    texts, authors = zip(*(row for row in rows if row[0].strip()), strict=True)
    return Corpus("authors", list(texts), list(authors))
