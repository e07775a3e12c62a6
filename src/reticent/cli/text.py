"""detect, minimize and restore."""

import argparse
import sys
from dataclasses import asdict

from ..errors import InputError
from ..guard import Guard
from ..redact.vault import Vault
from ..settings import load_settings
from . import options
from .display import explain, printable, table


def register(commands: options.Commands) -> None:
    detect = commands.add_parser("detect", help="list the personal data in a text")
    options.add_text_argument(detect)
    options.add_detect_options(detect)
    detect.add_argument("--check", action="store_true", help="exit with 1 on a finding, and print no values")
    detect.set_defaults(run=_detect)

    minimize = commands.add_parser(
        "minimize",
        help="replace what the recipient does not need",
        epilog='example: reticent minimize --context restaurant "I am Priya Menon, on 415-555-0198"',
    )
    options.add_text_argument(minimize)
    options.add_minimize_options(minimize)
    minimize.add_argument("--explain", action="store_true", help="show each decision and its reason")
    minimize.set_defaults(run=_minimize)

    restore = commands.add_parser("restore", help="put the hidden values back into a reply")
    options.add_text_argument(restore)
    options.add_config_option(restore)
    restore.add_argument("--vault", metavar="FILE", help="the vault that minimize wrote")
    restore.set_defaults(run=_restore)

    for parser in (detect, minimize, restore):
        parser.add_argument("--json", action="store_true", help="print JSON")


def _detect(args: argparse.Namespace) -> int:
    guard, text = Guard(options.settings_of(args)), options.read_text(args)
    spans = guard.detect(text)
    if args.json:
        options.write_json({"spans": [asdict(span) for span in spans]})
    else:
        rows = [
            [f"{s.start}-{s.end}", s.type, f"{s.score:.2f}", "" if args.check else printable(text[s.start : s.end], 80)]
            for s in spans
        ]
        options.write_text("\n".join(table(rows)))
    return int(args.check and bool(spans))


def _minimize(args: argparse.Namespace) -> None:
    guard, choices = options.build_guard(args)
    text = options.read_text(args)
    with options.open_vault(args) as vault:
        result = guard.minimize(text, vault=vault, **choices)
    if args.request is not None:
        guess = (
            f"guessed the context '{result.context}'"
            if result.context
            else "no context fits the request, so nothing is shared"
        )
        print(f"reticent: {guess}", file=sys.stderr)
    if args.explain:
        explain(text, result.decisions)
    if args.json:
        decisions = [asdict(decision) for decision in result.decisions]
        options.write_json(
            {"text": result.text, "context": result.context, "decisions": decisions, "warnings": result.warnings}
        )
    else:
        options.write_text(result.text, args)


def _restore(args: argparse.Namespace) -> None:
    path = args.vault or load_settings(args.config).vault
    if not path:
        raise InputError("name the vault with --vault FILE")
    text = options.read_text(args)  # first, since in a pipeline the vault is written while we wait
    restored = Vault.load(path).restore(text)
    if args.json:
        options.write_json({"text": restored})
    else:
        options.write_text(restored, args)
