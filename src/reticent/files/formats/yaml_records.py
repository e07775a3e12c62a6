"""YAML. PyYAML's parser only finds the values, and builds no objects, so no tag can run code.

Changed values are spliced in, so comments, anchors, order and layout stay as they were written.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

import yaml

from ...text.splice import Splice
from ..io.sources import FileRefusedError, Source, TextFile
from ..records.record import MAX_DEPTH, Field, Record, Role, Slot, edit, edit_record
from .attachments import EMBEDDED
from .yaml_scalars import BLOCK_HEADER, BLOCKS, LOADER, PLAIN, Scalar

_BINARY_TAG = "tag:yaml.org,2002:binary"
_CONSTANT = re.compile(r"(?i:true|false|null|~|<<)")
_COMMENT = re.compile("#([^\r\n\x85\u2028\u2029]*)")


@dataclass
class _Open:
    """A mapping or a list that has begun and not yet ended."""

    path: tuple[str, ...]  # the keys that lead to it
    is_list: bool
    is_in_brackets: bool
    key: str | None = None  # whose value comes next

    @property
    def awaits_key(self) -> bool:
        return not self.is_list and self.key is None

    @property
    def inner_path(self) -> tuple[str, ...]:
        return (*self.path, self.key) if self.key else self.path

    def advance(self, text: str = "") -> None:
        """One of its keys or values has been read."""
        self.key = text if self.awaits_key else None


class _Document:
    def __init__(self, text: str, restoring: bool) -> None:
        self.splice, self._text, self._restoring = Splice(text), text, restoring
        self.outside: list[Slot] = []  # all that lies in no row
        self._anchors: dict[str, list[int]] = {}  # where each name is defined or used

    def rows(self) -> Iterator[list[Slot]]:
        """A row is a mapping in an outermost list."""
        tokens = self._scalar_tokens()
        around: list[_Open] = [_Open((), is_list=True, is_in_brackets=False)]  # The file is a list of documents.
        row: list[Slot] = []
        for event in yaml.parse(self._text, LOADER):
            lists = sum(collection.is_list for collection in around[1:])
            if isinstance(event, yaml.CollectionStartEvent):
                if len(around) > MAX_DEPTH:
                    raise FileRefusedError(f"it is nested deeper than the limit of {MAX_DEPTH} levels")
                is_list = isinstance(event, yaml.SequenceStartEvent)
                around.append(_Open(around[-1].inner_path, is_list, bool(event.flow_style)))
            elif isinstance(event, yaml.CollectionEndEvent):
                closed = around.pop()
                around[-1].advance()
                if row and lists == 1 and (closed.is_list or around[-1].is_list):
                    yield row
                    row = []
            elif isinstance(event, yaml.ScalarEvent):
                if event.value or event.style:  # A value that is left out has no token.
                    (row if lists else self.outside).extend(self._slot(event, next(tokens), around[-1]))
                around[-1].advance(event.value)
            elif isinstance(event, yaml.AliasEvent):
                around[-1].advance()
        next(tokens, None)  # This reads the comments below the last value.
        self.outside += [
            (Field(name, Role.IDENTIFIER, "keys"), partial(self._rename_anchor, name)) for name in self._anchors
        ]

    def _slot(self, event: Any, token: Any, parent: _Open) -> Iterator[Slot]:
        start, style, text = token.start_mark.index, event.style or PLAIN, event.value
        if style == PLAIN and _CONSTANT.fullmatch(text):
            return
        if parent.awaits_key:
            found = Field(text, Role.LABEL, "keys")
        else:
            is_binary = event.tag == _BINARY_TAG or EMBEDDED.match(text)
            found = Field(text, Role.OPAQUE if is_binary else Role.CELL, "text", parent.inner_path)
        found.escaped = style == PLAIN  # The vault notes that, so that restoring can take our quotes off again.
        scalar = Scalar(self._text[start : token.end_mark.index], start, text, style, parent.is_in_brackets)
        yield found, partial(scalar.put, self.splice, found, self._restoring)

    def _scalar_tokens(self) -> Iterator[Any]:
        """On its way, it gathers what the parser's events leave out: comments, anchors and tags."""
        position = 0
        tokens: Iterator[Any] = yaml.scan(self._text, LOADER)  # The stubs let a token lack its marks; none does.
        for token in tokens:
            start, end = token.start_mark.index, token.end_mark.index
            self._add_comments(position, start)
            position = max(position, end)
            if isinstance(token, yaml.AnchorToken | yaml.AliasToken):
                self._anchors.setdefault(token.value, []).append(start + 1)
            elif isinstance(token, yaml.TagToken | yaml.DirectiveToken):
                self.outside.append((Field(self._text[start:end], Role.IDENTIFIER, "keys"), _refuse_tag))
            elif isinstance(token, yaml.ScalarToken):
                if token.style in BLOCKS and (header := BLOCK_HEADER.match(self._text, start)):
                    self._add_comments(*header.span())
                yield token

    def _add_comments(self, start: int, end: int) -> None:
        def put(comment: re.Match[str], text: str) -> None:
            self.splice.put(*comment.span(1), " ".join(text.splitlines()))

        comments = _COMMENT.finditer(self._text, start, end)
        self.outside += [(Field(comment[1], Role.NOTE, "comments"), partial(put, comment)) for comment in comments]

    def _rename_anchor(self, old: str, new: str) -> None:
        """Its name cannot hold brackets, and restoring knows a keyed placeholder without them."""
        for start in self._anchors[old]:
            self.splice.put(start, start + len(old), re.sub(r"[^A-Za-z0-9_-]", "", new) or "_")


def _refuse_tag(_: str) -> None:
    raise FileRefusedError("a YAML tag holds personal data; change it")


def walk(source: Source, target: IO[bytes] | None) -> Iterator[Record]:
    with TextFile(source, target) as file:
        document = _Document(file.read(), source.reading.restoring)
        try:
            rows = list(document.rows())
        except (yaml.YAMLError, UnicodeError) as error:  # Its message quotes the file.
            mark = getattr(error, "problem_mark", None)
            where = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
            raise FileRefusedError(f"it is not valid YAML{where}; to clean it as text, add --format txt") from None
        for number, row in enumerate(rows, 1):
            yield from edit_record(row, Record([], number, is_data=True))
        yield from edit(document.outside)
        file.write(str(document.splice))
