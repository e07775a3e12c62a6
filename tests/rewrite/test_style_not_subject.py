"""Rewriting earns nothing by changing the words of the subject, and is never steered to."""

import pytest

from reticent.rewrite.engines import Request
from reticent.rewrite.engines.steering import Steering
from reticent.rewrite.rewards import unevenness
from reticent.rewrite.wording import missing_words, shared_style

SOURCE = "The dog, which was really old, chased the man."
VOCABULARY = [" we", " sold", " the", " old", " cars", " in", " Paris", " not", " 7", " really", ","]
BANS = {"not": -100, "7": -100}  # The source has no negation and no number.


def encode(text):
    return [VOCABULARY.index(word) for word in (f" {word}" for word in text.split()) if word in VOCABULARY]


def biases(pressure, written, **options):
    request = Request((), "we sold the old cars in Paris", pressure, **options)
    found = Steering(request, encode, VOCABULARY.__getitem__).biases(encode(written))
    return {VOCABULARY[token].strip(): bias for token, bias in found.items()}


def test_synonyms_leave_the_style_and_a_new_shape_changes_it():
    assert shared_style(SOURCE, "The canine, which was really aged, pursued the gentleman.") == 1
    assert shared_style(SOURCE, "The dog was very old, and it chased the man.") < 0.7


def test_a_term_is_missing_only_if_no_form_of_it_is_left():
    assert missing_words("The handles were rusting in the rain.", "The handle has rusted.") == ["rain"]


@pytest.mark.parametrize(
    ("written", "lowered"),
    [("", {}), ("we sold", {"the": -2}), ("we sold the", {}), ("the old cars", {"in": -2}), ("old cars in", {})],
)
def test_pressure_falls_only_on_a_small_word_that_would_go_on_with_a_copy(written, lowered):
    assert biases(2, written) == BANS | lowered


def test_negative_pressure_draws_the_model_to_the_terms_that_it_has_not_written():
    assert biases(-2, "we sold") == {"old": 2, "cars": 2, "Paris": 2} | BANS


def test_a_pet_word_is_lowered_at_any_pressure():
    assert biases(0, "", habits=frozenset({"really"}))["really"] < 0


def test_sentences_of_middling_length_are_even():
    ten_words = "We went to the market and bought some fresh bread. "
    assert unevenness(ten_words * 4) == 0 < unevenness(ten_words.replace(".", ",") * 4)
    assert unevenness("No. Never. Stop.") == 1


@pytest.mark.parametrize(
    ("opening", "is_split"), [("We walked", True), ("If we walked", False), ("She said we walked", False)]
)
def test_a_very_long_sentence_becomes_two_unless_its_start_governs_its_end(rules, opening, is_split):
    path = "along the river and past the old mill and over the stone bridge and up the steep hill to the little church"
    text = rules.rewrite(f"{opening} {path}, and they ran {path}.").text
    assert ("church. And they ran" if is_split else "church, and they ran") in text


def test_a_salvaged_candidate_is_delivered(scripted):
    rewriter, _ = scripted("I think that the milk was sick.")
    assert rewriter.rewrite("I think the dog was sick.").text == "I think that the dog was sick."


def test_an_abbreviation_does_not_end_a_sentence(scripted):
    rewriter, _ = scripted("We use it for work, e.g. This is for buying lasers.")
    assert "cut up a clause" in rewriter.rewrite("We use it for work, e.g. for buying lasers.").warnings[0]


def test_a_clause_is_not_cut_off_from_its_sentence(scripted):
    result = scripted("I am glad that when he came. We all sat down.")[0].rewrite(
        "I am glad that when he came, we all sat down."
    )
    assert "cut up a clause" in result.warnings[0]
