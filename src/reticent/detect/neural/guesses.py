"""Common sense for the tagger's spans: where they should end, and whether they can be what it says."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator

from ...languages.english.cues import FILLERS
from ...languages.english.groups import GROUP_NAMES
from ...languages.english.names import is_given_name, is_ordinary_word
from ...text.patterns import lazy_re
from ...text.spans import Span
from ..rules.network import is_person_handle
from ..rules.rule import digits_of
from ..rules.secrets import is_reference

_FEWEST_DIGITS = {"PHONE": 6, "SSN": 4, "CREDIT_CARD": 4, "IBAN": 6, "ID": 3, "IP": 4}
_SHORTEST_SECRET, _SHORTEST_HANDLE = 4, 3
# A value of these types never starts or ends inside a word such as "j.okoro_88".
_UNBROKEN = frozenset({"SECRET", "HANDLE", "EMAIL", "ID", "PHONE", "SSN", "CREDIT_CARD", "IBAN"})
# Where "okoro" is labelled, these match the "j." before it and the "_88" after it.
_WORD_START = lazy_re(r"[A-Za-z0-9](?:[A-Za-z0-9]|[_.-](?=[A-Za-z0-9]|$))*$")
_WORD_END = lazy_re(r"(?:[_.-]?[A-Za-z0-9]){0,200}")
_SECRET_END = lazy_re(r"(?:[_.+/-]?[A-Za-z0-9!#$%*@^]){0,200}")
_WORD_START_REACH = 64  # characters
_ONLY_FILLERS = lazy_re(rf"(?i)(?:(?:{'|'.join(FILLERS)})\b[ ,]*)+")  # "on the"
_FILE_NAME = lazy_re(
    r"(?i)\.(?:txt|pdf|do[ct][xm]?|xl[st][xm]?|pptx?|csv|json|ya?ml|toml|log|py|js|ts|sh|md|html|png|jpe?g|zip)$"
)
# The "owe " of "owe $4,000"
_MONEY_VERB = lazy_re(r"(?i)(?:owe[sd]?|earn(?:s|ed|ing)?|mak(?:es?|ing)|made|spen[dt]s?|pays?|paid) (?=[$€£₹¥₦\d])")
_UNSPACED_SENTENCE = lazy_re(r"[\u3040-\u30ff\u4e00-\u9fff]{7,}")  # Chinese or Japanese, and too long for a name
_BETWEEN_TWO_PEOPLE = lazy_re(r"(?<=\w),? (?:and|or|und|et) (?=\w\w)")
# "Is Ada King gay?" asks something of her, so the name cannot reach to the question's end.
_OPENS_A_QUESTION, _ENDS_A_QUESTION = lazy_re(r"(?i)(?:\A|[.?!] |\n)(?:is|was) \Z"), lazy_re(r" ?\?|\s*\Z")
_AFTER_AN_ARTICLE = lazy_re(r"\ban? \Z")
_OPENING_REACH = 6  # characters
_INDEXED = lazy_re(r"[a-z]+\[")  # "ek[3]"
_SMALL_NUMBERS = lazy_re(r"\d{1,3}(?: \d{1,3})?")  # "14", "14 30"

# Thresholds on the tagger's score
_SURE = 0.6
_LEAST_MEAN_SCORE = 0.07  # for a doubtful word, over all the places where it stands
_LEAST_SCORE_NEAR_MEDICINE, _NEAR_MEDICINE = 0.25, 60  # within so many characters of a condition or a drug
# For an everyday word as a NAME. Its capital says even less where it opens a sentence.
_SURE_OF_A_CAPITALISED_WORD, _SURE_OF_A_FIRST_WORD = 0.1, 0.2
_SURE_OF_LONE_DAY = 0.9  # for a bare number as a DATE
_SURE_OF_LONE_POSTCODE = 0.45  # for a bare number as an ADDRESS


def tidied(text: str, spans: list[Span]) -> list[Span]:
    kept = (_without_predicate(text, one) for one in _without_stray_guesses(text, spans) if not _is_no_name(text, one))
    return [_widened(text, part) for span in kept for part in _one_person_each(text, span)]


def _is_no_name(text: str, span: Span) -> bool:
    if span.type != "NAME":
        return False
    opens_a_sentence = text[max(0, span.start - 2) : span.start].rstrip(" ")[-1:] in ("", *'.!?"\n')
    least = _SURE_OF_A_FIRST_WORD if opens_a_sentence else _SURE_OF_A_CAPITALISED_WORD
    if span.score < least and _is_everyday_word(text[span.start : span.end].lower()):
        return True
    if span.end - span.start == 1 and _AFTER_AN_ARTICLE.search(text, max(0, span.start - _OPENING_REACH), span.start):
        return span.score < _SURE  # "She gave him an F."
    return bool(_INDEXED.match(text, span.start, span.end + 1))


def _without_predicate(text: str, span: Span) -> Span:
    if span.type != "NAME" or not _ENDS_A_QUESTION.match(text, span.end):
        return span
    name, _, last = text[span.start : span.end].rpartition(" ")
    is_asked = _OPENS_A_QUESTION.search(text, max(0, span.start - _OPENING_REACH), span.start)
    if is_asked and name and (last.lower() in GROUP_NAMES or (last.islower() and is_ordinary_word(last))):
        return Span(span.start, span.start + len(name), span.type, span.score)
    return span


def _one_person_each(text: str, span: Span) -> Iterator[Span]:
    """Court reports mark "Mr Akın and Ms Akın" as one name, and the tagger has learnt that."""
    start = span.start
    for joint in _BETWEEN_TWO_PEOPLE.finditer(text, span.start, span.end) if span.type == "NAME" else ():
        yield Span(start, joint.start(), span.type, span.score)
        start = joint.end()
    yield Span(start, span.end, span.type, span.score)


def without_medical_terms(entities: list[Span], traits: list[Span]) -> list[Span]:
    """A drug that the lexicon lacks looks a little like a name. So do the eponyms that medical text is full of."""
    terms = {(span.start, span.end) for span in traits if span.type == "HEALTH" and span.score >= _SURE}
    clinical = sorted(terms)

    def least_score(span: Span) -> float:
        if (span.start, span.end) in terms:
            return _SURE
        before = bisect_left(clinical, (span.end + _NEAR_MEDICINE, 0))
        is_near = before and clinical[before - 1][1] + _NEAR_MEDICINE > span.start
        return _LEAST_SCORE_NEAR_MEDICINE if is_near else 0

    return [span for span in entities if span.score >= least_score(span)]


def _without_stray_guesses(text: str, spans: list[Span]) -> list[Span]:
    """A doubtful word that the tagger passes over in most of its places is no finding in the others either."""
    if all(span.score >= _SURE for span in spans):
        return spans
    if text.isalpha() and text.islower():  # With nothing around it, a doubtful "lat" is a label and not a person.
        return []
    places = Counter(re.findall(r"[^\W_]+", text.lower()))
    values = [text[span.start : span.end].lower() for span in spans]
    total_score = dict.fromkeys(values, 0.0)
    for span, value in zip(spans, values, strict=True):
        total_score[value] += span.score
    return [
        span
        for span, value in zip(spans, values, strict=True)
        if span.score >= _SURE or total_score[value] >= _LEAST_MEAN_SCORE * places[value]
    ]


def _widened(text: str, span: Span) -> Span:
    """The tagger splits at punctuation, and may label only part of "j.okoro_88"."""
    if span.type not in _UNBROKEN:
        return span
    start, end = span.start, span.end
    if text[start].isalnum() and (before := _WORD_START.search(text, max(0, start - _WORD_START_REACH), start)):
        start = before.start()
    rest = _SECRET_END if span.type == "SECRET" else _WORD_END
    if text[end - 1].isalnum() and (after := rest.match(text, end)):
        end = after.end()
    return Span(start, end, span.type, span.score)


def without_verb(text: str, span: Span) -> Span:
    """The amount is the detail, and "I owe [FINANCE_1]" still reads as a sentence."""
    if span.type == "FINANCE" and (verb := _MONEY_VERB.match(text, span.start, span.end)):
        return Span(verb.end(), span.end, span.type, span.score)
    return span


def _is_everyday_word(value: str) -> bool:
    return value.islower() and (len(value) == 1 or (is_ordinary_word(value) and not is_given_name(value)))


def is_plausible(kind: str, value: str, score: float) -> bool:
    may_be_a_name = kind == "NAME" and not value.islower()  # "An" and "To" are surnames.
    if _ONLY_FILLERS.fullmatch(value) and not may_be_a_name:
        return False
    if _UNSPACED_SENTENCE.fullmatch(value):
        return False
    if kind in _FEWEST_DIGITS:
        return len(digits_of(value)) >= _FEWEST_DIGITS[kind] and not value.startswith("0123456789")
    match kind:
        case "EMAIL":
            return "@" in value or " at " in value.lower()
        case "SECRET":
            return len(value) >= _SHORTEST_SECRET and not is_reference(value)
        case "HANDLE":
            return len(value) >= _SHORTEST_HANDLE and is_person_handle(value) and not _FILE_NAME.search(value)
        case "NAME" | "COMPANY" | "LOCATION" if score < _SURE and _is_everyday_word(value):
            return False
        case "NAME" | "COMPANY":
            return any(map(str.isalpha, value))
        case "DATE" if _SMALL_NUMBERS.fullmatch(value):
            return " " not in value and score > _SURE_OF_LONE_DAY
        case "ADDRESS" if value.isdecimal():
            return score >= _SURE_OF_LONE_POSTCODE
    return True
