"""A candidate's edits, their risk, and what is saved of a candidate that fails."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reticent.rewrite.edit_risk import shipped_edit_risk
from reticent.rewrite.edits import Edits
from reticent.rewrite.salvage import with_fewer_edits

WORDS = ["we", "left", "early", "that", "because", "[NAME_1]", "$1,200.50", "don't", "é", ",", ".", "?", "(", '"']
TEXTS = st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join)


@given(TEXTS, TEXTS)
def test_all_edits_give_the_candidate_and_none_the_source(source, candidate):
    edits = Edits(source, candidate)
    assert (edits.only(edits.all), edits.only([])) == (candidate, source)


@given(TEXTS | st.text(), TEXTS | st.text())
def test_any_two_texts_have_a_safety(source, candidate):
    assert 0 <= shipped_edit_risk().safety(source, candidate) <= 1
    assert shipped_edit_risk().safety(source, source) == 1


def test_a_capital_goes_with_the_edit_before_it():
    edits = Edits("So the dog was sick, we stayed.", "The dog was sick. We stayed.")
    assert [edits.only([edit]) for edit in edits.all] == [
        "The dog was sick, we stayed.",
        "So the dog was sick. We stayed.",
    ]


@pytest.mark.parametrize(
    ("source", "sound", "harmful"),
    [
        pytest.param(
            "Opening the door, she saw the mess, and she called us.",
            "Opening the door, she saw the mess. She called us.",
            "Opening the door. She saw the mess, and she called us.",
            id="fragment",
        ),
        pytest.param(
            "I think he left the shop after lunch.",
            "I think that he left the shop after lunch.",
            "I think he left the shop.",
            id="phrase",
        ),
        pytest.param(
            "Well, the pump is still broken.", "The pump is still broken.", "Well, the pump is broken.", id="small-word"
        ),
    ],
)
def test_a_harmful_edit_is_riskier_than_a_sound_one(source, sound, harmful):
    assert shipped_edit_risk().safety(source, sound) > shipped_edit_risk().safety(source, harmful)


@pytest.mark.parametrize(
    ("source", "candidate", "salvaged"),
    [
        ("I think he left, it was late.", "I think that he died. It was late.", "I think that he left, it was late."),
        ("So the dog was sick, we stayed.", "The canine was sick. We stayed.", "The dog was sick. We stayed."),
        ("Sighing, he said he knew.", "Sighing. He said that he knew.", "Sighing, he said that he knew."),
    ],
)
def test_the_worst_edit_is_undone_first(source, candidate, salvaged):
    assert next(with_fewer_edits(source, candidate)) == salvaged


@given(TEXTS, TEXTS)
def test_nothing_that_is_saved_has_a_new_term(source, candidate):
    assert not any("cat" in text for text in with_fewer_edits(source, f"cat {candidate} cat"))


def test_one_edit_leaves_nothing_to_save():
    assert list(with_fewer_edits("We paid $1,200.50 today.", "We paid $1,200 today.")) == []
