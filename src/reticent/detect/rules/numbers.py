"""Phone, card, bank and identity numbers."""

import re
from collections.abc import Callable
from importlib import import_module

from .rule import END, LINK, START, Rank, Rule, digits_of

# Not inside a decimal, a longer run of digits or an amount.
_LEFT, _RIGHT = r"(?<![A-Za-z0-9$€£])(?<![0-9][.-])", r"(?![A-Za-z0-9%]|[.-][0-9])"
_EXTENSION = r"(?i: ?,? ?(?:x|ext\.?|extension) ?\d{1,6})?"
_DIALLED = r"\(?\d(?:(?:[ ./-]|\) ?|\)-| ?\(| - )?\d){6,16}"
_ENDING = r"(?i:end(?:s|ing|ed)?|last[ _]?(?:4|four))(?i:[\s:=#\"'*x.•-]|in|with|digits|are|is){0,16}"
_CARDS = ("card", "visa", "amex", "american express", "discover", "maestro", "debit", "cc", "mc")
_CARD = (
    rf"(?i:{START}(?:(?:master|credit|debit)?card|visa|amex|american express|discover|maestro|debit|cc|mc)(?![a-z]))"
)
_SSN = rf"(?i:{START}(?:ssn|ss ?#|ss n(?:o|umber)|s\.s\.n|social(?:[ _-]?security)?|soc\.? sec)(?![a-z]))"
_TRUNK_REGIONS = ("GB", "DE", "FR", "AU", "IN", "NL", "ZA", "NG", "JP", "CH", "SE", "IE", "NZ", "IT", "TR", "PH", "KE")
_ID_LABELS = (
    "passport", "licence", "license", "permit", "dl", "dln", "tax", "taxpayer", "tin", "itin", "ein", "utr", "vat",
    "nino", "national insurance", "ni", "nhs", "mrn", "medical record", "medicare", "medicaid", "health card",
    "insurance", "policy", "member", "membership", "patient", "subscriber", "account", "acct", "acc", "a/c", "routing",
    "sort code", "bsb", "aadhaar", "aadhar", "pan", "sin", "tfn", "cpf", "curp", "dni", "nie", "nif", "bsn", "pesel",
    "nric", "npi", "national id", "id card", "identity card", "id number", "my id", "identification", "employee",
    "staff", "student", "customer", "badge", "green card", "frequent flyer", "vin", "plate", "personnummer", "pps",
)  # fmt: skip


def _valid(module: str) -> Callable[[str], bool]:
    return lambda value: bool(import_module(f"stdnum.{module}").is_valid(value))


def _is_international(value: str) -> bool:
    import phonenumbers

    try:
        return phonenumbers.is_possible_number(phonenumbers.parse(re.sub(r"^\(?00", "+", value)))
    except phonenumbers.NumberParseException:
        return False


def _is_national(value: str) -> bool:
    import phonenumbers

    digits = digits_of(value)
    if not 10 <= len(digits) <= 12 or digits.startswith("00") or digits in "01234567890123" or _is_date(value):
        return False
    return any(phonenumbers.is_valid_number(phonenumbers.parse(digits, region)) for region in _TRUNK_REGIONS)


def _is_date(value: str) -> bool:
    return bool(re.match(r"(?:\d\d?([./-])\d\d?\1(?:19|20)?\d\d|(?:19|20)\d\d([./-])\d\d?\2\d\d?)(?![\d./-])", value))


def _is_dialled(value: str) -> bool:
    is_other = re.fullmatch(r"\d{3}-\d\d-\d{4}|(?:\d{1,3}\.){3}\d{1,3}|\d+\.\d+|\d{4} ?- ?(?:19|20)\d\d", value)
    return len(digits_of(value)) >= 7 and not _is_date(value) and not is_other


def _is_card(value: str) -> bool:
    digits = digits_of(value)
    if re.fullmatch(r"[3-6]\d{3}([ -])\d{4}\1\d{4}\1\d{4}", value):  # nothing else is written so, mistyped or not
        return True
    return bool(re.fullmatch(r"4\d{12}|(?:[3-6]\d|2[2-7])\d{12,17}", digits)) and _valid("luhn")(digits)


def _is_iban(value: str) -> bool:
    from stdnum import iban

    return bool(iban.is_valid(value, check_country=False)) and len(digits_of(value)) >= 8


def is_identifier(value: str) -> bool:
    return len(digits_of(value)) >= 3 and len(value) >= 5 and not _is_date(value) and not re.fullmatch(
        r"\d+\.\d\d?|(?:19|20)\d\d[-/](?:19|20)?\d\d|\d+(?:st|nd|rd|th|[kmgt]b|ms|s|k)|\d+-[a-z]+", value
    )  # fmt: skip


RULES = (
    # "my social is 219099999"
    Rule(
        "SSN",
        Rank.LABELLED,
        rf"{_SSN}\D{{0,40}}?{START}(?P<v>\d{{3}}[-. ]?\d\d[-. ]?\d{{4}}){_RIGHT}",
        ("ss", "soc", "s.s"),
    ),
    # "SSN: 12-345", however it is mistyped
    Rule("SSN", Rank.LABELLED, rf"{_SSN}{LINK}(?P<v>\d(?:-?\d){{3,11}}){_RIGHT}", ("ssn", "social security")),
    # "SSN ending in 4821"
    Rule("SSN", Rank.LABELLED, rf"{_SSN}\D{{0,16}}?{_ENDING}(?P<v>\d{{4}}){END}", ("ssn", "soc")),
    Rule("SSN", Rank.SHAPE, rf"{_LEFT}(?:\d{{3}}-\d\d|[xX*•]{{3}}-[xX*•]{{2}})-\d{{4}}{_RIGHT}", ("-",)),
    Rule(
        "SSN",
        Rank.SHAPE,
        rf"{_LEFT}(?<!\d )\d{{3}}([ .])\d\d\1\d{{4}}{_RIGHT}(?! \d)",
        check=lambda v: _valid("us.ssn")(digits_of(v)),
    ),
    # "card number 4111...", whatever its checksum
    Rule(
        "CREDIT_CARD",
        Rank.LABELLED,
        rf"{_CARD}\D{{0,24}}?{START}(?P<v>\d{{12,19}}|\d{{4}}(?:[ .-]\d{{3,6}}){{2,3}}(?:[ -]\d{{3}}(?![\d/]))?){END}",
        _CARDS,
        lambda v: len(digits_of(v)) >= 12,
    ),
    # "Visa ending in 1122"
    Rule(
        "CREDIT_CARD",
        Rank.LABELLED,
        rf"{_CARD}[^\d\n]{{0,24}}?(?:{_ENDING}|[x*•.]{{2}}[ -]?)(?P<v>\d{{4}}){END}",
        _CARDS,
    ),
    Rule("CREDIT_CARD", Rank.SHAPE, rf"(?:[xX*•]{{4}}[ -]?){{2,3}}(?P<v>\d{{4}}){END}", ("xxxx", "****", "••••")),
    Rule(
        "CREDIT_CARD",
        Rank.SHAPE,
        rf"{_LEFT}(?:\d{{13,19}}|\d{{4}}([ .-])\d{{4,6}}\1\d{{4,5}}(?:\1\d{{1,4}}){{0,2}}){_RIGHT}",
        check=_is_card,
        shorten=True,
    ),
    Rule(
        "IBAN",
        Rank.CERTAIN,
        rf"(?i){START}[A-Z]{{2}}\d\d(?:[A-Z0-9]{{11,30}}|(?:[ -][A-Z0-9]{{4}}){{2,7}}(?:[ -][A-Z0-9]{{1,4}})?){END}",
        check=_is_iban,
        shorten=True,
    ),
    Rule(
        "IBAN",
        Rank.LABELLED,
        rf"(?i)iban{LINK}(?P<v>[A-Z]{{2}} ?\d\d(?:[A-Z0-9]{{6,32}}|(?: [A-Z]{{4}})?"
        rf"(?: (?=[A-Z]{{0,3}}\d)[A-Z0-9]{{1,14}}){{1,8}})){END}",
        ("iban",),
    ),
    # "passport no. X4471209"
    Rule(
        "ID",
        Rank.LABELLED,
        rf"(?i:{START}(?:{'|'.join(_ID_LABELS).replace(' ', '[ _-]?')})(?![a-z])){LINK}{START}"
        rf"(?P<v>(?:[A-Za-z]{{1,6}}-?|[A-Z]{{1,3}} )?\d[A-Za-z0-9]{{0,24}}(?:[-/.][A-Za-z0-9]{{1,12}}"
        rf"| \d{{2,10}}(?![:/a-z])| [A-D](?![\w'])){{0,6}}){END}",
        check=is_identifier,
    ),
    # "account ending in 4471"
    Rule(
        "ID",
        Rank.LABELLED,
        rf"(?i:{START}(?:account|acct|checking|savings)(?![a-z]))[^\d\n]{{0,16}}?{_ENDING}(?P<v>\d{{3,5}}){END}",
        ("acc", "checking", "savings"),
    ),
    Rule("ID", Rank.SHAPE, rf"{START}[A-CEGHJ-PR-TW-Z]{{2}} ?\d\d ?\d\d ?\d\d ?[A-D]{END}"),  # UK National Insurance
    Rule("ID", Rank.SHAPE, rf"{START}[A-Z]{{5}}\d{{4}}[A-Z]{END}", check=_valid("in_.pan")),
    Rule("ID", Rank.SHAPE, rf"{_LEFT}(?<!\d )[2-9]\d{{3}} \d{{4}} \d{{4}}(?! ?\d)", check=_valid("in_.aadhaar")),
    Rule("ID", Rank.SHAPE, rf"{_LEFT}\d{{3}}\.\d{{3}}\.\d{{3}}-\d\d{END}", ("-",), _valid("br.cpf")),
    Rule("ID", Rank.SHAPE, rf"{START}[\dXYZ]\d{{7}}-?[A-Z]{END}", check=_valid("es.nif")),
    Rule("ID", Rank.SHAPE, rf"{START}[A-Z]{{6}}\d\d[A-Z]\d\d[A-Z]\d{{3}}[A-Z]{END}", check=_valid("it.codicefiscale")),
    # With a country code
    Rule(
        "PHONE",
        Rank.SHAPE,
        rf"(?<![A-Za-z0-9])(?:\(?\+ ?|\(?00(?=[1-9]\d{{0,2}}[ )-])){_DIALLED}{_EXTENSION}{END}",
        ("+", "00"),
        _is_international,
        shorten=True,
    ),
    # North American
    Rule(
        "PHONE",
        Rank.SHAPE,
        rf"{_LEFT}(?:(?:\+|00)?1[ .-]?)?(?:\(\d{{3}}\)[ -]?\d{{3}}[ .-]?|\d{{3}}[ ./-]\d{{3}}[.-]"
        rf"|[2-9]\d\d [2-9]\d\d )\d{{4}}{_EXTENSION}{_RIGHT}",
    ),
    # National, with a leading 0
    Rule(
        "PHONE",
        Rank.SHAPE,
        rf"{_LEFT}(?<!\d )(?=\(?0[1-9]){_DIALLED}{_EXTENSION}{_RIGHT}",
        ("0",),
        _is_national,
        shorten=True,
    ),
    # "call me on 5550147"
    Rule(
        "PHONE",
        Rank.SHAPE,
        rf"(?i:{START}(?:(?:tele|cell)?phone|tel|mobile|mob|cell|fax|whatsapp|landline"
        rf"|(?:call|text|ring|reach|contact) (?:me|us|him|her|them)(?: back)?|call|dial|sms)(?![a-z])(?: at)?){LINK}"
        rf"(?P<v>\+?(?<![\d(]){_DIALLED}{_EXTENSION}){_RIGHT}",
        (
            "phone",
            "tel",
            "mob",
            "cell",
            "fax",
            "whatsapp",
            "landline",
            "call",
            "text",
            "ring",
            "reach",
            "contact",
            "dial",
            "sms",
        ),
        _is_dialled,
    ),
)
