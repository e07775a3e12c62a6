"""The public functions for files, iterables of texts, columns and data sets."""

import datetime
import os
import tempfile
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from itertools import islice, starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ..errors import InputError, UnknownPlaceholderWarning, require_extra
from ..guard import Guard
from ..settings import as_list
from ..vault.vault import Vault, check_vault
from ..vault.written_dates import Order
from .formats import written_name
from .formats.nested import opened
from .io.locations import Location
from .io.paths import extension_of
from .io.sources import Reading
from .jobs.job import Job, Rewriting
from .jobs.naming import Naming
from .jobs.restoring import restore_files
from .jobs.selection import UNREADABLE, narrow
from .plans.plan import Plan
from .plans.plan_file import read_plan
from .plans.planner import Planner, Table, dropped_paths
from .records.cleaner import Cleaned, Cleaner, Prose
from .records.examining import Cleaning, Examined, RecordExaminer
from .records.paths import picks_of
from .records.record import MAX_DEPTH, Field, Record, Role, Slot, keeps_type
from .records.rewriting import ProseRewriter
from .records.shifting import Shifting
from .records.summary import Summary, Tally
from .risk.report import RiskOptions

if TYPE_CHECKING:
    from ..rewrite.rewriter import Rewriter

Frame = TypeVar("Frame")
_ROWS_AT_ONCE = 2048
_REWRITTEN_TOGETHER = 64  # rows
_PREVIEWED_VALUES, _LONGEST_PREVIEW = 2, 120


class _Session:
    """One call of a public function, which is one disclosure."""

    def __init__(
        self,
        *,
        guard: Guard | None = None,
        vault: Vault | None = None,
        rewriter: "Rewriter | None" = None,
        per_row: bool = False,
        plan: Plan | str | os.PathLike[str] | None = None,
        shift_dates: bool = False,
        person: Iterable[str] = (),
        date_order: str | None = None,
        **options: Any,
    ) -> None:
        # Each option is read more than once, so none may be a generator.
        options = {name: list(value) if isinstance(value, Iterator) else value for name, value in options.items()}
        if date_order not in (None, *Order):
            raise InputError(f"date_order is {' or '.join(Order)}")
        self._shifting = Shifting(shift_dates, tuple(as_list(person)), Order(date_order) if date_order else None)
        self.examiner = RecordExaminer(guard or Guard(), Cleaning(options, per_row, shifting=self._shifting))
        self._vault, self._keeps_values = check_vault(vault), vault is not None
        self._rewriter = ProseRewriter(rewriter) if rewriter else None
        self._cleaner = Cleaner(self.examiner, self._vault, self._keeps_values)
        self._summary = Summary()
        types = self.examiner.guard.settings.known_types
        self._plan = plan if plan is None or isinstance(plan, Plan) else read_plan(plan, types)
        self.retyped: set[tuple[str, ...]] = set()  # the columns of numbers or dates that now hold text
        self._tables: dict[str, Table] = {}

    def job(self, source: Location, target: Location | None, reading: Reading, **more: Any) -> Job:
        rewriter = self._rewriter
        return Job(
            source,
            target,
            self.examiner,
            lambda: nullcontext(self._vault),
            self._keeps_values,
            self._vault.key,
            reading,
            rewriting=Rewriting(lambda: rewriter) if rewriter else None,
            plan=self._plan,
            risk=RiskOptions(person=self._shifting.person),
            **more,
        )

    def examine(self, record: Record, picks: tuple[str, ...] = ()) -> Examined:
        """In memory there is no output to keep a bad row out of, so it is an error."""
        (whole,) = self._opened(record, picks)
        if any(cell.role == Role.OPAQUE for cell in whole.fields):
            raise InputError(f"{whole.where}: {UNREADABLE.partition(';')[0]}; leave its column out")
        examined = self.examiner.examine(whole)
        if examined.problem:
            raise InputError(f"{whole.where}: {examined.problem}")
        self._cleaner.note(examined)
        return examined

    def clean(self, rows: Iterable[tuple[Record, Examined]], picks: tuple[str, ...] = ()) -> None:
        """Changes the records' fields. Their prose goes through the model together."""
        openings: list[Iterator[Record]] = []
        tallies: list[Tally] = []
        waiting: list[tuple[Record, Field, Prose, Tally]] = []
        for record, examined in rows:
            openings.append(self._opened(record, picks))
            whole = next(openings[-1])
            cleaned = self._cleaner.clean(whole, examined)
            tallies.append(cleaned.tally)
            prose = self._cleaner.prose_in(whole, cleaned) if self._rewriter else {}
            waiting += [(whole, whole.fields[index], text, cleaned.tally) for index, text in prose.items()]
            for index, redacted in cleaned.changes.items():
                whole.fields[index].text = redacted.text
                if self._keeps_values:
                    self._vault.note_spellings(redacted)
        if self._rewriter:
            results = self._rewriter.rewrite_together([(text, cell.text, tally) for _, cell, text, tally in waiting])
            for (whole, cell, *_), result in zip(waiting, results, strict=True):
                if isinstance(result, InputError):
                    raise InputError(f"{whole.where}: {result}")
                cell.text = result
        for opening, tally in zip(openings, tallies, strict=True):
            next(opening, None)  # Only now is a cell that holds JSON put together again.
            self._summary.add_tally(tally)

    def clean_rows(self, rows: Iterable[tuple[list[Slot], Record]], picks: tuple[str, ...] = ()) -> list[Field]:
        """Examines all rows before it cleans any, and puts their changes back. Returns the fields that changed."""
        filled = [(slots, empty, [cell for cell, _ in slots]) for slots, empty in rows]
        # The splits of a data set are one table, so that a column is treated alike in all of them.
        planner = Planner(self.examiner, self._plan, picks)
        records = (whole for _, empty, cells in filled for whole in self._opened(Record(cells, empty.number), picks))
        tables = planner.add_file("", records)
        planner.finish()
        self._tables = tables
        for notice in planner.notices():
            self._summary.add_notice(notice)
        examined = [self.examine(Record(cells, empty.number, empty.part), picks) for _, empty, cells in filled]
        changed = []
        for start in range(0, len(filled), _REWRITTEN_TOGETHER):
            group = slice(start, start + _REWRITTEN_TOGETHER)
            before = [((cell, put), cell.text) for slots, *_ in filled[group] for cell, put in slots]
            whole_rows = (Record(cells, empty.number, empty.part) for _, empty, cells in filled[group])
            self.clean(zip(whole_rows, examined[group], strict=True), picks)
            for (cell, put), text in before:
                if cell.text != text:
                    put(cell.text)
                    changed.append(cell)
                    if cell.typed and not keeps_type(text, cell.text):
                        self.retyped.add(cell.path)
        return changed

    @property
    def dropped(self) -> list[str]:
        return [path[0] for path in dropped_paths(self._tables) if len(path) == 1]

    def warn(self) -> None:
        for warning in self._summary.warnings:
            warnings.warn(warning, stacklevel=3)

    def _opened(self, record: Record, picks: tuple[str, ...]) -> Iterator[Record]:
        for whole in opened(record):
            if picks:
                narrow(whole, picks, (whole.number or 1) - 1)
            if table := self._tables.get(""):
                table.assign(whole.fields)
            yield whole


def minimize_file(
    source: str | os.PathLike[str],
    target: str | os.PathLike[str] | None,
    *,
    columns: Iterable[str] = (),
    drop_unreadable: bool = False,
    encoding: str | None = None,
    force: bool = False,
    **options: Any,
) -> Summary:
    """Clean a file or a folder in this process. With None for `target`, only count.

    The options here and below are `guard`, `vault`, `rewriter`, `per_row`, `plan`, `shift_dates`, `person`,
    `date_order`, and those of `Guard.disclosure`.
    """
    reading = Reading(tuple(as_list(columns)), encoding=encoding, drop_unreadable=drop_unreadable)
    output = None if target is None else Location(target)
    return _Session(**options).job(Location(source), output, reading, force=force).run()


@dataclass(repr=False)
class Upload:
    """A file that was cleaned in memory."""

    name: str  # its own, without hidden values
    data: bytes
    summary: Summary
    kept: dict[str, str] = field(default_factory=dict)  # the type of each value that was shared
    # For each column, its first few values, each with what it became
    previews: dict[str, list[tuple[str, str]]] = field(default_factory=dict)

    def add_to_previews(self, column: str, before: str, after: str) -> None:
        preview, before = self.previews.setdefault(column, []), before[:_LONGEST_PREVIEW]
        if len(preview) < _PREVIEWED_VALUES and all(before != shown for shown, _ in preview):
            preview.append((before, after[:_LONGEST_PREVIEW]))


def minimize_upload(name: str, data: bytes, **options: Any) -> Upload:
    """For the page. The file lies in a private temporary folder while it is cleaned, and its name stays off the disk.

    In the summary and in errors it is called "file", with its extension.
    """
    upload = Upload(name, b"", Summary())
    session = _Session(**options)
    naming = Naming(session.examiner)

    class Listing(Cleaner):
        def clean(self, record: Record, examined: Examined, file: str = "") -> Cleaned:
            cleaned = super().clean(record, examined, file)
            for index, decisions in cleaned.decisions.items():
                spans = (decision.span for decision in decisions if decision.shared)
                upload.kept |= {record.fields[index].text[span.start : span.end]: span.type for span in spans}
            for index, cell in enumerate(record.fields):
                if cell.column:
                    after = cleaned.changes[index].text if index in cleaned.changes else cell.text
                    upload.add_to_previews(session.examiner.place(cell), cell.text, after)
            return cleaned

    def make_cleaner(examiner: RecordExaminer, vault: Vault, keeps_values: bool) -> Cleaner:
        cleaner = Listing(examiner, vault, keeps_values)
        naming.use(cleaner, [name])
        return cleaner

    with tempfile.TemporaryDirectory(prefix="reticent-") as folder:
        source, target = (
            Path(folder, "file" + extension_of(name)),
            Path(folder, "clean" + extension_of(written_name(name))),
        )
        source.write_bytes(data)
        job = session.job(Location(source), Location(target), Reading(), make_cleaner=make_cleaner, table_name=name)
        upload.summary = job.run()
        upload.name, upload.data = written_name(naming.cleaned(name)), target.read_bytes()
    return upload


def restore_file(
    source: str | os.PathLike[str],
    target: str | os.PathLike[str],
    vault: Vault,
    *,
    encoding: str | None = None,
    force: bool = False,
) -> None:
    """Put the vault's values back into a cleaned file or folder."""
    reading = Reading(encoding=encoding)
    if unknown := restore_files(source, Location(target), check_vault(vault), reading, None, force).unknown:
        warnings.warn(UnknownPlaceholderWarning.of(unknown), stacklevel=2)


def minimize_texts(texts: Iterable[str | None], **options: Any) -> Iterator[str | None]:
    """One result for each text, as it is asked for. None stays None.

    A list is examined whole before its first result. A stream cannot be, so there a text hides only what it or an
    earlier one has shown to be personal.
    """
    if isinstance(texts, str):
        raise InputError("give an iterable of texts; for one text, use Guard.minimize")
    session = _Session(**options)

    def examined(number: int, text: str | None) -> tuple[Record, Examined] | None:
        if text is None:
            return None
        if not isinstance(text, str):
            raise InputError(f"text {number} must be a str, not {type(text).__name__}")
        record = Record([Field(text, Role.PROSE, "text", picked=True)], number)
        return record, session.examine(record)

    def results() -> Iterator[str | None]:
        waiting: Iterator[tuple[Record, Examined] | None] = starmap(examined, enumerate(texts, 1))
        size = 1
        if isinstance(texts, Collection):
            waiting, size = iter(list(waiting)), _REWRITTEN_TOGETHER
        while group := list(islice(waiting, size)):
            session.clean(filter(None, group))
            yield from (row[0].fields[0].text if row else None for row in group)

    return results()


def _leaves(holder: Any, key: Any, path: tuple[str, ...], depth: int = 0) -> Iterator[tuple[Field, Any]]:
    """The slots of `holder[key]`, which is replaced by a copy if it holds other values."""
    value = holder[key]
    if depth > MAX_DEPTH:
        raise InputError(f"a value is nested deeper than the limit of {MAX_DEPTH} levels")
    if isinstance(value, Mapping):
        holder[key] = value = dict(value)
        for name in value:
            yield from _leaves(value, name, (*path, str(name)), depth + 1)
    elif isinstance(value, bytes):
        raise InputError("a value is bytes; decode it first")
    elif isinstance(value, Iterable) and not isinstance(value, str):
        holder[key] = value = list(value)
        for index in range(len(value)):
            yield from _leaves(value, index, path, depth + 1)
    elif value is not None and not isinstance(value, bool) and value == value:  # NaN is not itself
        typed = not isinstance(value, str)
        text = str(value).removesuffix(".0").removesuffix(" 00:00:00") if typed else value
        yield Field(text, place="text", path=path, typed=typed, picked=not typed), partial(holder.__setitem__, key)


def _as_stored(text: str) -> int | float | datetime.date:
    """For a number or a date that has changed, and still is one."""
    if "-" not in text[1:]:
        return float(text) if "." in text else int(text)
    return (datetime.date if len(text) == len("2024-03-25") else datetime.datetime).fromisoformat(text)


def minimize_column(column: Frame, **options: Any) -> Frame:
    """A pandas or Polars Series, whose name is a hint. If a number or date in it is hidden, it becomes text."""
    series: Any = column
    library = next((base.__module__ for base in type(series).__mro__ if base.__name__ == "Series"), "").split(".")[0]
    if library not in ("pandas", "polars"):
        raise InputError(f"the column must be a pandas or Polars Series, not {type(series).__name__}")
    session, is_pandas = _Session(**options), library == "pandas"
    values = series.astype(object).where(series.notna(), None).tolist() if is_pandas else series.to_list()
    path = (series.name,) if isinstance(series.name, str) and series.name else ()
    rows = [list(_leaves(values, index, path)) for index in range(len(values))]
    putters = {id(cell): put for slots in rows for cell, put in slots}
    changed = session.clean_rows((slots, Record([], number)) for number, slots in enumerate(rows, 1))
    retyped = session.retyped
    for cell, put in (slot for slots in rows for slot in slots):
        if cell.typed and cell.path in retyped:  # One column has one type, so its other numbers become text too.
            put(cell.text)
    for cell in changed:
        if cell.typed and cell.path not in retyped:
            putters[id(cell)](_as_stored(cell.text))
    session.warn()
    result: Frame
    if not changed:
        result = series.copy() if is_pandas else series.clone()
    elif is_pandas:  # by name, since a categorical type would keep the old values
        kind = object if retyped else "category" if series.dtype.name == "category" else series.dtype
        result = type(series)(values, index=series.index, name=series.name, dtype=kind)
    else:
        is_same = not retyped and not any(word in str(series.dtype) for word in ("Enum", "Categorical"))
        result = type(series)(series.name, values, dtype=series.dtype if is_same else None)
    return result


def minimize_dataset(dataset: Frame, columns: Iterable[str] = (), **options: Any) -> Frame:
    """A Hugging Face Dataset or DatasetDict. The result is in memory, so nothing is written to the library's cache."""
    require_extra("files", "pyarrow")
    session, picks = _Session(**options), tuple(as_list(columns))
    given: Any = dataset
    named = given.items() if isinstance(given, dict) else [("", given)]
    splits = {name: _Split(split, picks) for name, split in named}
    rows = ((slots, Record([], number, name)) for name in splits for number, slots in enumerate(splits[name].rows, 1))
    session.clean_rows(rows, picks)
    session.warn()
    cleaned = {name: split.cleaned(session.retyped, session.dropped) for name, split in splits.items()}
    result: Frame = type(given)(cleaned) if isinstance(given, dict) else cleaned[""]  # type: ignore[assignment]
    return result


class _Split:
    """One Dataset, as rows of slots."""

    def __init__(self, dataset: Any, picks: tuple[str, ...]) -> None:
        import pyarrow as pa

        from .formats.arrow import Values

        if not hasattr(dataset, "num_rows") or not hasattr(dataset, "features"):
            raise InputError(f"the data set must be a Dataset or DatasetDict, not {type(dataset).__name__}")
        table, self._dataset = dataset.with_format("arrow")[:], dataset
        batches = [pa.Table.from_batches([batch]) for batch in table.to_batches(_ROWS_AT_ONCE)]
        self._batches = [Values(batch) for batch in batches or [table]]
        rows = [row for values in self._batches for row in values.slots]
        paths = {(name,) for name in table.column_names} | {cell.path for row in rows for cell, _ in row}
        if missing := set(picks).difference(*(picks_of(path, picks) for path in paths)):
            raise InputError(f"the data set has no column '{min(missing)}'")
        # A class label's number is not a value.
        labels = {(name,) for name, feature in dataset.features.items() if hasattr(feature, "int2str")}
        self.rows = [[slot for slot in row if slot[0].path not in labels] for row in rows]

    def cleaned(self, retyped: set[tuple[str, ...]], dropped: list[str]) -> Any:
        import pyarrow as pa

        table = pa.concat_tables(values.table(retyped) for values in self._batches)
        info = self._dataset.info.copy()
        inferred = type(self._dataset.features).from_arrow_schema(table.schema)
        info.features.update({path[0]: inferred[path[0]] for path in retyped if path[0] in inferred})
        whole = type(self._dataset)(table, info=info, split=self._dataset.split)
        absent = [name for name in dropped if name in table.column_names]
        return whole.remove_columns(absent) if absent else whole
