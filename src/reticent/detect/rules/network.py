"""E-mail addresses, IP addresses and user names."""

import ipaddress

from .rule import END, START, Rank, Rule

_LETTER = r"A-Za-z0-9\u00c0-\u024f\u0370-\u052f\u1e00-\u1eff"
_LOCAL = rf"(?<![{_LETTER}])[{_LETTER}_](?:[{_LETTER}._%+-]|'(?=[{_LETTER}])){{0,127}}+"
_DOMAIN = rf"(?:[{_LETTER}-]{{1,63}}+\.){{1,8}}[A-Za-z\u0400-\u04ff]{{2,24}}(?![A-Za-z])"
_AT, _DOT = r" ?[\[({<] ?(?:at|@) ?[\])}>] ?", r"(?: ?[\[({<] ?dot ?[\])}>] ?| dot )"
_SITES = (
    r"(?:twitter|x|instagram|facebook|github|gitlab|venmo|pinterest|soundcloud)\.com/|linkedin\.com/in/|t\.me/|"
    r"paypal\.me/|twitch\.tv/|reddit\.com/u(?:ser)?/"
)
_NAME = r"[A-Za-z0-9_](?:[A-Za-z0-9_.-]{0,38}[A-Za-z0-9_])?"
_NOT_PEOPLE = frozenset(
    "dataclass wraps cache contextmanager abstractmethod overload final decorator "
    "param params return returns throws override deprecated author see since type property staticmethod classmethod "
    "media import keyframes font-face charset echo here everyone channel all test example link code latest todo "
    "user users username name you me root admin shared public default runner ubuntu app node home search login "
    "settings orgs about share intent hashtag explore i p anonymous guest nobody postgres system www-data".split()
)
_FILE_ENDINGS = frozenset("png jpg jpeg gif svg webp css js service".split())


def is_person_handle(value: str) -> bool:
    return value.lstrip("@").lower() not in _NOT_PEOPLE and any(map(str.isalpha, value))


def _is_email(value: str) -> bool:
    return value.rpartition(".")[2].lower() not in _FILE_ENDINGS and not value.startswith("git@")


def _is_address(value: str) -> bool:
    """Loopback, "any" and masks are the same on every machine, so they tell nothing."""
    if ":" not in value:
        value = ".".join(str(int(part)) for part in value.split("."))
    elif sum(map(str.isalnum, value)) < 6 or not any(map(str.isdigit, value)):  # slices, and C++ scopes
        return False
    try:
        address = ipaddress.ip_address(value)
    except ValueError:
        return False
    return not (address.is_loopback or address.is_unspecified or value.startswith("255."))


RULES = (
    Rule("EMAIL", Rank.CERTAIN, rf"{_LOCAL}@{_DOMAIN}", ("@",), _is_email, digits=False),
    # "kim at example dot com"
    Rule(
        "EMAIL",
        Rank.CERTAIN,
        rf"(?i){_LOCAL}(?:{_DOT}[a-z0-9]{{1,30}}){{0,3}}"
        rf"(?:(?:{_AT}| at | @ )(?:[a-z0-9-]{{1,63}}{_DOT}){{1,4}}[a-z]{{2,12}}{END}|{_AT}{_DOMAIN}|(?: at | @ )"
        rf"(?:gmail|yahoo|hotmail|outlook|icloud|proton(?:mail)?)\.[a-z.]{{1,5}}[a-z])",
        ("dot", "at]", "at)", "at}", "at>", "@]", "gmail", "yahoo", "hotmail", "outlook", "icloud", "proton"),
        digits=False,
    ),
    Rule("IP", Rank.SHAPE, rf"{START}(?<!\d\.)(?:\d{{1,3}}\.){{3}}\d{{1,3}}(?![A-Za-z0-9]|\.\d)", (".",), _is_address),
    Rule(
        "IP",
        Rank.CERTAIN,
        rf"(?i){START}(?<![0-9a-f:]:)(?:[0-9a-f]{{0,4}}:){{2,7}}(?:(?:\d{{1,3}}\.){{3}}\d{{1,3}}|[0-9a-f]{{1,4}}"
        rf"|(?<=::)){END}",
        (":",),
        _is_address,
    ),
    # IPv6 straight after a label, as in "peer:2001:db8::7"
    Rule(
        "IP",
        Rank.CERTAIN,
        rf"(?i)(?<=[a-z]:)(?:[0-9a-f]{{1,4}}:{{1,2}}){{2,7}}[0-9a-f]{{1,4}}{END}",
        (":",),
        _is_address,
    ),
    # Not a decorator, a package scope or a call.
    Rule(
        "HANDLE",
        Rank.SHAPE,
        rf"(?<![A-Za-z0-9_@`/\\%{{])(?<![)\]])@(?=\w\w)(?>{_NAME})"
        r"(?![(/=@]|[ \t]*(?:#[^\n]{0,120})?\n\s{0,40}(?:def |class |async |@|public |private |fun |func ))",
        ("@",),
        is_person_handle,
        digits=False,
    ),
    # Links to profiles
    Rule(
        "HANDLE",
        Rank.SHAPE,
        rf"(?i:{START}(?:{_SITES})@?|(?<![\w/])/?u/)(?P<v>{_NAME})",
        (".com/", ".me/", ".tv/", "u/"),
        is_person_handle,
        digits=False,
    ),
    # Home folders
    Rule(
        "HANDLE",
        Rank.SHAPE,
        rf"(?:(?<![\w.])/(?:home|Users)/|(?i:[a-z]:\\{{1,2}}Users\\{{1,2}}))(?P<v>{_NAME})",
        ("/home/", "/users/", "\\users\\"),
        is_person_handle,
        digits=False,
    ),
    # scheme://user:password@host
    Rule("HANDLE", Rank.LABELLED, rf"://(?P<v>{_NAME}):[^\s/]{{1,128}}@", ("://",), is_person_handle, digits=False),
    Rule(
        "HANDLE",
        Rank.LABELLED,
        rf"(?i)\b(?:my|his|her|their) (?:user ?name|handle|gamertag|screen name)(?: on \w{{1,20}})? (?:is|was) [\"']?"
        rf"(?P<v>@?{_NAME})(?=[\"',.!?)\n]| and |$)",
        ("user", "handle", "gamertag", "screen name"),
        is_person_handle,
        digits=False,
    ),
    # sshd's log
    Rule(
        "HANDLE",
        Rank.LABELLED,
        rf"(?:(?:password|publickey) for (?:invalid user )?|Invalid user )(?P<v>{_NAME}) from ",
        (" from ",),
        is_person_handle,
        digits=False,
    ),
)
