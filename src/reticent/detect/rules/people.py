"""Names where a tagger has no sentence to go by: in a file's name, a comment's credit, or a speaker's label."""

import re

from ...languages.english.cues import CLOSINGS, SPEAKERS_ROLES, UNDER_A_CLOSING
from ...languages.english.names import EVERYDAY, is_given_name, is_ordinary_word
from ...languages.known import PARTICLES, in_all
from ...languages.phrase_lists import bare
from .index import Mentions
from .network import USER_NAME, is_person_handle
from .rule import CAPITAL, SMALL, Rank, Rule, around, before

_WORD = rf"{CAPITAL}(?:'{CAPITAL}|c{CAPITAL})?{SMALL}{{1,20}}(?:-{CAPITAL}{SMALL}{{1,20}})?"  # O'Neill, Smith-Jones
_FULL_NAME = rf"{_WORD}(?: (?:{CAPITAL}\.|{'|'.join(sorted(PARTICLES))})){{0,2}}(?: {_WORD}){{1,2}}"
_AUTHORS = in_all(lambda language: language.labels.author)
_DOCUMENT_ENDINGS = (
    "pdf doc docx odt rtf xls xlsx ppt pptx jpg jpeg png heic eml msg vcf mp3 m4a wav mp4 txt csv".split()
)
_REST_OF_A_FILE_NAME = rf"(?=(?:[_. -][\w-]{{0,60}}?)?\.(?i:{'|'.join(_DOCUMENT_ENDINGS)})\b)"
_TIME = r"[\[(]?\d\d?:\d\d(?::\d\d)?(?:\.\d+)?(?: ?[AP]M)?[\])]?"
_SPEAKER_REACH = 2000  # characters in which a speaker's label comes again
_mentions_a_personal_document = Mentions(in_all(lambda language: language.labels.personal_document))


def is_file_name(value: str) -> bool:
    return "." in value and value.rpartition(".")[2].lower() in _DOCUMENT_ENDINGS


def _starts_with_a_given_name(name: str) -> bool:
    return is_given_name(bare(name.split()[0]))


def _is_no_word(word: str) -> bool:
    return not is_ordinary_word(word) and not _mentions_a_personal_document(word)


def _names_a_person_in_a_file(match: re.Match[str]) -> bool:
    """A given name beside what is no word, or two such unknown words in the name of a payslip or the like."""
    first, second = bare(match["first"]), bare(match["second"])
    is_name_like = all(_is_no_word(word) or word in EVERYDAY for word in (first, second))
    has_a_sure_name = any(_is_no_word(word) and is_given_name(word) for word in (first, second))
    are_no_words = _is_no_word(first) and _is_no_word(second)
    if has_a_sure_name and (are_no_words or (is_name_like and match[0].istitle())):
        return True
    could_be_a_name = is_name_like and (is_given_name(first) or are_no_words)
    file_name = re.split(r"[\s/\\]", before(match, 60))[-1] + match.string[match.start() : match.end() + 60].split()[0]
    return could_be_a_name and _mentions_a_personal_document(file_name)


def _is_a_speaker(match: re.Match[str]) -> bool:
    """ "Max: The largest value" describes a field. A word that is also a name must have a time, or speak twice."""
    label = match["value"]
    words = bare(label).split()
    is_a_role = words[0] in SPEAKERS_ROLES or (is_ordinary_word(words[0]) and words[0] not in EVERYDAY)
    if is_a_role or not is_given_name(words[0]):  # Somewhere, even "Doctor" and "Reason" are given names.
        return False
    is_a_word = any(map(is_ordinary_word, words)) and not label.isupper()
    starts_a_sentence = match.string[match.end()].isupper()
    return (
        (starts_a_sentence and not is_a_word)
        or any(map(str.isdigit, match[0]))
        or around(match, _SPEAKER_REACH).count(f"{label}: ") > 1
    )


def _is_someones_handle(value: str) -> bool:
    return is_person_handle(value) and (is_given_name(value) or not is_ordinary_word(value))


RULES = (
    Rule(
        "NAME",
        Rank.SHAPE,
        rf"(?<![^\W_])(?P<first>{CAPITAL}?{SMALL}{{2,20}}+|[A-Z]{{3,20}}+)[_.-]?"
        rf"(?P<second>{CAPITAL}?{SMALL}{{3,20}}+|[A-Z]{{3,20}}+){_REST_OF_A_FILE_NAME}",
        example="see «kwame-boateng»-review.docx",
        words=",".join(_DOCUMENT_ENDINGS),
        reach=80,
        fits=_names_a_person_in_a_file,
        needs_digit=False,
    ),
    Rule(
        "NAME",
        Rank.SHAPE,
        rf"""(?:(?<=@author)|(?<=by)|_{{0,2}}"? ?[:=])[ \t]{{1,12}}["']?(?P<value>{_FULL_NAME})"""
        r"""(?= ?(?:[\n<(,"'*]|$)| on \d)""",
        example="# Author: «Mark Price»\nimport os",
        labels=_AUTHORS,
        check=_starts_with_a_given_name,
        needs_digit=False,
    ),
    Rule(
        "HANDLE",
        Rank.SHAPE,
        rf"(?<=@author)[ \t]{{1,12}}(?P<value>(?=[a-z]){USER_NAME})(?= *(?:[\n*]|$))",
        example=" * @author «pmenon»",
        labels="author",
        check=_is_someones_handle,
        needs_digit=False,
    ),
    Rule(
        "HANDLE",
        Rank.SHAPE,
        r"(?<=[A-Z]{3}) ?\((?P<value>@?[a-z][a-z\d._]{1,30})\)(?=:| \w)",
        example="# TODO(«pmenon»): round this",
        labels="todo, fixme, xxx, hack, note",
        check=_is_someones_handle,
        needs_digit=False,
    ),
    Rule(
        "NAME",
        Rank.SHAPE,
        rf"(?m)^(?:{_TIME} (?:- )?)?(?:\*\*)?(?P<value>{_WORD}(?: {_WORD})?|[A-Z]{{3,20}}(?: [A-Z]{{2,20}})?)"
        rf"(?: {_TIME})?(?:\*\*)?:(?:\*\*)? (?=[^\W\d][\w']*+(?:[,.?!]| [^\W\d]))",
        example="«GRANT»: And then we left.",
        signs=(r":\*{0,2} [a-z]",),
        reach=64,
        fits=_is_a_speaker,
        needs_digit=False,
    ),
    # Alone under a mail's closing stand the writer's initials or name, even one that is also a word or a place.
    Rule(
        "NAME",
        Rank.SHAPE,
        rf"[,.!]?[ \t]{{0,4}}(?:\r?\n[ \t]{{0,8}}){{1,2}}-{{0,2}} ?"
        rf"(?P<value>[A-Z]{{1,3}}|{_WORD})[ \t]{{0,4}}(?=\r?\n|\Z)",
        example="Kind regards,\n«Visit»\n",
        labels=CLOSINGS,
        check=lambda value: value.lower() not in UNDER_A_CLOSING,
        needs_digit=False,
    ),
    # As courts write it
    Rule(
        "NAME",
        Rank.SHAPE,
        r"(?m)^[ \d]{0,12}(?:MRS?|MS|DR)\.? (?P<value>[A-Z][A-Z'-]{1,30}): ",
        example="MS. «OKONJO»: Yes, we did.",
        words="mr, mrs, ms, dr",
        needs_digit=False,
    ),
    # As meeting programs write it, on a line of its own
    Rule(
        "NAME",
        Rank.SHAPE,
        rf"(?m)^(?P<value>{_FULL_NAME}) {{2,4}}\d\d?:\d\d(?::\d\d)? *\n",
        example="«Dawn Winter»  0:03\nHello",
        signs=("  00?:00",),
        reach=80,
        check=_starts_with_a_given_name,
    ),
    # In an exported chat, whoever stands between the time and the colon is a person.
    Rule(
        "NAME",
        Rank.SHAPE,
        rf"(?m)^\[?\d\d?[./]\d\d?[./]\d{{2,4}}, {_TIME} (?:- )?(?P<value>{_WORD}(?: {_WORD}){{0,2}}): ",
        example="12/03/24, 10:15 - «Tiwa Oke»: see you",
        signs=("00, 00?:00",),
        reach=80,
        check=lambda name: _starts_with_a_given_name(name) or _is_no_word(bare(name.split()[0])),
    ),
    # WebVTT
    Rule(
        "NAME",
        Rank.SHAPE,
        rf"<v (?P<value>{_FULL_NAME}|{_WORD})>",
        example="<v «Hope Baker»>Good morning",
        cues=("<v ",),
        reach=80,
        check=lambda name: _starts_with_a_given_name(name) or _is_no_word(bare(name.split()[0])),
        needs_digit=False,
    ),
    # IRC
    Rule(
        "HANDLE",
        Rank.SHAPE,
        rf"(?m)^{_TIME} <[@+ ]?(?P<value>{USER_NAME})> ",
        example="[10:15] <«quietfern»> hello",
        signs=(r":00\]? <",),
        reach=48,
        check=is_person_handle,
    ),
)
