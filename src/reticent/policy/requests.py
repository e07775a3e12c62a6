"""Finds the request in a user's turn, and what that request is about."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ..languages.english.requests import ABOUT_SOMEBODY, GOAL_OPENINGS, LEAD_INS, REQUEST_OPENINGS, SURE_OPENINGS
from ..text.patterns import lazy_re
from ..text.phrases import fold
from ..text.plain import plain
from ..text.spans import SELF_DESCRIPTIONS, Span

LONGEST_TASK = 5000  # characters; the rest is not read
_SENTENCE = lazy_re(r"(?:[^.!?\n]|[.!?](?=[^\s.!?]))+[.!?]*")  # The dot of "example.com" ends none.
_SENTENCE_BREAK = lazy_re(r"(?<!\b[A-Z])(?<!\b[DM]r)(?<!\bv)[.!?]\s|\n")  # nor that of "J. Cole" or "Dr. No"
_REST_OF_SENTENCE = lazy_re(r"(?:[^.!?\n]|\.(?=\S))*[.!?]?")
_SENTENCE_REACH = 160  # characters on each side of a span
# The start of "Ok, so what should I do"
_ASKING = lazy_re(rf"(?i)\W{{0,9}}(?:(?:{'|'.join(LEAD_INS)}),? ){{0,4}}(?:{'|'.join(REQUEST_OPENINGS)})\b")
_SURELY_ASKING = lazy_re(rf"(?i)\W{{0,9}}(?:{'|'.join(SURE_OPENINGS)})\b")
_CLAUSE_END = lazy_re(r"[,;:] | - |(?= so | but )")
_GOAL = lazy_re(rf"(?i)\b(?:{'|'.join(GOAL_OPENINGS)}) .*")
_SOMEBODY = lazy_re(rf"(?i)\b(?:{'|'.join(ABOUT_SOMEBODY)})\b")
# What makes the place or firm after it somebody's own: "I live in ", "our old bank, "
_OWN = lazy_re(
    r"(?i)\b(?:from:|i (?:live|work|study) (?:in|at|for)|i'?m (?:from|in)|(?:my|our|his|her) (?:[\w-]+ ){0,2}[\w-]+,?)"
    r"\s*$"
)
_OWN_REACH = 50  # characters before the value
_LONGEST_SUBJECT = 100  # characters
_GENERAL_TOPICS = frozenset({*SELF_DESCRIPTIONS, "AGE", "SEX", "DATE"})
# In a long text, the question is looked for in so many characters at its end, and in its first sentence.
_ENDING, _LONGEST_FIRST_SENTENCE = 4000, 300
_MOST_REQUESTS = 3
_LONGEST_VAGUE_QUESTION = 8  # words


def _request_in(sentence: str) -> str | None:
    """In "I'm a diabetic judge, can you find a recipe?", only the second clause asks."""
    for start in (0, *(end.end() for end in _CLAUSE_END.finditer(sentence))):
        if _ASKING.match(sentence, start):
            return sentence[start:].strip()
    return sentence if sentence.endswith("?") else None


def question_of(text: str) -> str:
    """The clauses that ask for something, or failing those the last sentence. A short one comes with its goal."""
    return _question(text[:_LONGEST_FIRST_SENTENCE] if len(text) > _ENDING else "", text[-_ENDING:])


@lru_cache(16)  # Every document of a turn asks for it.
def _question(opening: str, ending: str) -> str:
    sentences = [sentence for sentence in _sentences(ending) if any(map(str.isalnum, sentence))]
    requests = [request for sentence in _sentences(opening)[:1] + sentences if (request := _request_in(sentence))]
    question = " ".join(requests[-_MOST_REQUESTS:] or sentences[-1:])
    if len(question.split()) > _LONGEST_VAGUE_QUESTION:
        return question
    goals = [goal[0] for sentence in sentences if (goal := _GOAL.search(sentence.removesuffix(question)))]
    return question if not goals or goals[-1] in question else f"{goals[-1].strip()} {question}"


def _sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE.findall(plain(text))]


def rest_of_sentence(text: str, span: Span) -> tuple[str, str]:
    """What stands before the span in its sentence, and what stands after it."""
    before = _SENTENCE_BREAK.split(text[max(0, span.start - _SENTENCE_REACH) : span.start])[-1]
    after = _REST_OF_SENTENCE.match(text, span.end, span.end + _SENTENCE_REACH)
    return before, after[0] if after else ""


def asks(sentence: str) -> bool:
    return bool(_ASKING.match(sentence)) or sentence.endswith("?")


def is_general_question(sentence: str) -> bool:
    """It must open as a question does: "Diabetic, what can be cooked tonight?" is about its writer."""
    is_question = _SURELY_ASKING.match(sentence) or (_ASKING.match(sentence) and sentence.endswith("?"))
    return bool(is_question) and not speaks_of_somebody(sentence)


def speaks_of_somebody(text: str) -> bool:
    return bool(_SOMEBODY.search(text))


def _spaced(text: str) -> str:
    """The words with a space before and after each, so that `in` matches only whole words."""
    return " ".join(["", *re.findall(r"[^\W_]+", fold(text)), ""])


def subjects(text: str, spans: Sequence[Span], task: str, trusted: bool) -> list[bool]:
    """Which spans are a place, firm or general topic that the task names, and so no one's detail.

    The task is `trusted` if the user gave it, and not if it was read from the text.
    """
    task = plain(task[:LONGEST_TASK])
    words_of_task = _spaced(task)
    is_general = bool(_ASKING.match(task)) and not speaks_of_somebody(task)
    found = []
    for span in spans:
        if span.type in ("LOCATION", "COMPANY"):  # A question in the text may say in passing where its writer lives.
            is_topic = trusted or not _OWN.search(text[max(0, span.start - _OWN_REACH) : span.start])
        else:
            is_topic = is_general and span.type in _GENERAL_TOPICS
        found.append(is_topic and _spaced(plain(text[span.start : span.end][:_LONGEST_SUBJECT])) in words_of_task)
    return found
