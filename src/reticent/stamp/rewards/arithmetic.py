"""The arithmetic of STAMP's reward. No model is needed here; `scoring` feeds it."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...rewrite.style.encoders import distances
from ...rewrite.style.memory import HistoryEntry, Standing, Vectors
from ..config import RewardConfig

_WORTHLESS_BERTSCORE, _BERTSCORE_RANGE = 0.8, 0.2  # Even unrelated texts score about 0.8, so r_sem counts from there.
# Poor privacy in a history entry raises the weight of privacy, and good utility lowers that of utility.
_POOR_PRIVACY, _GOOD_UTILITY = 0.4, 0.7
_PRIVACY_BOOST, _UTILITY_CUT = 0.5, 0.3  # Each is multiplied by the entry's staleness.
_LEAST_UTILITY_FACTOR = 0.5


@dataclass(frozen=True, slots=True)
class Parts:
    """One rewrite's terms, under their published names. docs/style-training.md explains each."""

    r_entity: float  # from -1 to 0
    r_gsm: float
    r_entropy: float  # from 0 to 1
    r_sem: float  # from 0 to 1
    r_infer: float = 0.0  # from -1 to 0
    r_style: float = 0.0  # from 0 to 1, like the next two
    r_wording: float = 0.0
    r_misattribution: float = 0.0
    r_format: float = 0.0  # from -4 to 5, in reasoning mode
    copied: bool = False
    changed_fact: bool = False


class Weights(NamedTuple):
    privacy: float
    meaning: float


def weights_for(is_outlier: bool) -> Weights:
    """As in STAMP, a conspicuous author gives up a little meaning for more privacy."""
    return Weights(privacy=1.5, meaning=0.8) if is_outlier else Weights(privacy=1.0, meaning=1.0)


def entity_reward(before: Collection[str], survivors: int) -> float:
    return -survivors / (len(before) + 1e-6)


def semantic_reward(bertscore: float) -> float:
    """A BERTScore of 0.9 earns 0.5. With its arguments in this order, `max` lets a NaN through to be noticed."""
    return max((bertscore - _WORTHLESS_BERTSCORE) / _BERTSCORE_RANGE, 0.0)


def entropy_reward(probabilities: NDArray[np.float32]) -> float:
    return float(-(probabilities * np.log(probabilities + 1e-8)).sum() / math.log(len(probabilities)))


def bleu(text: str, references: Sequence[str]) -> float:
    """NLTK's sentence BLEU-4 on whitespace tokens, with smoothing method 1. From 0 to 1."""
    from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu

    tokens = [reference.split() for reference in references]
    return float(sentence_bleu(tokens, text.split(), smoothing_function=SmoothingFunction().method1))


def sameness(rewrites: Sequence[str], vectors: Vectors) -> list[float]:
    """d_sty + d_bleu: how much each rewrite resembles the others that are scored with it."""
    if len(rewrites) < 2:
        return [0.0] * len(rewrites)
    similarities = 1 - distances(vectors, vectors)
    style = (similarities.sum(axis=1) - similarities.diagonal()) / (len(rewrites) - 1)
    return [float(style[at]) + bleu(text, [*rewrites[:at], *rewrites[at + 1 :]]) for at, text in enumerate(rewrites)]


def memory_reward(standing: Standing, source_is_outlier: bool, sameness: float) -> float:
    """r_gsm: nearness to the crowd in the style memory, less likeness to the other rewrites."""
    return standing.similarity + (0.0 if source_is_outlier else standing.closeness) - sameness


def history_factors(entry: HistoryEntry | None, step: int, boost: str) -> tuple[float, float]:
    """p_hist and u_hist: what the last rewrite of this text does to the weights of privacy and utility."""
    if entry is None:
        return 1.0, 1.0
    staleness, privacy_factor, utility_factor = entry.staleness(step), 1.0, 1.0
    if entry.privacy < _POOR_PRIVACY:
        severity = (_POOR_PRIVACY - entry.privacy) / _POOR_PRIVACY if boost == "deficit" else 1.0
        privacy_factor += _PRIVACY_BOOST * staleness * severity
    if entry.utility > _GOOD_UTILITY:
        utility_factor = max(_LEAST_UTILITY_FACTOR, 1 - _UTILITY_CUT * staleness)
    return privacy_factor, utility_factor


def is_rejected(parts: Parts, config: RewardConfig) -> bool:
    return (config.no_copy and parts.copied) or (config.no_changed_fact and parts.changed_fact)


def total_reward(parts: Parts, is_outlier: bool, entry: HistoryEntry | None, step: int, config: RewardConfig) -> float:
    """r_total, the only reward that the trainer sees."""
    if config.entropy_only:
        return parts.r_entropy
    privacy = parts.r_entity + parts.r_gsm + parts.r_entropy + parts.r_infer
    privacy += config.style * parts.r_style + config.wording * parts.r_wording
    privacy += config.misattribution * parts.r_misattribution
    weights = weights_for(is_outlier)
    p_hist, u_hist = history_factors(entry, step, config.boost)
    total = weights.privacy * p_hist * privacy + weights.meaning * u_hist * parts.r_sem
    if is_rejected(parts, config):
        total = min(total, 0.0) - config.shortfall * _shortfall(parts)
    return total + parts.r_format


def _shortfall(parts: Parts) -> float:
    """Without it, a group that all fail teaches nothing. A copy loses as much as any, or the student learns to copy."""
    return 1 - parts.r_sem / 2 if parts.changed_fact else 1 - parts.r_wording
