"""Keys, tokens and passwords."""

import re
from itertools import pairwise

from .rule import END, LINK, START, Rank, Rule

_PREFIXES = (
    "sk-", "sk_live_", "sk_test_", "rk_live_", "pk_live_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_",
    "github_pat_", "glpat-", "xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-", "AIza", "ya29.", "hf_", "npm_", "pypi-",
    "SG.", "shpat_", "dop_v1_", "gsk_", "hvs.", "GOCSPX-", "AGE-SECRET-KEY-",
)  # fmt: skip
_PASSWORD = r"(?i:pass ?(?:word|code|phrase)|passwd|(?<![a-z])(?:pwd|pw)(?![a-z]))"
_PASSWORD_CUES = ("pass", "pw")
_SAID = (
    r"(?i:(?: (?:for|to|on|of)(?: [\w.@'-]{1,30}){1,3}?)?(?: (?:is|was|to|be|now|still|just|will|should|has|been|set"
    r"|reset|changed)){1,4}:? )"
)
_STATES = frozenset(
    "wrong incorrect invalid expired required correct valid weak strong empty missing reset changed set stored "
    "saved secure safe long short different used needed optional provided given supplied specified none null "
    "unknown lost forgotten compromised blank hidden encrypted hashed fine ok okay right gone working accepted "
    "rejected locked updated there here it me you login continue proceed use work leaked stolen hacked bad good "
    "enough true false sent present known private secret unchanged visible ignored again today yesterday".split()
)


def looks_random(value: str) -> bool:
    """Random strings switch between digits, capitals and small letters far more often than identifiers do."""
    kinds = ["d" if c.isdigit() else "U" if c.isupper() else "l" for c in value if c.isalnum()]
    switches = sum(before != after and before + after != "Ul" for before, after in pairwise(kinds))
    longest_word = max(map(len, re.findall(r"[a-z]*", value)))
    return len(set(kinds)) == 3 and switches >= 0.3 * len(kinds) and longest_word < 10


def is_reference(value: str) -> bool:
    """A variable, a blank to fill in or a masked value, which stands where a secret would."""
    return bool(
        re.fullmatch(
            r"\$\{?[A-Z_]+\}?|\$[({].*|\{.*\}?|<.*>?|%\(?\w*\)?[sr]|%\w+%|\[.*\]?|[*xX•.#_-]+|(?i:your[_ -].*)", value
        )
    )


def _is_not_a_word(value: str) -> bool:
    return not is_reference(value) and not re.fullmatch(
        r"[A-Za-z][a-z]*(?:[-'/_.][a-z]+)?|[A-Z_]+|\d{1,3}|[\w.]+\(.*|[`(].*", value
    )


def _has_entropy(value: str) -> bool:
    return not is_reference(value) and (any(map(str.isdigit, value)) or bool(re.search(r"[A-Z]{2}[a-z]+[A-Z]", value)))


def _is_written_out(value: str) -> bool:
    return not is_reference(value) and value.lower() not in ("password", "pass", "passwd", "pwd")


RULES = (
    # A PEM block, also one whose end is cut off
    Rule(
        "SECRET",
        Rank.SECRET,
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
        r"(?:(?:[A-Za-z0-9+/=\s:,>]|-(?!----))*+-----END [A-Z ]{5,50}-----|(?:\s{0,40}[A-Za-z0-9+/=]{16,}+)*+)",
        ("-----begin",),
        digits=False,
    ),
    # Keys with their issuer's prefix
    Rule(
        "SECRET",
        Rank.SECRET,
        rf"(?<![A-Za-z0-9_-])(?:{'|'.join(map(re.escape, _PREFIXES))})[A-Za-z0-9_-]{{12,}}+"
        rf"(?:\.[A-Za-z0-9_-]{{12,}}+)*+",
        tuple(prefix.lower() for prefix in _PREFIXES),
        lambda v: bool(re.search(r"\d|[a-z][A-Z]", v[5:])),
        digits=False,
    ),
    Rule("SECRET", Rank.SECRET, rf"{START}(?:AKIA|ASIA)[A-Z0-9]{{16,}}+", ("akia", "asia"), digits=False),
    # JSON Web Tokens
    Rule("SECRET", Rank.SECRET, r"(?<![\w-])eyJ[\w-]{8,}+(?:\.[\w-]{2,}+){1,4}", ("eyj",), digits=False),
    # Password hashes
    Rule("SECRET", Rank.SECRET, r"\$(?:2[aby]|argon2id?|[156y])\$[\w./$=,+]{20,}+", ("$",)),
    Rule(
        "SECRET",
        Rank.SECRET,
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<v>[\w/-]{16,}+)",
        ("hooks",),
        digits=False,
    ),
    # scheme://user:password@host
    Rule(
        "SECRET",
        Rank.SECRET,
        r"://[^\s/:@]{0,64}:(?P<v>(?!\d{2,5}[/?\"',])[^\s/]{1,128})@[\w\[]",
        ("://",),
        _is_written_out,
        digits=False,
    ),
    Rule(
        "SECRET",
        Rank.SECRET,
        rf"{START}(?:[Bb]earer|BEARER|(?i:authorization\W{{1,4}}(?:basic|token|bot|apikey))) +"
        rf"(?P<v>[\w.~+/-]{{7,}}[\w/+]=*+)",
        ("bearer", "authorization"),
        _has_entropy,
        digits=False,
    ),
    # On a command line, or in SQL
    Rule(
        "SECRET",
        Rank.SECRET,
        r"(?:--(?:password|pass|token|api-key|secret)[ =]|sshpass -p ?|mysql\w{0,5} [^\n]{0,80}? -p|curl [^\n]{0,200}?"
        r"(?:-u|--user) [\"']?[\w.@-]{1,64}:|(?i:identified by|with password) )[\"']?(?P<v>(?!-)[^\s\"']{3,}+)",
        ("--", "sshpass", "mysql", "curl", "identified by", "with password"),
        _is_not_a_word,
        digits=False,
    ),
    # password is "in quotes"
    Rule(
        "SECRET",
        Rank.SECRET,
        rf"{_PASSWORD}{_SAID}([\"'`])(?P<v>[^\n\"`]{{3,128}}?)\1",
        _PASSWORD_CUES,
        _is_written_out,
        digits=False,
    ),
    # password is hunter2
    Rule(
        "SECRET",
        Rank.SECRET,
        rf"{_PASSWORD}(?:{_SAID}| - | )(?P<v>[^\s\"'`=:]\S{{2,254}}?)(?=[.,;)\"]{{0,2}}(?:\s|$))",
        _PASSWORD_CUES,
        _is_not_a_word,
        digits=False,
    ),
    # A plain word counts only in "my password is sunflower", where the clause ends after it
    Rule(
        "SECRET",
        Rank.SECRET,
        rf"(?i:\b(?:my|our|his|her|their|the|wi-?fi) (?:\w{{1,20}} )?){_PASSWORD}"
        rf"(?i:(?: (?:for|to|on)(?: \w{{1,30}}){{1,3}}?)? (?:is|was):? (?:now |still |just )?)"
        rf"(?P<v>[A-Za-z][\w-]{{3,63}})(?=[.,;!)]?(?:\n|$)|[.,;] | (?:and|but|btw|if|so|lol) )",
        _PASSWORD_CUES,
        lambda v: v.lower() not in _STATES,
        digits=False,
    ),
    # "API key 4f9c..."
    Rule(
        "SECRET",
        Rank.SECRET,
        r"(?i:(?:(?:api|access|secret|private|licen[cs]e|product|recovery)[ _-]?key|(?<![a-z])(?:token|secret))"
        rf"(?![a-z])){LINK}{START}(?P<v>[A-Za-z0-9][\w+/-]{{11,}}+(?:\.[\w+/-]{{4,}}+)*+=*+)(?![(\[])",
        ("key", "token", "secret"),
        lambda v: _has_entropy(v) and not re.fullmatch(r"[A-Za-z_.]+\d{0,3}[a-z_.]*", v),
        digits=False,
    ),
    # "PIN 4471"
    Rule(
        "SECRET",
        Rank.SECRET,
        rf"(?i:{START}(?:pin|cvv2?|cvc|otp|passcode|(?:security|verification|2fa|one[ -]time|door|gate|alarm|access"
        rf"|login|backup) code)(?![a-z])){LINK}(?P<v>\d{{3}}[ -]\d{{3}}|\d{{3,8}}){END}",
        ("pin", "cv", "otp", "code"),
    ),
    # Anything long and random
    Rule("SECRET", Rank.SHAPE, r"(?<![\w+/.-])[A-Za-z0-9][\w+/-]{23,}+=*+", check=looks_random),
)
