"""Runs the manual's examples. In a console block, a line of "..." stands for any output."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "training/README.md"]


@pytest.mark.parametrize("page", ["README.md", "docs/minimize.md", "docs/tasks.md"])
def test_examples(cli, page):
    blocks = re.findall(r"(?ms)^```(console|toml|python)\n(.*?)^```", (ROOT / page).read_text("utf-8"))
    assert blocks
    for kind, block in blocks:
        if kind == "toml":
            Path("reticent.toml").write_text(block, "utf-8")
        elif kind == "python":
            exec(block, {})
        else:
            for command, expected in re.findall(r"(?m)^\$ reticent (.*)\n((?:[^$].*\n)*)", block):
                status, out, _ = cli(*shlex.split(command))
                assert (status, out) == (0, out if expected == "...\n" else expected), command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
