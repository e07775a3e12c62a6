"""Rewrites on a thread of their own, so that they hold up nothing else."""

import asyncio
import threading
from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from ..errors import ReticentError
from .limits import Lane, Refusal

if TYPE_CHECKING:
    from ..style.result import Rewrite
    from ..style.rewriter import Rewriter

MAX_CHARACTERS = 20_000
Progress = Callable[[int, int], None]
Work = Callable[["Rewriter", Progress], "Rewrite"]


class Rewriting:
    """`build` is called at the first rewrite, since it loads large models."""

    def __init__(self, build: Callable[[], "Rewriter"], lane: Lane) -> None:
        self._build, self._lane = build, lane
        self._rewriter: Rewriter | None = None

    def start(
        self, text: str, work: Work, with_risk: bool, on_progress: Progress | None = None
    ) -> "asyncio.Future[dict[str, Any]]":
        """Cancelling the future stops the rewrite at its next piece."""
        if len(text) > MAX_CHARACTERS:
            raise Refusal(413, f"the server rewrites up to {MAX_CHARACTERS:,} characters at a time; split the text")
        loop, stopped = asyncio.get_running_loop(), threading.Event()

        def progress(done: int, count: int) -> None:
            if stopped.is_set():
                raise ReticentError("the rewrite was cancelled")
            if on_progress:
                loop.call_soon_threadsafe(on_progress, done, count)

        job = self._lane.start(self._run, work, progress, with_risk)
        job.add_done_callback(lambda _: stopped.set())
        return job

    def _run(self, work: Work, progress: Progress, with_risk: bool) -> dict[str, Any]:
        rewriter = self._rewriter = self._rewriter or self._build()
        result = work(rewriter, progress)
        risk = None
        if with_risk and rewriter.uses_model and result.pairs:
            sides = (rewriter.attribute_risk(" ".join(pair[side] for pair in result.pairs)) for side in (0, 1))
            risk = {
                when: {"risk": side.risk, "attributes": side.attributes}
                for when, side in zip(("before", "after"), sides, strict=True)
            }
        return {
            "text": result.text,
            "warnings": list(result.warnings),
            "scores": asdict(result.scores),
            "pairs": [list(pair) for pair in result.pairs],
            "risk": risk,
        }
