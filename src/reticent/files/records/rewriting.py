"""Hides the author's style in a record's cleaned prose."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from ...disclosure import Result
from ...errors import InputError
from ...text.placeholders import PLACEHOLDER
from ...vault.vault import Vault
from .cleaner import Prose
from .summary import Counted, Tally

if TYPE_CHECKING:
    from ...rewrite.result import Rewrite
    from ...rewrite.rewriter import Rewriter


class ProseRewriter:
    """With `strict`, a text that could not be wholly rewritten is an InputError. Safe to share between threads."""

    def __init__(self, rewriter: "Rewriter", strict: bool = False) -> None:
        self._rewriter, self._strict = rewriter, strict

    def rewrite_together(
        self, texts: Sequence[tuple[Prose, str, Tally]], advance: Callable[[float], None] | None = None
    ) -> list[str | InputError]:
        """Each text's rewrite, or why it has none. `advance` is told how many characters a step has finished."""
        from ...rewrite.draft import Order

        def step(size: int, done: int, count: int) -> None:
            if advance and done:
                advance(size / count)

        orders = {
            at: Order(
                prose.original,
                Result(cleaned, prose.decisions, Vault(), None, []),
                prose.surrogates,
                partial(step, len(prose.original)),
            )
            for at, (prose, cleaned, _) in enumerate(texts)
            if any(map(str.isalpha, PLACEHOLDER.sub("", cleaned)))
        }
        results: list[str | InputError] = [cleaned for _, cleaned, _ in texts]
        rewrites = self._rewriter.rewrite_together(list(orders.values())) if orders else []
        for at, rewrite in zip(orders, rewrites, strict=True):
            _, cleaned, tally = texts[at]
            results[at] = rewrite if isinstance(rewrite, InputError) else self._checked(rewrite, cleaned, tally)
        return results

    def _checked(self, rewrite: "Rewrite", cleaned: str, tally: Tally) -> str | InputError:
        scores = rewrite.scores
        is_only_quoted = scores.quotations and not scores.pieces
        has_failed = (scores.fallbacks or is_only_quoted) if self._rewriter.uses_model else rewrite.text == cleaned
        if self._strict and has_failed:
            return InputError("a part of it could not be rewritten")
        if rewrite.warnings:
            tally[Counted.NOT_REWRITTEN, "", ""] += 1
        return rewrite.text
