"""Tables and colour for a terminal."""

import os
import sys
from collections.abc import Sequence
from typing import TextIO

from ..policy.decide import Decision

RED, GREEN = "31", "32"


def printable(value: str, longest: int = 40) -> str:
    """A text's control characters must not steer the terminal."""
    shown = "".join(
        character if character.isprintable() else repr(character)[1:-1] for character in value[: longest + 1]
    )
    return shown if len(shown) <= longest else shown[: longest - 3] + "..."


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows]


def coloured(line: str, colour: str, stream: TextIO) -> str:
    wanted = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{colour}m{line}\x1b[0m" if wanted else line


def explain(text: str, decisions: Sequence[Decision]) -> None:
    """Values are shown only on a terminal: redirected, standard error is a log."""
    if not decisions:
        print("No personal data found.", file=sys.stderr)
        return
    rows = [["span", "type", "value", "decision", "p(share)", "why"]]
    for decision in decisions:
        span, verdict = decision.span, "shared" if decision.shared else "hidden"
        value = printable(text[span.start : span.end])
        rows.append(
            [f"{span.start}-{span.end}", span.type, value, verdict, f"{decision.probability:.2f}", decision.reason]
        )
    header, *lines = table(rows if sys.stderr.isatty() else [row[:2] + row[3:] for row in rows])
    print(header, file=sys.stderr)
    for line, decision in zip(lines, decisions, strict=True):
        print(coloured(line, GREEN if decision.shared else RED, sys.stderr), file=sys.stderr)
