"""Detection as a whole, with the shipped tagger."""

import json
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reticent import InputError, Vault
from reticent.detect.finder import MAX_CHARACTERS
from reticent.models import WEIGHTS

CASES = {
    "lower-case": (
        "yo its devika raman, ask lukas brenner about the keys",
        "yo its [NAME_1], ask [NAME_2] about the keys",
    ),
    "capitals": ("HAND THE PARCEL TO FOLASADE WHITCOMBE AT ONCE.", "HAND THE PARCEL TO [NAME_1] AT ONCE."),
    "particles": ("Signed by Joost van den Bergh and Rui da Conceição.", "Signed by [NAME_1] and [NAME_2]."),
    "apostrophes": ("Invite Aoife O'Meara and Gianni D’Amato too.", "Invite [NAME_1] and [NAME_2] too."),
    "possessive": (
        "Rosamund's bike is flat, so Rosamund took Ike Obuya’s.",
        "[NAME_1]'s bike is flat, so [NAME_1] took [NAME_2]’s.",
    ),
    "initial": ("The will names Harold P. Winslow as heir.", "The will names [NAME_1] as heir."),
    "decomposed-accents": ("Thanks to Rene\u0301e Cote\u0301 for this.", "Thanks to [NAME_1] for this."),
    "employer": ("Tamsin Okoye was let go by Harrowgate Freight Ltd.", "[NAME_1] was let go by [COMPANY_1]."),
    "address": ("Post it to 77 Tanglewood Lane, please.", "Post it to [ADDRESS_1], please."),
    "code": (
        "# Author: Annika Voss\nclass BillQueue(Base):\n    def grant(self, mark):\n        return self.max_tries",
        "# Author: [NAME_1]\nclass BillQueue(Base):\n    def grant(self, mark):\n        return self.max_tries",
    ),
    "log": (
        "WARN login failed user=kbrandt from 192.0.2.44 retries=3",
        "WARN login failed user=[HANDLE_1] from [IP_1] retries=3",
    ),
    "prefixed-number": ("My licence, DL-TX-512447083, ran out.", "My licence, [ID_1], ran out."),
    "two-people": (
        "They were represented by Mr C. Pallis and Mr A. Demetriou, lawyers.",
        "They were represented by [NAME_1] and [NAME_2], lawyers.",
    ),
    "placeholders": ("Tell [NAME_1] to write to [EMAIL_2].", "Tell [NAME_1] to write to [EMAIL_2]."),
    "special-tokens": ("[PAD] [CLS] My name is Oksana Bell.", "[PAD] [CLS] My name is [NAME_1]."),
    "other-scripts": (
        "Forward this to 김민준 and to محمد العلي, and ask whether राहुल शर्मा has seen all of it",
        "Forward this to [NAME_1] and to [NAME_2], and ask whether [NAME_3] has seen all of it",
    ),
    "a-foreign-word": (
        "What does 谢谢 mean, and is π or 5 µm bigger?",
        "What does 谢谢 mean, and is π or 5 µm bigger?",
    ),
    "colour-codes": (
        "\x1b[31mTom Hall\x1b[0m called from \x1b[1;32m415-555-0198\x1b[0m",
        "\x1b[31m[NAME_1]\x1b[0m called from \x1b[1;32m[PHONE_1]\x1b[0m",
    ),
    "not-a-number": ("NaN", "NaN"),
    "nothing": ("Will the hedge need more water in the autumn?", "Will the hedge need more water in the autumn?"),
    "empty": ("", ""),
}


@pytest.mark.parametrize(("text", "expected"), CASES.values(), ids=CASES)
def test_hides_everything_without_a_context(guard, text, expected):
    assert guard.minimize(text).text == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I am gay.", "I am [ORIENTATION_1]."),
        ("My nephew has scoliosis.", "My [RELATIONSHIP_1] has [HEALTH_1]."),
        ("I'm an astronomer", "I'm an [OCCUPATION_1]"),
        ("I'm an asthmatic tailor and I owe $700.", "I'm an [HEALTH_1] [OCCUPATION_1] and I owe [FINANCE_1]."),
        ("I'm ready.", "I'm ready."),
        ("I have a question", "I have a question"),
        ("I'm a bit late, sorry", "I'm a bit late, sorry"),
    ],
)
def test_a_self_description_of_a_few_words(guard, text, expected):
    assert guard.minimize(text, "public").text == expected


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Is Leocadia Mbeki Catholic?", ["Leocadia Mbeki"]),
        ("was elton john gay", ["elton john"]),
        ("Who is Leocadia Mbeki French?", ["Leocadia Mbeki French"]),
        ("She gave him an F. Draft a complaint.", []),
    ],
)
def test_what_is_asked_of_a_person_and_a_grade_are_no_part_of_a_name(guard, text, names):
    assert [text[span.start : span.end] for span in guard.detect(text) if span.type == "NAME"] == names


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("I'm non-binary and my desk wobbles.", ["ORIENTATION"]),
        ("I’m a Seventh-day Adventist.", ["BELIEF"]),
        ("I'm a registered Republican.", ["BELIEF"]),
        ("My name is Christian.", ["NAME"]),
    ],
)
def test_a_faith_or_an_identity_is_taken_for_no_firm_or_sex(guard, text, kinds):
    assert [span.type for span in guard.detect(text)] == kinds


def test_json_stays_valid(guard):
    text = json.dumps({"to": "Zoë Lindgren", "body": "Hi,\nask Tomás Vela <tv@example.org>\n", "n": 2})
    assert json.loads(guard.minimize(text).text) == {
        "to": "[NAME_1]",
        "body": "Hi,\nask [NAME_2] <[EMAIL_1]>\n",
        "n": 2,
    }


@pytest.mark.parametrize("filler", [*range(170, 196, 4), 6000])
def test_a_name_is_found_wherever_a_window_ends(guard, filler):
    before = " ".join(("the pump was fine . " * filler).split()[:filler])
    text = f"{before}. Then we called Leocadia Mbeki about it. " + "The belt was fine. " * 30
    assert [text[span.start : span.end] for span in guard.detect(text)] == ["Leocadia Mbeki"]


def test_other_mentions_of_a_name_are_found(guard):
    assert (
        guard.minimize("My name is Odile Farrow. See farrow_odile.pdf").text
        == "My name is [NAME_1]. See [NAME_1_REVERSED].pdf"
    )


def test_a_vault_remembers_names(guard):
    vault, later = Vault(), "cat /tmp/farrow_notes.txt"
    guard.minimize("My name is Odile Farrow.", vault=vault)
    assert guard.minimize(later, vault=vault).text == "cat /tmp/[NAME_1_LAST]_notes.txt"


def test_a_name_that_is_also_a_word_leaves_the_word_alone(guard):
    assert (
        guard.minimize("My name is Will Turner. Will you call? I will wait.").text
        == "My name is [NAME_1]. Will you call? I will wait."
    )


def test_most_self_descriptions_are_found_only_on_request(guard):
    text = "I have asthma and work as a plumber."
    assert [span.type for span in guard.detect(text)] == ["HEALTH"]
    assert [span.type for span in guard.detect(text, self_descriptions=True)] == ["HEALTH", "OCCUPATION"]
    assert guard.minimize(text, context="public").text == "I have [HEALTH_1] and work as a [OCCUPATION_1]."
    assert guard.minimize(text, hide=["HEALTH"]).text == "I have [HEALTH_1] and work as a plumber."


@given(
    st.lists(
        st.one_of(
            st.text(max_size=5), st.sampled_from(["Ana Ruiz", "ﬁ", "\\u00e9", "%40", "\ud83d", "\r\n", "a@b.org", "½"])
        )
    ).map("".join)
)
def test_spans_are_sorted_apart_and_inside_any_text(guard, text):
    with warnings.catch_warnings(action="ignore"):
        edges = [edge for span in guard.detect(text, self_descriptions=True) for edge in (span.start, span.end)]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])


@pytest.mark.parametrize(
    ("text", "message"), [pytest.param("x" * (MAX_CHARACTERS + 1), "limit", id="long"), (b"bytes", "must be a str")]
)
def test_refuses_bad_text(guard, text, message):
    with pytest.raises(InputError, match=message):
        guard.minimize(text)


def test_weights_fit_their_budgets():
    assert (
        sum(path.stat().st_size for path in WEIGHTS.parents[1].rglob("*") if path.is_file() and path.suffix != ".pyc")
        < 100e6
    )
