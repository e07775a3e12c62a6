"""Reports a rewrite to the page, as lines of JSON, and answers about its single sentences."""

import asyncio
import re
from collections.abc import AsyncIterator, Sequence
from difflib import SequenceMatcher
from typing import TYPE_CHECKING, Any

from ...disclosure import Result
from ...text.placeholders import PLACEHOLDER
from ..http.limits import dump_json
from ..http.replies import as_refusal
from ..rewriting import Clues, Progress, Rewriting
from ..service import Service
from .drafts import Edit, Retry, open_disclosure
from .wording import clue_words, sentence

if TYPE_CHECKING:
    from ...rewrite.result import Rewrite
    from ...rewrite.rewriter import Rewriter

Line = dict[str, Any]
_SURE = 0.9  # A piece whose entailment is lower passed the checks only narrowly.
# The rewriter's warning about one piece, "Piece 2 of 5 could not be rewritten". The page marks the piece instead.
_PIECE_WARNING = re.compile(r"Piece \d+ of \d+")


def _diff(before: str, after: str) -> list[dict[str, str]]:
    old, new = before.split(), after.split()
    steps = []
    for step, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        old_words, new_words = " ".join(old[old_start:old_end]), " ".join(new[new_start:new_end])
        changes = {"same": old_words} if step == "equal" else {"removed": old_words, "added": new_words}
        steps += [{"change": change, "words": words} for change, words in changes.items() if words]
    return steps


def _wording(before: str, after: str, mark: str) -> Line:
    return {"text": after, "diff": _diff(before, after), "mark": mark}


def marks_of(entailments: Sequence[float | None]) -> list[str]:
    """For each piece: "own" if it is left to the rules, "unsure" if it is among the least sure, else nothing."""
    passed = [entailment for entailment in entailments if entailment is not None]
    weakest = min(passed) if len(set(passed)) > 1 else None
    return ["own" if sure is None else "unsure" if sure < _SURE or sure == weakest else "" for sure in entailments]


def _result_line(source: str, rewrite: "Rewrite", uses_model: bool) -> Line:
    marks = marks_of(rewrite.entailments) if uses_model else [""] * len(rewrite.pairs)
    result = {
        "source": source,
        "sentences": [
            {"before": before, "wording": _wording(before, after, mark)}
            for (before, after), mark in zip(rewrite.pairs, marks, strict=True)
        ],
        "layout": rewrite.layout,
        "canTryAgain": uses_model,
        "warnings": [warning for warning in rewrite.warnings if not _PIECE_WARNING.match(warning)],
        "standsOut": {
            "words": "An unusual writing style",
            "before": rewrite.scores.was_outlier,
            "after": rewrite.scores.is_outlier,
        },
    }
    return {"result": result}


def _clues_line(clues: Clues | None) -> Line:
    if clues is None:
        return {"clues": [], "note": ""}
    rows = [
        {"words": clue_words(attribute), "before": attribute in clues.before, "after": attribute in clues.after}
        for attribute in dict.fromkeys(clues.before + clues.after)
    ]
    part = "the text" if clues.cover_whole_text else "the start of the text"
    if rows:
        note = f"This is what a model made of {part}. To hide one of these, take out the words that show it."
    else:
        note = f"A model read {part}, and found no clear sign of your health, beliefs, job, age or the like."
    return {"clues": rows, "note": note}


def start_rewrite(rewriting: Rewriting, text: str, minimized: Result) -> AsyncIterator[bytes]:
    """A line for each piece done, then the result, then the clues about its author. An error ends them."""
    progress_lines: asyncio.Queue[Line | None] = asyncio.Queue()
    job = rewriting.start(
        text,
        lambda rewriter, progress: (
            rewriter.rewrite_minimized(text, minimized, progress=progress),
            rewriter.uses_model,
        ),
        on_progress=lambda done, count: progress_lines.put_nowait({"progress": {"done": done, "count": count}}),
    )
    job.add_done_callback(lambda _: progress_lines.put_nowait(None))

    async def report() -> AsyncIterator[bytes]:
        try:
            while line := await progress_lines.get():
                yield dump_json(line) + b"\n"
            rewrite, uses_model = job.result()
            yield dump_json(_result_line(minimized.text, rewrite, uses_model)) + b"\n"
            last_line = _clues_line(await rewriting.clues(rewrite.pairs))
        except Exception as error:
            last_line = {"error": sentence(str(as_refusal(error)))}
        finally:
            job.cancel()  # This stops the rewrite if the browser has gone.
        yield dump_json(last_line) + b"\n"

    return report()


async def reword(rewriting: Rewriting, retry: Retry, minimized: Result) -> Line:
    """Another wording for one sentence, or None if no new one passes the checks."""

    def work(rewriter: "Rewriter", _: Progress) -> tuple[str, float] | None:
        from ...rewrite.draft import Order

        return rewriter.reword_piece(Order(retry.text, minimized), retry.before, retry.rejected, retry.attempt)

    if (found := await rewriting.start(retry.text, work)) is None:
        return {"wording": None}
    text, entailment = found
    return {"wording": _wording(retry.before, text, *marks_of([entailment]))}


def check_edit(service: Service, edit: Edit) -> Line:
    """The typed wording, and the values in it that would have been hidden had they stood in the draft."""
    from ...rewrite.characters import clean_characters

    text = clean_characters(edit.typed).strip()
    words = PLACEHOLDER.sub("…", text)
    disclosure = open_disclosure(service, edit)
    (sent,) = disclosure.minimize(edit.text)
    (typed,) = disclosure.minimize(words)
    hidden = (words[decision.span.start : decision.span.end] for decision in typed.decisions if not decision.shared)
    # What the user has already seen and left in the text to send is no news.
    unhidden = [value for value in hidden if not re.search(rf"(?<!\w){re.escape(value)}(?!\w)", sent.text)]
    return {"wording": _wording(edit.before, text, "edited"), "unhidden": list(dict.fromkeys(unhidden))}
