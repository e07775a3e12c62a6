"""Reads what the stages learn from: data sets by name or path, the teacher's pairs, and a crowd's texts."""

import warnings
from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError
from ..files.tables import Table, header_key, read_table
from ..text.decoding import read_text_file
from .corpus import Corpus
from .forms import Exercise

DATA_FOLDER = Path("clean_data")
TEXT_COLUMNS = ("review", "text")
AUTHOR_COLUMNS = ("author_id", "author")
_COLUMNS_OF_PIECES = ("neighbour", "voice")  # A stored table of pieces has one of them.
_LONGEST_TEXT = 20_000  # characters
_TABLE_ENDINGS = (".csv", ".tsv", ".xlsx")


def dataset_path(dataset: str, split: str) -> Path:
    """A path, or a name such as yelp for clean_data/yelp_train_split.csv."""
    path, named = Path(dataset).expanduser(), DATA_FOLDER / f"{dataset}_{split}_split.csv"
    if path.is_file():
        return path
    if not named.is_file():
        raise InputError(f"there is no file {dataset}" + ("" if path.suffix else f", nor {named}"))
    return named


def open_table(path: Path, text: str | None = None) -> Table:
    wanted = set(map(header_key, [text] if text else TEXT_COLUMNS))
    return read_table(path, lambda row: not wanted.isdisjoint(map(header_key, row)))


def first_column(table: Table, names: Sequence[str]) -> list[str] | None:
    keys = set(map(header_key, table.header))
    return next((table.column(name) for name in names if header_key(name) in keys), None)


def read_corpus(path: Path, text: str | None, label: str | None = None, *, keep_empty: bool = False) -> Corpus:
    """Without `label`, the usual author columns are looked for, and may be absent."""
    table = open_table(path, text)
    texts = table.column(text) if text else first_column(table, TEXT_COLUMNS)
    if texts is None:
        raise InputError(f"{path} has no column 'review' or 'text'; name the texts' column with --text")
    labels = table.column(label) if label else first_column(table, AUTHOR_COLUMNS)
    groups = first_column(table, ["doc_id"])
    for number, cell in zip(table.row_numbers, texts, strict=True):
        if len(cell) > _LONGEST_TEXT:
            raise InputError(f"{path}: the text in row {number} has more than {_LONGEST_TEXT:,} characters; split it")
    if not any(map(str.strip, texts)):
        raise InputError(f"{path} has no text")
    kept = [at for at, cell in enumerate(texts) if keep_empty or cell.strip()]
    if len(kept) < len(texts):
        warnings.warn(f"{path}: left out {len(texts) - len(kept)} rows that have no text", stacklevel=2)
    return Corpus(
        path.stem,
        [texts[at].replace("\r\n", "\n").strip() for at in kept],
        [_label(labels[at]) for at in kept] if labels else (),
        [groups[at].strip() for at in kept] if groups else (),
        [table.row_numbers[at] for at in kept],
    )


def _label(cell: str) -> str:
    """Spreadsheets and pandas write the author 7 as 7.0."""
    label = cell.strip()
    return label[:-2] if label.endswith(".0") and label[:-2].isdecimal() else label


def require_authors(corpus: Corpus, path: Path) -> None:
    if not corpus.labels:
        raise InputError(f"{path} has no column 'author_id' or 'author'; name the authors' column with --author")
    corpus.require_labels()


def read_pairs(path: Path, form: str) -> list[tuple[Exercise, str]]:
    """Each exercise in a teacher's table, with its answer. `form` is that of the training to come."""
    table = open_table(path, "answer")
    texts, answers = table.column("review"), table.column("answer")
    references, flags = (first_column(table, [name]) for name in ("ref_text", "is_outlier"))
    neighbours = first_column(table, ["neighbour"])
    form_of_table = "passage" if first_column(table, _COLUMNS_OF_PIECES) is None else "pieces"
    if references is not None and form_of_table != form:  # A table without references suits either form.
        raise InputError(f"{path} was not made for form={form}; use the preset that taught it")
    pairs = []
    for at, number in enumerate(table.row_numbers):
        text, answer = texts[at].strip(), answers[at].strip()
        flag = _label(flags[at]).lower() if flags else "0"
        if not text or not answer:
            raise InputError(f"{path}: row {number} has an empty review or answer")
        if flag not in ("0", "1", "false", "true"):
            raise InputError(f"{path}: in row {number}, is_outlier must be 0 or 1")
        reference, neighbour = references[at] if references else "", neighbours[at].strip() if neighbours else ""
        pairs.append((Exercise(text, flag in ("1", "true"), reference, neighbour), answer))
    if not pairs:
        raise InputError(f"{path} has no pairs")
    return pairs


def read_crowd(path: Path, column: str) -> list[str]:
    """The cells of a table's column, the paragraphs of a text file, or those of every such file in a folder."""
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.suffix.lower() in (".txt", ".md", *_TABLE_ENDINGS))
        return [text for file in files for text in read_crowd(file, column)]
    if path.suffix.lower() in _TABLE_ENDINGS:
        return list(read_table(path).column(column))
    text = read_text_file(path).replace("\r\n", "\n").strip()
    separator = "\n\n" if "\n\n" in text else "\n"
    return [part for part in text.split(separator) if part.strip()]
