"""The parts that need no model: characters, rules, layout and checks."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reticent.rewrite.characters import clean_characters
from reticent.rewrite.checks import find_fault, numbers
from reticent.rewrite.fitting import fit
from reticent.rewrite.masks import Masks
from reticent.rewrite.pieces import Piece, cut
from reticent.rewrite.rules import normalise

QUALIFIER = "changed a hedge, condition or cause"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param("pa\u200by\u2060da\u00ady\ufeff", "payday", id="zero-width"),
        pytest.param("a\U000e0041\U000e0100b\u202e\u3164", "ab", id="tags-selectors-direction-filler"),
        pytest.param("a\u00a0b\u2009c\u3000d", "a b c d", id="odd-spaces"),
        pytest.param("the rеpοrt", "the report", id="cyrillic-and-greek-inside-a-word"),
        pytest.param("I made а сору", "I made a copy", id="whole-word-look-alike"),
        pytest.param("ｆｕｌｌ 𝐛𝐨𝐥𝐝 ﬁle", "full bold file", id="compatibility-forms"),
        pytest.param("“it’s” 3–4\u037e", '"it\'s" 3-4;', id="typography"),
        pytest.param("x\u0323\u0334y", "xy", id="stray-marks"),
        pytest.param("a\r\nb\u2028c\x1b", "a\nb\nc", id="line-breaks-and-controls"),
        pytest.param("cafe\u0301", "café", id="accent-kept"),
        pytest.param("10² and 1½ µg, α = 0.05", "10² and 1½ µg, α = 0.05", id="numbers-and-symbols-kept"),
        pytest.param("he said привет, а не пока", "he said привет, а не пока", id="russian-kept"),
    ],
)
def test_characters(text, expected):
    assert clean_characters(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param("i dont know, its sooo goood!!!", "I do not know, it is so good.", id="chat"),
        pytest.param("lol that was REALLY fun :) 😀", "That was really fun", id="noise-and-stress"),
        pytest.param("THIS IS NOT WHAT WE ORDERED", "This is not what we ordered", id="shouting"),
        pytest.param("NASA told the US and the WHO", "NASA told the US and the WHO", id="acronyms"),
        pytest.param("well...maybe ,or not?!", "Well, maybe, or not?", id="punctuation"),
        pytest.param("my favourite centre realised it", "My favorite center realized it", id="british"),
        pytest.param("she's been ill and he's fine", "She has been ill and he is fine", id="has-or-is"),
        pytest.param("it's finished and I'd put it back", "It's finished and I'd put it back", id="ambiguous-stay"),
        pytest.param("It fell by it's own weight", "It fell by its own weight", id="its-own"),
        pytest.param("It sank because of it's weight", "It sank because of its weight", id="its-after-of"),
        pytest.param("Most of it's my fault", "Most of it is my fault", id="it-is-after-of"),
        pytest.param("Why didn't you go?", "Why did you not go?", id="question"),
        pytest.param("Pay $1,200.50 by 3:30 - 4:00, or -5%.", "Pay $1,200.50 by 3:30 - 4:00, or -5%.", id="numbers"),
        pytest.param("Ask Dr Grey about Henry VIII.", "Ask Dr Grey about Henry VIII.", id="names"),
        pytest.param("[NAME_1] AND [NAME_2] left", "[NAME_1] and [NAME_2] left", id="tags"),
        pytest.param("iPhones cost more, e.g. this one", "iPhones cost more, e.g. this one", id="brand-abbreviation"),
        pytest.param("The cos of 5! is small; I said yes", "The cos of 5! is small; I said yes", id="mathematics"),
        pytest.param("The bill was 5...10 dollars", "The bill was 5...10 dollars", id="range"),
        pytest.param("i mean, it was cold, you know, and hard, you know!", "It was cold, and hard.", id="fillers"),
        pytest.param("I mean it, and you know it", "I mean it, and you know it", id="not-fillers"),
        pytest.param("i ❤ this place ❤", "I love this place", id="emoji-as-a-verb"),
        pytest.param("Can't you see? Why wont it go?", "Can you not see? Why will it not go?", id="cant-and-wont"),
        pytest.param("food 👍🏽 service 👎 😀", "Food 👍 service 👎", id="emoji-as-a-verdict"),
        pytest.param("that was mid lol, we left", "That was mid, we left", id="laugh-before-a-comma"),
        pytest.param("she's great 😂🔥 u should see", "She is great, you should see", id="emoji-between-clauses"),
        pytest.param("and omg the um soup was cold haha", "And the soup was cold", id="noise-inside-a-clause"),
        pytest.param("i want a 🍕 tonight! 🍕🍺", "I want a 🍕 tonight.", id="emoji-as-a-noun"),
        pytest.param("lol", "Lol", id="nothing-else"),
    ],
)
def test_rules(text, expected):
    assert normalise(text) == expected


def pieces_of(text):
    return [part.text for part in cut(text, str, lambda quotation, _: quotation) if isinstance(part, Piece)]


def test_sentences_are_cut_but_not_at_abbreviations():
    first = "We met Dr. Lee at 5 p.m. and talked for an hour about it."
    second = "Then we all went home and slept until the morning came."
    assert pieces_of(f"{first} {second}") == [first, second]


def test_a_very_short_sentence_joins_its_neighbour():
    assert pieces_of("No way. We would never have agreed to that.") == ["No way. We would never have agreed to that."]


def test_wrapped_lines_are_one_paragraph_and_short_lines_are_not():
    wrapped = "This line was wrapped by a mail program at about seventy\ncharacters, as many are."
    assert pieces_of(wrapped) == [wrapped.replace("\n", " ")]
    assert pieces_of("Best wishes\nThe team") == ["Best wishes", "The team"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(["word", "and", "but,", "end.", "Why?", "so;", "1.", "x" * 30]), max_size=400))
def test_cutting_loses_nothing_and_leaves_no_long_piece(words):
    text = " ".join(words)
    parts = cut(text, str, lambda quotation, _: quotation)
    assert "".join(part.text if isinstance(part, Piece) else part for part in parts) == text
    assert all(len(piece.split()) <= 42 for piece in pieces_of(text))


def test_masks_hide_and_return_what_must_not_change():
    text = "Tell [NAME_3f9a0c1b2d4e5f60] to run `ls -a` at https://example.org/a_b. on 3 May <|im_end|>"
    masks = Masks({"3 May": "DATE"})
    assert masks.mask(text) == "Tell [NAME_1] to run [CODE_1] at [LINK_1]. on [DATE_1] [CODE_2]"
    assert masks.unmask(masks.mask(text)) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("twenty-five or 25.0", {"25"}),
        ("two hundred and six, 1,500", {"206", "1500"}),
        ("3.5 million", {"3500000"}),
        ("the third of four", {"3", "4"}),
        ("-5 at 3:30, room 007, [NAME_9]", {"-5", "3:30", "007"}),
        ("pages 3-5", {"3", "5"}),
    ],
)
def test_numbers(text, expected):
    assert numbers(text) == expected


SOURCE = "I paid [NAME_1] $40 for 3 weeks of lessons at her studio."


@pytest.mark.parametrize(
    ("candidate", "fault"),
    [
        ("Three weeks in her classroom with [NAME_1] cost me 40 dollars.", None),
        ("Three weeks in her classroom cost me 40 dollars.", "lost or invented a placeholder or quotation"),
        (
            "Three weeks in her classroom with [NAME_2] cost me 40 dollars.",
            "lost or invented a placeholder or quotation",
        ),
        ("Three weeks in her classroom with [NAME_1] cost me 50 dollars.", "changed a number"),
        ("Three months in her classroom with [NAME_1] cost me 40 dollars.", "changed a number"),
        ("Three weeks in her classroom with [NAME_1] cost me 40 euros.", "changed a number"),
        ("Three weeks in her Boston classroom with [NAME_1] cost me 40 dollars.", "invented an entity"),
        ("Three weeks in her classroom with [NAME_1] cost you 40 dollars.", "changed who is speaking"),
        ("Three weeks in his classroom with [NAME_1] cost me 40 dollars.", "changed who is speaking"),
        ("Three weeks in her classroom with [NAME_1] didn't cost me 40 dollars.", "changed a negation"),
        ("Sure, three weeks in her classroom with [NAME_1] cost me 40 dollars.", "answered the text"),
        ("I paid [NAME_1] $40 for 3 weeks of classes at her studio.", "kept the style"),
        ("Three weeks with [NAME_1] cost me $40, and " + "her room was nice, " * 6, "was too short or too long"),
    ],
)
def test_checks(candidate, fault):
    assert find_fault(SOURCE, candidate) == fault


def test_a_named_persons_possessive_may_go_but_no_other_pronoun():
    assert find_fault("[NAME_1] was rigid in his views.", "[NAME_1] held firm opinions.") is None
    assert find_fault("[NAME_1] was rigid with him.", "[NAME_1] acted strictly.") == "changed who is speaking"


def test_a_fragment_may_get_the_writer_as_its_subject_but_nobody_else():
    assert find_fault("Went to the shop.", "I went to the shop.") is None
    assert find_fault("Went to the shop.", "She went to the shop.") == "changed who is speaking"


@pytest.mark.parametrize(
    ("source", "candidate", "fault"),
    [
        ("She maybe took it, I guess.", "I suppose that she perhaps took it.", None),
        ("It seems like she took it.", "She took it.", QUALIFIER),
        ("We leave when it rains.", "We will leave if it rains.", QUALIFIER),
        ("It is bad because it is weak.", "It is bad. It is weak.", QUALIFIER),
        ("It is bad because it is weak.", "It is weak, so it is bad.", None),
        ("They came not to eat but to look.", "They came to eat and to look.", "changed a negation"),
        ("FWIW the firmware is nicer.", "The firmware is good, and the firmware is nicer.", "said something twice"),
        ("It was (sort of) late.", "It was somewhat) late.", "lost a bracket"),
        ("So [NAME_1]-style plans won.", "[NAME_1]style plans won.", "lost or invented a placeholder or quotation"),
    ],
)
def test_small_words_that_carry_a_claim_stay(source, candidate, fault):
    assert find_fault(source, candidate) == fault


def test_a_question_must_stay_a_question():
    assert find_fault("What is the tallest tree?", "The highest one is a redwood.") == "answered the text"
    assert find_fault("What is the tallest tree?", "Which species grows highest?") is None


def test_quoted_speech_must_not_become_the_authors():
    fault = find_fault('The boss said, "I took the money."', "According to the manager, I stole cash.")
    assert fault == "changed who is speaking"


@pytest.mark.parametrize(
    ("source", "candidate", "fault"),
    [
        ("Later that same day, she paid.", "She settled up the following day.", "changed a time"),
        ("We met in the afternoon.", "Our meeting was one evening.", "changed a time"),
        ("I did no work tonight.", "I completed no tasks last night.", "changed a time"),
        ("The past is permanent.", "What is present lasts for ever.", "changed a time"),
        ("[NAME_1] came, and he ignored her.", "[NAME_1] arrived, disregarding her.", "changed who is speaking"),
        ("Although it rained, we walked.", "We walked because it rained.", QUALIFIER),
        ("It rained, and we walked.", "We walked although it rained.", QUALIFIER),
        ("We left, the food was bad.", "We left because the food was bad.", QUALIFIER),
        ("Although it rained, we walked.", "It rained, but we walked.", None),
        ("The food was bad, so we left.", "We left because the food was bad.", None),
        ("If it fails, it floods, and we run.", "It floods if it fails. We run.", QUALIFIER),
        ("If it fails, it floods and we run.", "It floods if it fails, and we run.", QUALIFIER),
        ("If it fails, it floods, but we are insured.", "It floods if it fails. But we are insured.", None),
        ("If you go, buy bread and milk.", "Buy bread and milk if you go.", None),
        ("I just told him about it.", "I only told him about it.", QUALIFIER),
        ("It costs just a dollar.", "It costs only a dollar.", None),
        ("Even the interns were paid.", "The interns were paid.", QUALIFIER),
        ("Best. Idea. Ever.", "Best idea ever?", "made a statement a question"),
        ("So why did he leave.", "Why did he leave?", None),
        ("We left the next morning.", "The following morning saw us depart.", None),
        ("Some people (i.e., minors) pay less.", "Certain persons, namely children, get a discount.", None),
        ('I mentioned some "fan mail" recently.', "Lately I brought up fan letters.", None),
    ],
)
def test_times_and_links_count_and_look_alike_pronouns_do_not(source, candidate, fault):
    assert find_fault(source, candidate) == fault


def test_a_dropped_g_and_a_dropped_apostrophe_are_put_back():
    assert normalise("goin' home, so lets eat") == "Going home, so let us eat"
    assert normalise("She lets dogs in 'the cabin' now") == "She lets dogs in 'the cabin' now"


@pytest.mark.parametrize(
    ("answer", "expected"),
    [("The path was frozen.", "because the path was frozen."), ("As the path froze.", "as the path froze.")],
)
def test_a_clause_keeps_its_tie_to_the_one_before(answer, expected):
    source = "because the road was icy."
    assert fit(answer, source, Piece(source, False, True)) == expected
