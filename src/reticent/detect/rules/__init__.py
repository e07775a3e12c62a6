"""The built-in patterns. Every repeat in them is bounded or possessive, so none can backtrack without end."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from ...text.spans import Span
from . import (
    addresses,
    cards,
    commands,
    dates,
    harmless,
    identities,
    national,
    network,
    numbers,
    passwords,
    people,
    phones,
    providers,
    recovery,
    references,
    secrets,
    speech,
)
from .index import RuleIndex
from .rule import Rank, Rule
from .scan import Scan

# Of two findings with the same rank and length, that of the earlier rule wins.
_MODULES = (
    secrets, passwords, commands, recovery, network, cards, numbers, phones, references, national, identities, dates,
    addresses, people, harmless,
)  # fmt: skip
RULES: tuple[Rule, ...] = tuple(rule for module in _MODULES for rule in module.RULES)


@lru_cache(8)
def _index_with(more: tuple[Rule, ...]) -> RuleIndex:
    return RuleIndex((*RULES, *more))


def match_rules(text: str, more: Sequence[Rule] = ()) -> Iterator[tuple[Rank, Span]]:
    scan = Scan(text)
    yield from _index_with(tuple(more)).match(scan)
    if scan.tokens:
        yield from providers.match_tokens(scan)
    yield from recovery.match_phrases(scan)
    yield from speech.match_spoken_numbers(scan)
