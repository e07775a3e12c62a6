"""What a rewrite returns."""

from dataclasses import dataclass, field

from ..vault.vault import Vault


@dataclass(frozen=True, slots=True)
class Scores:
    """Each compares the rewrite with the source as it was once personal data had been hidden."""

    style_distance: float  # the cosine distance of their style vectors
    was_outlier: bool
    is_outlier: bool
    similarity: float  # the MiniLM cosine
    entailment: float | None  # the checker's sureness of the weakest piece; None if the model rewrote nothing
    pieces: int
    fallbacks: int  # the pieces that only the rules changed, if anything did
    quotations: int  # They stay word for word.


@dataclass(frozen=True, slots=True)
class Rewrite:
    text: str = field(repr=False)
    warnings: tuple[str, ...]  # They never quote the text.
    scores: Scores
    vault: Vault  # puts the hidden values back
    pairs: tuple[tuple[str, str], ...] = field(repr=False)  # (before, after) for each piece
    # How sure the checks are of each piece's meaning, up to 1; None for one that the model did not rewrite.
    entailments: tuple[float | None, ...]
    layout: tuple[str, ...] = field(repr=False)  # what stands before each piece, and after the last
