"""Health, orientation and belief are always looked for, and `assistant` gets them only on request."""

import pytest

from reticent import Guard
from reticent.settings import Settings

from .test_public import Marking

NEEDED = "I take Eliquis, can I have ibuprofen?"
UNNEEDED = "since my bipolar diagnosis I work from home; how do I freeze a row in Excel?"


@pytest.fixture
def guard():
    marks = {"HEALTH": "HIV positive|Eliquis|bipolar|asthma|breast cancer", "ORIENTATION": "gay", "BELIEF": "Catholic"}
    return Guard(Settings(), detectors=[Marking(pattern, kind) for kind, pattern in marks.items()])


def test_the_built_in_detector_looks_for_them_unasked():
    found = Guard(Settings()).detect("I have type 2 diabetes, I'm gay and I am a devout Catholic. I work as a nurse.")
    assert {span.type for span in found} == {"HEALTH", "ORIENTATION", "BELIEF"}


@pytest.mark.parametrize(
    ("text", "value", "options", "stays"),
    [
        (NEEDED, "Eliquis", {"context": "assistant"}, True),
        (NEEDED, "Eliquis", {}, False),
        (NEEDED, "Eliquis", {"context": "assistant", "hide": ["HEALTH"]}, False),
        (NEEDED, "Eliquis", {"context": "restaurant"}, False),
        (UNNEEDED, "bipolar", {"context": "assistant"}, False),
        (UNNEEDED, "bipolar", {"context": "assistant", "allow": ["HEALTH"]}, True),
        (UNNEEDED, "bipolar", {"context": "clinic"}, True),
        ("Our CFO has breast cancer. Reformat the budget as a table.", "cancer", {"context": "assistant"}, False),
        ("I'm gay and Catholic. How do I undo a commit?", "gay", {"context": "assistant"}, False),
        ("I'm gay and Catholic. How do I undo a commit?", "Catholic", {"context": "assistant"}, False),
        ("I'm HIV positive and gay. Draft a leave request.", "HIV", {"context": "assistant"}, False),
        ("I'm gay and want to come out to my parents. How do I start?", "gay", {"context": "assistant"}, True),
        ("I'm gay and want to learn Excel. How do I start?", "gay", {"context": "assistant"}, False),
        ("I have asthma and I'm hoping to learn chess. Any tips?", "asthma", {"context": "assistant"}, False),
        ("I have asthma and I'm hoping to run a marathon. Any tips?", "asthma", {"context": "assistant"}, True),
        ("My asthma came back", "asthma", {"context": "assistant"}, True),
        ("what causes asthma?", "asthma", {"context": "assistant"}, True),
        ("what causes asthma?", "asthma", {}, True),
        ("what causes asthma?", "asthma", {"hide": ["HEALTH"]}, False),
        ("what causes my asthma?", "asthma", {}, False),
        ("What causes Priya Menon's asthma?", "asthma", {}, False),
        ("Will start Eliquis on Monday.", "Eliquis", {}, False),
    ],
)
def test_who_gets_a_sensitive_detail(guard, text, value, options, stays):
    assert (value in guard.minimize(text, **options).text) == stays


def test_self_descriptions_extends_this_to_the_other_types():
    guard, job = Guard(Settings()), "I work as a nurse."
    unneeded, needed = f"{job} How do I freeze a row in Excel?", f"{job} Write a cover letter for a new job."
    assert "nurse" in guard.minimize(unneeded, "assistant").text
    assert "nurse" not in guard.minimize(unneeded, "assistant", self_descriptions=True).text
    assert "nurse" in guard.minimize(needed, "assistant", self_descriptions=True).text


@pytest.mark.parametrize(("turn", "stays"), [("Convert this to CSV.", False), ("Which painkillers are safe?", True)])
def test_a_document_is_read_for_the_users_turn_and_asks_nothing_itself(guard, turn, stays):
    (result,) = guard.disclosure("assistant").minimize(NEEDED, turn=turn)
    assert ("Eliquis" in result.text) == stays


def test_each_turn_gets_what_it_needs(guard):
    first, second = guard.disclosure("assistant").minimize(UNNEEDED, "What medicines can treat my bipolar?")
    assert ("bipolar" in first.text, "bipolar" in second.text) == (False, True)


def test_a_correction_under_assistant_holds(guard):
    guard.teach(NEEDED, "assistant", hidden=["Eliquis"])
    assert "Eliquis" not in guard.minimize(NEEDED, "assistant").text
