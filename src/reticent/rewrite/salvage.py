"""Saves what it can of a failed candidate. Most fail by one edit, and the others are sound."""

from collections.abc import Iterator

from .edit_risk import shipped_edit_risk
from .edits import Edit, Edits
from .wording import missing_words

_MOST_UNDONE = 8  # A candidate with more bad edits has little to save.


def with_fewer_edits(source: str, candidate: str) -> Iterator[str]:
    """The candidate without its worst edit, then without the worst that is left, and so on. One edit always stays.

    None has a term that the source lacks. "Canine" for "dog" hides no style, so it is worth no risk at all.
    """
    edits = Edits(source, candidate)
    # Undoing one half of a move makes the other half a loss, so the risks are weighed anew each time.
    for _ in range(_MOST_UNDONE):
        risks = dict(zip(edits.all, shipped_edit_risk().of_each(edits), strict=True))
        if len(risks) < 2:
            return
        worst = max(risks, key=lambda edit: (_adds_a_term(edits, edit), risks[edit]))
        candidate = edits.only([edit for edit in edits.all if edit != worst])
        if not missing_words(candidate, source):
            yield candidate
        edits = Edits(source, candidate)


def _adds_a_term(edits: Edits, edit: Edit) -> bool:
    return bool(missing_words(" ".join(edits.after[edit.new.start : edit.new.stop]), " ".join(edits.before)))
