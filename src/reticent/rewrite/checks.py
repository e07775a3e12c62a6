"""The checks that need no model. Each names a way in which a candidate is not a faithful rewrite."""

from collections import Counter
from collections.abc import Callable
from decimal import Decimal

import regex

from ..languages.english.word_classes import (
    FUNCTION_WORDS,
    MEASURE_WORDS,
    NUMBER_WORDS,
    ORDINAL_WORDS,
    SCALE_WORDS,
    persons_of,
    words_of,
)
from .masks import TAG
from .qualifiers import changes_qualifier
from .wording import shared_style, subject_words

COPIED = "kept the style"
_MOST_SHARED_STYLE = 0.97
# A number such as "-1,200.5", "12:30" or "½", a word, or any other sign
_NUMBER_TOKEN = regex.compile(r"(?:(?<![\w)])-|(?<![\w.])\.)?\d+(?:[.,:/]\d+)*|\p{No}|\p{L}+|[^\s-]")
_PLAIN_NUMBER = regex.compile(r"-?(?:[1-9]\d{0,2}(?:,\d{3}){1,5}|[1-9]\d{0,14}|0)(?:\.\d{1,9})?")  # "-1,200.5"
# Measures that need no number before them: "Monday", "thousands"
_LONE_MEASURE = regex.compile(r"\w{3,}day|tomorrow|half|dollars|\w+(?:ion|and|red)s")
_STEM = 5  # Words that share so many first letters count as forms of one: "America", "American".
# A candidate's length, as a share of the source's words. A few words of slack keep short pieces possible.
_SHORTEST, _LONGEST = 0.55, 1.6
_SLACK_BELOW, _SLACK_ABOVE = 1, 3
_SYMBOLS = {"$": "dollar", "€": "euro", "£": "pound", "%": "percent", "buck": "dollar", "bucks": "dollar"}
# The "p.m" of "3 p.m."
_CLOCK = regex.compile(r"(?<=\d ?)([ap])\.?m\b", regex.IGNORECASE)
# A word with a capital that does not begin a sentence or a quotation
_NAME = regex.compile(r"(?<!(?:^|[.?:] )[\"'(]*|[\"']|\w)\p{Lu}\p{L}+")
_NO_NAMES = FUNCTION_WORDS | {"tv", "ok", "internet", "web"}  # even with a capital
_SAME_PERSON = regex.compile(r"\b(?:s?he|(?:his|her)(?= \p{L}))\b")
_TIME_OF_DAY = regex.compile(r"\b(?:to|over|mid)?(morning|afternoon|evening|night|noon)(?:s|ly|time)?\b")
_WHICH_DAY = regex.compile(r"\b(same|next|last) (?:day|morning|evening|night|week|month|year)\b")
_NEGATION = regex.compile(r"\b(?:not|no|never|cannot|nothing|nobody|none|nowhere|neither)\b|n't\b", regex.IGNORECASE)
# What shows a question whose mark the author left out
_ASKING = regex.compile(
    r"(?i)(?:^|[.,?;:] |\b(?:and|but|so|or) )"
    r"(?:wh\w+|how|am|is|are|was|were|do|does|did|ha(?:ve|s)|can|could|would|will|shall|should|any\w*|right)\b"
)
_GLUED_TAG = regex.compile(r"\]\w|\w\[")
# How a model talks when it answers a text in place of rewording it: "Sure, here is", "the author says"
_REPLY = regex.compile(
    r"^(?:sure|certainly|of course|yes|no|okay|here (?:is|are)|I am (?:sorry|not sure)|I apologize|as an ai|thank)\b"
    r"|\b(?:paraphras|reword|rephras|rewrit|restat|the (?:text|speaker|author|writer|sentence|statement|user)\b)",
    regex.IGNORECASE,
)


def find_fault(source: str, candidate: str) -> str | None:
    """The first check that the candidate fails, or None."""
    return next((fault for fault, fails in _CHECKS if fails(source, candidate)), None)


def numbers(text: str) -> set[str]:
    """Every quantity in the text, spelled one way: "twenty-five", "25" and "25.0" are the same."""
    found: set[str] = set()
    # In "two million three hundred", the finished part is the total, and "three hundred" is the group being read.
    total = group = Decimal(0)
    last = ""  # the kind of the token before, while a number is being read

    def finish() -> None:
        nonlocal total, group, last
        if last:
            found.add(f"{(total + group).normalize():f}")
        total, group, last = Decimal(0), Decimal(0), ""

    tokens = _NUMBER_TOKEN.findall(TAG.sub(" ; ", text).lower())
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        value = NUMBER_WORDS.get(token, ORDINAL_WORDS.get(token))
        if token in SCALE_WORDS:
            group = (group or 1) * Decimal(SCALE_WORDS[token])
            if SCALE_WORDS[token] >= 1000:
                total, group = total + group, Decimal(0)
            last = "scale"
        elif value is not None:
            if last != "scale" and not (last == "tens" and value < 10):
                finish()
            group, last = group + value, "tens" if value >= 20 else "units"
        elif _PLAIN_NUMBER.fullmatch(token):
            finish()
            group, last = Decimal(token.replace(",", "")), "digits"
        elif not (token == "and" and last == "scale" and following in NUMBER_WORDS):
            finish()
            if token[-1].isnumeric():  # a time, a version, a fraction
                found.add(token)
    finish()
    return found


def negations(text: str) -> int:
    return len(_NEGATION.findall(text))


def _units(text: str) -> set[str]:
    """The units that stand beside a number, and the words that fix a time or an amount alone."""
    tokens = [_SYMBOLS.get(token, token) for token in _NUMBER_TOKEN.findall(TAG.sub(" ; ", text).lower())]
    units = {letter.lower() + "m" for letter in _CLOCK.findall(text)}
    for before, token in zip(["", *tokens], tokens, strict=False):
        counted = before[-1:].isdigit() or before in NUMBER_WORDS or before in SCALE_WORDS
        alone = token in _SYMBOLS.values() or _LONE_MEASURE.fullmatch(token)
        if token in MEASURE_WORDS and (counted or alone):
            units.add(token.rstrip("s"))
    return units


def _changes_number(source: str, candidate: str) -> bool:
    differing = numbers(source) ^ numbers(candidate)
    # "One" and "first" are more often figures of speech, so they count only against a digit.
    if not regex.search(r"(?<![\d_])1(?!\d)", f"{source} {candidate}"):
        differing.discard("1")
    return bool(differing) or _units(source) != _units(candidate)


def _times(text: str) -> set[str]:
    """NLI models take "the following day" for "that same day", and "evening" for "afternoon"."""
    text = text.lower().replace("following", "next").replace("previous", "last")
    return {*_TIME_OF_DAY.findall(text), *_WHICH_DAY.findall(text)}


def _changes_time(source: str, candidate: str) -> bool:
    before, after = ({"past", "present", "future"}.intersection(words_of(text)) for text in (source, candidate))
    swaps_one_for_another = bool(before - after and after - before)
    return _times(source) != _times(candidate) or swaps_one_for_another


def _changes_placeholder(source: str, candidate: str) -> bool:
    if set(TAG.findall(source)) != set(TAG.findall(candidate)):
        return True
    if candidate.count("[QUOTE_") != source.count("[QUOTE_"):
        return True
    if len(_GLUED_TAG.findall(candidate)) > len(_GLUED_TAG.findall(source)):
        return True
    before, after = TAG.sub("", source), TAG.sub("", candidate)
    return any(after.count(mark) > before.count(mark) for mark in "[]_<>@")


def _invents_entity(source: str, candidate: str) -> bool:
    known = {word[:_STEM] for word in regex.findall(r"\p{L}+", source.lower())}
    names = (name.lower() for name in _NAME.findall(TAG.sub("x", candidate)))
    return any(name[:_STEM] not in known and name.rstrip("s") not in known and name not in _NO_NAMES for name in names)


def _changes_speaker(source: str, candidate: str) -> bool:
    # Without its quotation marks, someone else's "I" would become the author's.
    quoted = source if source.count('"') % 2 else " ".join(source.split('"')[1::2])
    unquotes = '"' not in candidate and persons_of(quoted) & {"I", "we", "you"}
    # "[NAME_1] is set in his views" can lose "his". Whether a claim went with it is for the checker to say.
    is_one_person = "[NAME_" in source and not {"he", "she"} <= persons_of(source)
    needed = persons_of(_SAME_PERSON.sub("", source) if is_one_person else source)
    allowed = persons_of(source) | {"I"}  # A fragment may get its subject: "Went home."
    return bool(unquotes) or not needed <= persons_of(candidate) <= allowed


def _changes_negation(source: str, candidate: str) -> bool:
    # The checker loses count where a sentence has several.
    return negations(candidate) != negations(source)


def _repeats_itself(source: str, candidate: str) -> bool:
    """A small model that has lost its place says a term or a tag again."""
    before, after = (Counter([*subject_words(text), *TAG.findall(text)]) for text in (source, candidate))
    return any(after[term] > count for term, count in before.items())


def _breaks_brackets(source: str, candidate: str) -> bool:
    return candidate.count("(") - candidate.count(")") != source.count("(") - source.count(")")


def _answers(source: str, candidate: str) -> bool:
    if "?" in source and "?" not in candidate:
        return True
    return any(match[0].lower() not in source.lower() for match in _REPLY.finditer(candidate))


def _invents_question(source: str, candidate: str) -> bool:
    return candidate.count("?") > source.count("?") and not _ASKING.search(source)


def _changes_length(source: str, candidate: str) -> bool:
    before, after = len(source.split()), len(candidate.split())
    return after == 0 or after < _SHORTEST * before - _SLACK_BELOW or after > _LONGEST * before + _SLACK_ABOVE


def _copies(source: str, candidate: str) -> bool:
    return shared_style(source, candidate) > _MOST_SHARED_STYLE


_CHECKS: list[tuple[str, Callable[[str, str], bool]]] = [
    ("lost or invented a placeholder or quotation", _changes_placeholder),
    ("changed a number", _changes_number),
    ("changed a time", _changes_time),
    ("answered the text", _answers),
    ("made a statement a question", _invents_question),
    ("changed who is speaking", _changes_speaker),
    ("changed a negation", _changes_negation),
    ("invented an entity", _invents_entity),
    ("was too short or too long", _changes_length),
    ("changed a hedge, condition or cause", changes_qualifier),
    ("said something twice", _repeats_itself),
    ("lost a bracket", _breaks_brackets),
    (COPIED, _copies),
]
