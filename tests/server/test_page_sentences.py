"""Accepting, editing and trying again the sentences of a rewrite, in a real browser."""

import threading

import numpy as np
import pytest
from playwright.sync_api import expect

from reticent import Rewriter
from reticent.server.page.rewrites import marks_of

from .page_actions import click, clipboard, expect_result, write

pytestmark = pytest.mark.slow
expect.set_options(timeout=30_000)

SOUP = "I honestly reckon the soup was super duper good."
BILL = "Please write to tara@example.com about the bill tonight."
TEXT = f"{SOUP}\n\n- {BILL}"
SOUPS = ["In my view this soup tasted very good.", "To me the broth was excellent.", "My soup had a fine taste."]
BILLS = ["Send [EMAIL_1] a note on this invoice tonight.", "Tonight, ask [EMAIL_1] about that check."]


class _Wordings:
    """Gives each sentence's wordings in turn, and then the last for ever."""

    def __init__(self):
        self._left = {"soup": [*SOUPS], "bill": [*BILLS]}

    def generate(self, request):
        left = self._left["soup" if "soup" in request.source else "bill"]
        return left.pop(0) if len(left) > 1 else left[0]


class _SlowToFindClues:
    """It finishes its look for clues about the author only when the test is over. No button may wait for that."""

    def __init__(self):
        self.is_over = threading.Event()

    def probabilities(self, premise, hypothesis):
        if "author" in hypothesis:
            self.is_over.wait()
        return np.array([0.01, 0.98, 0.01])


@pytest.fixture
def nli():
    model = _SlowToFindClues()
    yield model
    model.is_over.set()


@pytest.fixture
def page(start, visit, guard, monkeypatch, nli):
    monkeypatch.setattr("reticent.rewrite.rewriter.Nli", lambda: nli)
    monkeypatch.setattr("reticent.rewrite.checker.Checker.__init__", lambda *_, **__: None)
    monkeypatch.setattr(
        "reticent.rewrite.checker.Checker.sureness", lambda *texts: 0.75 if "invoice" in texts[-1] else 0.98
    )
    page = visit(start(rewriter=Rewriter(engine=_Wordings(), guard=guard, effort="quick", seed=0)))
    write(page, TEXT)
    click(page, "Also hide my writing style")
    expect_result(page, f"{SOUPS[0]} - {BILLS[0]}")
    return page


def press(page, row, name):
    page.locator("#diff li").nth(row).get_by_role("button", name=name, exact=True).click()


@pytest.mark.parametrize(
    ("entailments", "marks"),
    [
        pytest.param([0.99], [""], id="one-sure-sentence"),
        pytest.param([0.99, 0.95, 0.98], ["", "unsure", ""], id="the-weakest"),
        pytest.param([0.72, 0.78, None, 0.99], ["unsure", "unsure", "own", ""], id="all-narrow-passes"),
    ],
)
def test_marks(entailments, marks):
    assert marks_of(entailments) == marks


def test_a_sentence_is_tried_again_alone_and_an_accepted_one_outlasts_a_new_rewrite(page):
    expect(page.locator("#diff .marked .after")).to_have_text([BILLS[0]])
    press(page, 0, "Try again")
    expect_result(page, f"{SOUPS[1]} - {BILLS[0]}")
    expect(page.locator(":focus")).to_have_text("Try again")
    press(page, 0, "Undo")
    press(page, 1, "Accept")
    expect_result(page, f"{SOUPS[0]} - {BILLS[0]}")
    expect(page.locator("#sentence-counts")).to_have_text("1 of 2 sentences accepted")

    click(page, "Try another wording")
    expect_result(page, f"{SOUPS[2]} - {BILLS[0]}")
    press(page, 0, "Try again")
    expect(page.locator("#diff li").first).to_contain_text("No other faithful wording")
    click(page, "Copy")
    assert clipboard(page) == f"{SOUPS[2]}\n\n- {BILLS[0]}"


def test_an_edit_is_sent_but_a_personal_detail_in_it_is_asked_about_first(page):
    press(page, 1, "Edit")
    page.locator(":focus").clear()
    page.keyboard.type("Ask [EMAIL_1] <b>today</b>.")
    press(page, 1, "Save")
    expect_result(page, f"{SOUPS[0]} - Ask [EMAIL_1] <b>today</b>.")

    press(page, 1, "Edit")
    page.locator(":focus").fill("Ask tara@example.com.")
    press(page, 1, "Save")
    expect(page.locator("#diff .warning").last).to_contain_text("“tara@example.com” unhidden")
    expect(page.locator("#result")).not_to_contain_text("tara")
    press(page, 1, "Save anyway")
    expect_result(page, f"{SOUPS[0]} - Ask tara@example.com.")

    click(page, "Start over")
    expect(page.locator("#diff li")).to_have_count(0)
