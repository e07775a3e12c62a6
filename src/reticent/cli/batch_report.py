"""What `batch` tells the user: its progress, and the summary."""

import sys
import threading
import time
from typing import TYPE_CHECKING, Any

from ..errors import ReticentError
from . import options
from .display import printable, table
from .risk import report_lines

if TYPE_CHECKING:
    from ..files.records.summary import Summary

_SHOWN_PROBLEMS = 50
# Seconds until the first estimate. Rewritten pieces finish in bursts, and the time to the first burst says little.
_FIRST_ESTIMATE, _FIRST_ESTIMATE_OF_REWRITING = 5, 30


class Progress:
    """A bar on a terminal. A log gets a line after a few seconds, and then one a minute."""

    def __init__(self, rewriting: bool, quiet: bool) -> None:
        self._advice = "; for a quicker rewrite, stop and choose a lower --effort" * rewriting
        self._first_estimate = _FIRST_ESTIMATE_OF_REWRITING if rewriting else _FIRST_ESTIMATE
        self._quiet, self._lock = quiet, threading.Lock()
        self._bar: Any = None

    def start(self, done: int, total: int) -> None:
        from tqdm import tqdm

        self.close()  # of the step before
        if done:
            print(f"reticent: going on from {done / total:.0%}, where an earlier run stopped", file=sys.stderr)
        self._first, self._total, self._done = done, total, float(done)
        self._began = time.monotonic()
        self._next_line = self._began + self._first_estimate
        if sys.stderr.isatty() and not self._quiet:
            layout = "{percentage:3.0f}%|{bar}| {elapsed} spent, {remaining} left"
            self._bar = tqdm(total=total, initial=done, bar_format=layout, leave=False, smoothing=0.05)

    def advance(self, size: float) -> None:
        with self._lock:
            size = min(size, self._total - self._done)
            self._done += size
            if self._bar:
                self._bar.update(size)
            now = time.monotonic()
            if now > self._next_line and self._done > self._first and not self._quiet:
                left = (now - self._began) * (self._total - self._done) / (self._done - self._first)
                self._say(left, self._advice if left > 600 else "")
                self._next_line, self._advice = now + 60, ""

    def _say(self, left: float, advice: str) -> None:
        from tqdm import tqdm

        if advice or not self._bar:
            share = self._done / self._total
            tqdm.write(f"reticent: {share:.0%} done, about {tqdm.format_interval(left)} left{advice}", sys.stderr)

    def close(self) -> None:
        if self._bar:
            self._bar.close()


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _plan_lines(summary: "Summary") -> list[str]:
    rows = [
        [
            printable(": ".join(filter(None, [entry.table, entry.name])), 60),
            entry.holds or "",
            entry.treatment,
            entry.why,
        ]
        for entry in summary.plan
    ]
    return [*table([["column", "holds", "treatment", "why"], *rows]), ""] if rows else []


def _summary_lines(summary: "Summary", dry_run: bool) -> list[str]:
    rows = [
        [printable(column, 60), kind, f"{count:,}"]
        for column, types in summary.columns.items()
        for kind, count in types.items()
    ]
    rows += [["(all)", kind, f"{count:,}"] for kind, count in summary.hidden.items() if len(summary.columns) > 1]
    read = _count(summary.files, "file") + (f", {_count(summary.rows, 'row')}" if summary.rows else "")
    total = f"{read}: {_count(sum(summary.hidden.values()), 'value')} {'would be ' * dry_run}hidden"
    if summary.shared:
        total += f"; shared: {', '.join(f'{count:,} {kind}' for kind, count in summary.shared.items())}"
    return [
        *(_plan_lines(summary) if dry_run else []),
        *(table([["column", "type", "hidden"], *rows]) if rows else []),
        total,
        *(["", "The risk that is left:", *risk] if (risk := report_lines(summary.risk.with_findings())) else []),
    ]


def report(summary: "Summary", as_json: bool, dry_run: bool) -> int:
    """Print the summary, and fail if anything was kept out of the output."""
    for warning in summary.warnings:
        options.warn(printable(warning, 2000))
    for problem in summary.problems[:_SHOWN_PROBLEMS]:
        print(f"reticent: {printable(problem, 2000)}", file=sys.stderr)
    if as_json:
        options.write_json(summary.as_dict())
    else:
        options.write_text("\n".join(_summary_lines(summary, dry_run)))
    if summary.ok:
        return 0
    counts = ((summary.bad_rows, "bad row"), (summary.refused_files, "file"))
    kept_out = " and ".join(_count(*count) for count in counts if count[0])
    more = f"; --json lists up to {len(summary.problems):,}" * (len(summary.problems) > _SHOWN_PROBLEMS)
    raise ReticentError(f"{kept_out} {'would be ' * dry_run}kept out of the output{more}")
