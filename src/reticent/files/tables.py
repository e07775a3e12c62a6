"""A CSV or Excel file as a header and rows of text."""

import csv
import io
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..decoding import read_bytes, read_text_file
from ..errors import InputError


def header_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


@dataclass(frozen=True)
class Table:
    path: Path
    header: list[str]
    rows: list[list[str]] = field(repr=False)
    row_numbers: list[int] = field(repr=False)  # as a spreadsheet shows them

    def column(self, name: str) -> list[str]:
        """Letter case and stray spaces in the header do not matter."""
        places = [place for place, title in enumerate(self.header) if header_key(title) == header_key(name)]
        if len(places) != 1:
            raise InputError(f"{self.path} has {'more than one' if places else 'no'} column '{name}'")
        return [row[places[0]] if places[0] < len(row) else "" for row in self.rows]


def _excel_rows(path: Path) -> list[list[str]]:
    import openpyxl

    data = read_bytes(path)
    try:
        sheet = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets[0]
        return [["" if cell is None else str(cell) for cell in row] for row in sheet.iter_rows(values_only=True)]
    except Exception:  # zip, XML and openpyxl each raise their own
        raise InputError(f"{path} is not an Excel .xlsx file, or it is damaged") from None


def _csv_rows(path: Path) -> list[list[str]]:
    text = re.sub(r"\Asep=.\r?\n", "\n", read_text_file(path))
    head = text[:5000].splitlines()[:6]
    # A header is plain words, so the separator is what splits one of the first lines into the most of them.
    separator = max(
        ",;\t|", key=lambda mark: max((line.count(mark) for line in head if not re.search(r"[\[.]", line)), default=0)
    )
    try:
        return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"{path} is not a readable CSV file: {error}") from None


def read_table(path: str | os.PathLike[str], is_header: Callable[[Sequence[str]], bool] | None = None) -> Table:
    """Empty rows, and titles above the header, are skipped."""
    path = Path(path)
    rows = _excel_rows(path) if path.suffix.lower() in (".xlsx", ".xlsm", ".xls") else _csv_rows(path)
    filled = [(number, row) for number, row in enumerate(rows, 1) if any(cell.strip() for cell in row)]
    if not filled:
        raise InputError(f"{path} is empty")
    is_header = is_header or (lambda row: sum(bool(cell.strip()) for cell in row) > 1)
    first = next((place for place, (_, row) in enumerate(filled[:20]) if is_header(row)), 0)
    body = filled[first + 1 :]
    return Table(
        path, [cell.strip() for cell in filled[first][1]], [row for _, row in body], [number for number, _ in body]
    )
