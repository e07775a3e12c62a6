"""Dates, birth dates, age and sex."""

import re

from .rule import END, START, Rank, Rule

MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|"
    r"oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAY, _YEAR = r"(?:3[01]|[12]\d|0?[1-9])", r"(?:1[89]|20)\d\d"
_NTH = rf"{_DAY}(?:st|nd|rd|th)?"
_SEX = r"(?:female|male|woman|man|non-?binary|intersex|girl|boy|guy|lady)"
_BIRTH = r"(?:born|d\.?o\.?b\b\.?|date[ _-]?of[ _-]?birth|birth[ _-]?(?:date|day|year)|year of birth|b-?day|\(b\.)"
_BEFORE_BIRTH_DATE = re.compile(
    rf"(?i)(?<![a-z]){_BIRTH}(?![a-z])(?:(?!party|dinner|appointment|book|[.!;] )\D){{0,40}}$"
)
_AFTER_BIRTH_DATE = re.compile(
    rf"(?i)(?: is| was|,)? \(?(?:(?:that's |that is )?(?:my|his|her|their) {_BIRTH}|{_BIRTH}\))"
)


def is_birth_date(text: str, start: int, end: int) -> bool:
    return bool(_BEFORE_BIRTH_DATE.search(text, max(0, start - 60), start) or _AFTER_BIRTH_DATE.match(text, end))


def _is_calendar_date(value: str) -> bool:
    first, second, _ = map(int, re.split(r"[./-]", value))
    return min(first, second) <= 12


def _is_not_modal(value: str) -> bool:
    return not re.fullmatch(r"\d+ (?:may|mar|march|dec|oct|sep)|(?:may|mar|dec|oct|sep) \d+", value)


RULES = (
    # With the name of a month
    Rule(
        "DATE",
        Rank.SHAPE,
        rf"(?i){START}(?:{_NTH}(?: of |[ ./-]{{0,2}}){MONTH}(?:\.?,? ?{_YEAR}|[/-]\d\d(?:\d\d)?|,? '\d\d)?"
        rf"|{MONTH}\.?[ /-](?:the )?{_NTH}(?:(?:,? |[,/-]){_YEAR}|,? '\d\d)?|{MONTH}\.?,? (?:of )?{_YEAR}"
        rf"|{_YEAR}[ -]{MONTH}[ -]{_DAY})(?![a-z0-9]|:\d\d(?!:))",
        _MONTHS,
        _is_not_modal,
    ),
    # Year first
    Rule(
        "DATE",
        Rank.SHAPE,
        rf"{START}(?<!\d[.-]){_YEAR}([./-])(?:1[0-2]|0?[1-9])\1{_DAY}(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d{{1,9}})?)?"
        r"(?:Z|[+-]\d\d:?\d\d)?)?(?!\d|[.-]\d)",
        ("-", "/", "."),
    ),
    # Year last
    Rule(
        "DATE",
        Rank.SHAPE,
        rf"{START}(?<!\d[./-])(?:{_DAY}([./-]){_DAY}\1{_YEAR}|{_DAY}/{_DAY}/\d\d|[0-3]\d-[0-3]\d-\d\d)(?![A-Za-z0-9]"
        r"|[./-]\d)",
        ("-", "/", "."),
        _is_calendar_date,
    ),
    # Forms that are dates only after "born": 19880303, 3/88, 1988
    Rule(
        "DOB",
        Rank.LABELLED,
        rf"(?i)(?<![a-z]){_BIRTH}(?:[\s:=\"']|is|was|in|on){{1,8}}(?P<v>\d\d?[ ./-]\d\d?[ ./-]\d\d(?:\d\d)?|\d{{8}}"
        rf"|\d{{6}}|\d\d?/\d\d?|{_YEAR}(?![ -]{MONTH})|'\d\d)(?![a-z0-9]|[./-]\d)",
        ("born", "dob", "d.o.b", "birth", "day", "(b."),
    ),
    Rule(
        "AGE",
        Rank.SHAPE,
        rf"(?i){START}(?<!\d\.)1?\d?\d[ -]?(?:(?:years?|yrs?\.?)[ -](?:old|of age)|y/?o|y\.o){END}",
        ("old", "age", "yo", "y/o", "y.o"),
    ),
    Rule(
        "AGE",
        Rank.SHAPE,
        r"(?i)(?<![\w-])(?<!max )age(?:d| is| of|\"?:|\"? ?=)? ?\"?(?P<v>1[01]\d|[1-9]\d?)(?![\w%]|\.\d"
        r"| (?:sec|min|hour|day|week|month))",
        ("age",),
    ),
    # Forums write "I (25F)" and "my brother [M31]".
    Rule(
        "AGE",
        Rank.SHAPE,
        r"(?i)(?:[a-z] ?[(\[][mf]? ?|\b(?:i'?m|i am) (?:a )?)(?P<v>[1-8]\d)(?:(?<=[mf]\d\d)[)\]]|[ ,/]{0,2}f\b"
        r"|[ ,/]{0,2}m[)\],.])",
        ("(", "[", "i'm", "im ", "i am"),
    ),
    Rule(
        "SEX",
        Rank.SHAPE,
        r"(?i)(?:[a-z] ?[(\[]|\b(?:i'?m|i am) (?:a )?)(?:[1-8]\d[ ,/]{0,2})?(?P<v>[mf])"
        r"(?:(?<![(\[ ][mf])(?:[)\],.]|(?<=f) )|(?<=\d [mf])[)\]]|[1-8]\d[)\]])",
        ("(", "[", "i'm", "im ", "i am"),
    ),
    Rule(
        "SEX",
        Rank.LABELLED,
        rf"(?i){START}(?:sex|gender)(?:[\s:=\"']|is){{1,6}}(?P<v>{_SEX}|[mf]){END}",
        ("sex", "gender"),
        digits=False,
    ),
    Rule(
        "SEX",
        Rank.SHAPE,
        rf"(?i)(?:\b(?:i'?m|i am|identify as)(?: an?)?|(?:year|yr)s?[ -]old,?|\d ?y/?o,?) (?P<v>{_SEX}){END}",
        ("male", "man", "binary", "intersex", "girl", "boy", "guy", "lady"),
        digits=False,
    ),
)
