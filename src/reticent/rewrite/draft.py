"""One text on its way through the rewriter: cut into pieces at first, and put together again at the end."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

import regex

from ..disclosure import Result
from ..errors import InputError
from ..languages.identify import is_not_english
from .characters import clean_characters
from .masks import Masks
from .pieces import Code, Piece, Quoted, cut
from .search import PieceResult

ProgressCallback = Callable[[int, int], None]  # (pieces done, pieces in all)
_MOST_WORDS_WITHOUT_STYLE = 3  # A shorter quotation is a term or a title, and not worth a warning.


@dataclass(frozen=True, slots=True, repr=False)
class Order:
    """A text to rewrite. `minimized` is the result of `Guard.minimize(original)`."""

    original: str
    minimized: Result
    keep: Collection[str] = ()
    progress: ProgressCallback | None = None


class Draft:
    """What the text shares, its stand-ins, its kept values and its quotations are tags while the model works."""

    def __init__(self, order: Order) -> None:
        self.order = order
        self._warnings: list[str] = []
        text = clean_characters(order.minimized.text)
        self.masks = Masks(self._kept_values(text))
        self._parts = cut(text, self.masks.mask, self.masks.quote)
        self.pieces = [part for part in self._parts if isinstance(part, Piece)]
        self.source = " ".join(self.masks.unmask(piece.text) for piece in self.pieces)
        self.quotations = [*self.masks.quotations, *(part for part in self._parts if isinstance(part, Quoted))]
        self.results: dict[int, PieceResult] = {}  # by the index of each piece that is done
        if is_not_english(self.source):
            raise InputError("the text does not look like English, and only English can be rewritten")

    def _kept_values(self, text: str) -> dict[str, str]:
        original, minimized = self.order.original, self.order.minimized
        kept = {original[d.span.start : d.span.end]: d.span.type for d in minimized.decisions if d.shared}
        stand_ins = (found.entry for found in minimized.vault.find(minimized.text))
        kept |= {entry.stand_in: entry.type for entry in stand_ins if entry.style == "surrogate"}
        kept = {" ".join(clean_characters(value).split()): kind for value, kind in kept.items()}
        for number, value in enumerate(self.order.keep, 1):
            spellings = regex.findall(regex.escape(value), text, regex.IGNORECASE)
            kept = dict.fromkeys(spellings, "TERM") | kept
            if not spellings and not regex.search(regex.escape(value), original, regex.IGNORECASE):
                self._warnings.append(f"Kept value {number} is neither a type nor in the text.")
        return kept

    def report_progress(self) -> None:
        if self.order.progress:
            self.order.progress(len(self.results), len(self.pieces))

    def pairs(self) -> tuple[tuple[str, str], ...]:
        unmask = self.masks.unmask
        return tuple((unmask(piece.text), unmask(self.results[at].text)) for at, piece in enumerate(self.pieces))

    def layout(self) -> tuple[str, ...]:
        """What stands before each piece, and after the last."""
        gaps: list[list[str]] = [[]]
        for part in self._parts:
            if isinstance(part, Piece):
                gaps.append([])
            else:
                gaps[-1].append(part if isinstance(part, Code) else self.masks.unmask(part))
        return tuple("".join(gap) for gap in gaps)

    def warnings(self, about_pieces: Sequence[str]) -> Iterator[str]:
        yield from (*self._warnings, *about_pieces)
        is_long = any(len(quotation.split()) > _MOST_WORDS_WITHOUT_STYLE for quotation in self.quotations)
        if is_long or (self.quotations and not self.pieces):
            yield "Quotations stay word for word. If one is of your own words, it still shows your style."
        if any(isinstance(part, Code) for part in self._parts):
            yield "Code blocks were not rewritten, and code has a style too."

    def fallback_cause(self, at: int) -> str:
        fault = self.results[at].faults.most_common(1)[0][0]
        return f"{at + 1} of {len(self.pieces)} could not be rewritten (most often a candidate {fault})"

    def fallback_warnings(self) -> Iterator[str]:
        for at, piece in enumerate(self.pieces):
            if self.results[at].entailment is not None:
                continue
            if self.results[at].text == piece.text:
                yield f"Piece {self.fallback_cause(at)}, and is exactly as you wrote it."
            else:
                yield f"Piece {self.fallback_cause(at)}. Only its case, punctuation, spelling and fillers were changed."
