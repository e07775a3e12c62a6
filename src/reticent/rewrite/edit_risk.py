"""How likely each edit of a candidate is to harm the meaning. It needs no network, so every candidate can be weighed.

The weights are a logistic regression over an edit's traits; training/rewriter/edit_risk.py fits them.
"""

from collections.abc import Mapping
from functools import cache

import numpy as np

from ..models import WEIGHTS
from ..models.model_file import read_model
from ..policy.layers import sigmoid
from .edit_traits import traits_of
from .edits import Edits

FILE, KIND = WEIGHTS / "checker" / "edits.safetensors", "model of edits"


class EditRisk:
    def __init__(self, weights: Mapping[str, float]) -> None:
        self.weights = weights

    def of_each(self, edits: Edits) -> list[float]:
        log_odds = [sum(self.weights.get(trait, 0.0) for trait in sorted(traits_of(edits, one))) for one in edits.all]
        return list(sigmoid(np.array(log_odds)).tolist())

    def safety(self, source: str, candidate: str) -> float:
        """The chance that no edit does harm."""
        return float(np.prod([1 - risk for risk in self.of_each(Edits(source, candidate))]))


@cache
def shipped_edit_risk() -> EditRisk:
    description, arrays = read_model(FILE, KIND)
    return EditRisk(dict(zip(description["traits"], arrays["weights"].tolist(), strict=True)))
