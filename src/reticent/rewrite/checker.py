"""The checker: how likely it is that a candidate says the same as its source.

It is an NLI model, fine-tuned on judged rewrites; training/rewriter/checker.py trains it.
"""

from pathlib import Path

import numpy as np

from ..models import WEIGHTS
from ..models.model_file import read_model
from ..policy.layers import sigmoid
from .edit_risk import shipped_edit_risk
from .masks import as_words
from .networks.deberta import Deberta, Floats
from .wording import missing_words, subject_words

SHIPPED = WEIGHTS / "checker"
HEAD, HEAD_KIND = "head.safetensors", "checker's head"
_LEAST_CHANCE = 0.02  # keeps the log-odds of the edits' safety finite


def hints(source: str, candidate: str, safety: float) -> Floats:
    """How many terms were lost and gained, and how safe the edits are. The network alone is slow to notice either."""
    lost, gained = len(missing_words(source, candidate)), len(missing_words(candidate, source))
    shares = np.array([lost, gained]) / max(len(subject_words(source)), 1)
    log_odds = np.log((safety + _LEAST_CHANCE) / (1 - safety + _LEAST_CHANCE))
    return np.array([*np.log1p([lost, gained, max(lost - gained, 0)]), *np.minimum(shares, 1), log_odds], np.float32)


class Checker:
    def __init__(self, folder: Path = SHIPPED, threads: int | None = None) -> None:
        self._head = read_model(folder / HEAD, HEAD_KIND)[1]
        self._network = Deberta(str(folder), threads)

    def sureness(self, source: str, candidate: str) -> float:
        """From 0 to 1."""
        pooled, _ = self._network.read(*as_words(source, candidate))
        features = np.concatenate([pooled, hints(source, candidate, shipped_edit_risk().safety(source, candidate))])
        log_odds = features @ self._head["weight"] + self._head["bias"]
        return float(sigmoid(log_odds)[0])
