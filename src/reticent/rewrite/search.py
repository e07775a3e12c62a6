"""Finds one piece's rewrite: draw candidates, and keep the one that hides most among those that surely say the same."""

import hashlib
from collections import Counter
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from functools import cache, partial

import regex

from .card import Voice
from .checker import Checker
from .checks import COPIED
from .engines import Request
from .fitting import by_rules
from .pieces import Piece
from .pool import REPEATED, Pool
from .rewards import Reward
from .rules import normalise

# The checker is less sure of any free rewording, such as a chat model writes. BART edits lightly, so it can meet a
# higher bar, and needs one: its slips are light edits too.
_LEAST_SURENESS_OF_CHAT, _LEAST_SURENESS_OF_BART = 0.7, 0.87
UNFINISHED, UNSURE = "did not finish", "may have changed the meaning"
# Pressure steers sampling away from the source's style, or below 0 toward its terms; see engines/steering.py.
_PRESSURE_STEP, _MOST_PRESSURE = 2.25, 9.0
# The first candidate is the likeliest, and the others differ from it.
_FIRST_TEMPERATURE, _LATER_TEMPERATURE = 0.1, 0.7
# An answer's limit: some spare tokens, and more for each character that is no letter, since those tokenize badly.
_SPARE_TOKENS, _CHARACTERS_PER_TOKEN, _TOKENS_PER_SIGN = 16, 3, 2


@dataclass(frozen=True, slots=True)
class Effort:
    draws: int  # the candidates to choose among
    tries: int  # the most candidates for one piece: those after the draws come only while none has passed


EFFORTS = {
    "rules": Effort(draws=0, tries=0),
    "quick": Effort(draws=1, tries=4),
    "balanced": Effort(draws=4, tries=10),
    "thorough": Effort(draws=12, tries=20),
}


@dataclass(frozen=True, slots=True)
class PieceResult:
    text: str = field(repr=False)
    entailment: float | None = None  # the checker's sureness; None when no candidate passed, and the rules were used
    faults: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True, slots=True, repr=False)
class Search:
    checker: Checker
    voice: Voice
    reward: Reward
    effort: Effort
    seed: int

    def run(
        self, piece: Piece, is_rejected: Callable[[str], bool] = lambda _: False
    ) -> Generator[Request, str | None, PieceResult]:
        """A dialogue with an engine, which ends in the piece's result. `is_rejected` rules out unwanted wordings."""
        source, neighbour = by_rules(piece), normalise(piece.neighbour)
        habits = self.reward.own.habits if self.reward.own else frozenset()
        pool, reward, pressure = Pool(piece, source, is_rejected), cache(partial(self.reward, source)), 0.0
        for attempt in range(self.effort.tries):
            answer = yield make_request(
                self.voice, source, neighbour, seed=self.seed, attempt=attempt, pressure=pressure, habits=habits
            )
            fault = UNFINISHED if answer is None else pool.add(answer)
            if answer is None:
                pool.faults[UNFINISHED] += 1
            if attempt + 1 >= self.effort.draws:
                # The checker costs more than a draw, so it sees the best first, and stops at one that passes.
                while pool.waiting:
                    text = max(pool.waiting, key=reward)
                    if (sureness := self.checker.sureness(source, text)) >= least_sureness(self.voice):
                        return PieceResult(text, sureness, pool.faults)
                    fault = UNSURE
                    pool.reject(text, UNSURE)
            pressure = next_pressure(pressure, fault)
        return PieceResult(source, None, pool.faults)


def least_sureness(voice: Voice) -> float:
    return _LEAST_SURENESS_OF_CHAT if voice.is_chat else _LEAST_SURENESS_OF_BART


def next_pressure(pressure: float, fault: str | None) -> float:
    """Pressure buys a new style and costs faithfulness, so it rises until a candidate strays, and then falls."""
    step = _PRESSURE_STEP if fault in (None, COPIED, REPEATED) else -_PRESSURE_STEP
    return min(max(pressure + step, -_MOST_PRESSURE), _MOST_PRESSURE)


def make_request(
    voice: Voice,
    source: str,
    neighbour: str = "",
    *,
    seed: int,
    attempt: int = 0,
    pressure: float = 0.0,
    habits: frozenset[str] = frozenset(),
) -> Request:
    # The seed depends on nothing but the piece, so the order in which threads arrive cannot change a result.
    digest = hashlib.sha256(f"{seed} {attempt} {source}".encode()).digest()
    signs = len(regex.findall(r"[^A-Za-z ]", source))
    return Request(
        voice.messages(source, "" if attempt else neighbour),  # It can also mislead, so later tries go without.
        source,
        pressure,
        habits,
        temperature=_LATER_TEMPERATURE if attempt else _FIRST_TEMPERATURE,
        max_tokens=_SPARE_TOKENS + len(source) // _CHARACTERS_PER_TOKEN + _TOKENS_PER_SIGN * signs,
        seed=int.from_bytes(digest[:4]) >> 1,  # 31 bits, which every engine accepts
    )
