"""What a policy shares, and how that compares with what is allowed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..layers import Floats
from ..trained import TrainedPolicy
from .dataset import Dataset
from .reward import utility_and_privacy

# From rows of type masks and a context's name to the masks of what is shared.
Sharer = Callable[[Floats, str], Floats]


@dataclass(frozen=True)
class Learned:
    """One context's decisions when every type is present."""

    context: str
    shared: list[str]
    regex: str
    probabilities: dict[str, float]
    utility: float
    privacy: float


def learned(policy: TrainedPolicy, context: str, threshold: float) -> Learned:
    probabilities = policy.probabilities(policy.types, context)
    shared = sorted(kind for kind, probability in probabilities.items() if probability >= threshold)
    masks = (
        np.array([[kind in kinds for kind in policy.types]], float)
        for kinds in (policy.types, policy.allowed[context], shared)
    )
    return Learned(context, shared, "|".join(shared), probabilities, *utility_and_privacy(*masks))


def sharer_of(policy: TrainedPolicy, types: list[str], threshold: float) -> Sharer:
    def share(present: Floats, context: str) -> Floats:
        rows = (
            policy.probabilities([kind for kind, there in zip(types, mask, strict=True) if there], context)
            for mask in present
        )
        return np.array([[row.get(kind, 0) >= threshold for kind in types] for row in rows], np.float32)

    return share


def on_rows(share: Sharer, data: Dataset, context: str) -> tuple[float, float]:
    """Mean utility and privacy."""
    return utility_and_privacy(
        data.present, data.allowed[:, data.contexts.index(context)], share(data.present, context)
    )
