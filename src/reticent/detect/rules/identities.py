"""A faith, a party or an orientation that somebody is plainly said to have.

The tagger misses the rarer words, and takes others for a firm or a sex, which more recipients get.
"""

import re
from collections.abc import Collection

from ...languages.english.groups import ALSO_NAMES, ALSO_PLAIN_WORDS, BELIEFS, ORIENTATIONS
from ...text.patterns import lazy_re
from .rule import Rank, Rule, before

# "I'm a", "my son is openly", "as a lifelong", "my fellow"
_SAID_OF_SOMEBODY = lazy_re(
    r"(?i)\b(?:i'?m|i (?:am|was)|we(?:'re| are)|s?he(?:'s| is)|(?:my|our)(?: \w+(?<!name) (?:is|are))?|being"
    r"|(?:out|identify) as|as(?= an? ))"
    r"(?: (?:both|also|an?|not|still|\w+ly|lifelong|devout|practi[cs]ing|proud|committed|registered|fellow)){0,3} \Z"
)
_REACH = 50  # characters before the word
_FOLLOWER = "(?:member|voter|supporter|activist|candidate)"


def _is_said_of_somebody(match: re.Match[str]) -> bool:
    return bool(_SAID_OF_SOMEBODY.search(before(match, _REACH)))


def _rule(kind: str, words: Collection[str], example: str) -> Rule:
    listed = sorted(words)
    return Rule(
        kind,
        Rank.SHAPE,
        # With a capital on the next word, it opens a name: "my Quaker Oats".
        rf"\b(?i:(?:seventh-day )?(?:{'|'.join(listed)})s?)(?![\w@-]|\.\w| [A-Z][a-z]| fats?\b)",
        example=example,
        words=",".join(form for word in listed for form in (word, f"{word}s")),
        fits=_is_said_of_somebody,
        needs_digit=False,
    )


RULES = (
    _rule("BELIEF", BELIEFS - ALSO_PLAIN_WORDS - ALSO_NAMES, "We are both «Quakers», and I like my Quaker Oats."),
    _rule("ORIENTATION", ORIENTATIONS, "I'm «nonbinary», I'm bi-lingual and I count my trans fats."),
    Rule(
        "BELIEF",
        Rank.SHAPE,
        rf"\b(?:[A-Z][a-z]{{2,15}} [Pp]arty {_FOLLOWER}s?|Latter-[Dd]ay Saints?)\b",
        example="I'm a «Green Party member».",
        words="party,saint,saints",
        fits=_is_said_of_somebody,
        needs_digit=False,
    ),
)
