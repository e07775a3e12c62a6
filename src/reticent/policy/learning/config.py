"""Every setting of a training run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...errors import InputError

ALGORITHMS = ("grpo", "groupedppo", "vanillarl")
ACTIONS = ("type", "group")
# The published defaults suit its table of 11 types and 2 contexts, and leave much of a larger one unlearned.
SMALL_TABLE = 30
# Without early exploration, a type that most contexts hide is soon hidden from all, and never tried again.
FOR_LARGE_TABLES: dict[str, Any] = {
    "num_iters": 600, "batch_size": 512, "learning_rate": 1e-3, "entropy_weight": 0.01, "exploration": 0.3,
}  # fmt: skip


@dataclass(frozen=True)
class Config:
    algorithm: str = "grpo"
    actions: str = "type"  # a bit per type, or a three-way choice per group
    seed: int = 0
    num_iters: int = 300
    batch_size: int = 64
    learning_rate: float = 3e-4
    max_grad_norm: float = 1.0
    hidden: int = 64
    passes: int | None = None  # over each batch; 3 for vanillarl and 4 for the others
    clip: float = 0.2
    value_weight: float = 0.5
    kl_weight: float = 0.05
    entropy_weight: float = 0.002
    exploration: float = 0.0  # more entropy weight at the start, which fades to nothing by half of num_iters
    share_penalty: float = 0.05  # lambda
    # Alpha and beta, the weights of utility and privacy. Other contexts get the restaurant's.
    weights: Mapping[str, tuple[float, float]] = field(
        default_factory=lambda: {"restaurant": (0.6, 0.4), "bank": (0.7, 0.3)}
    )
    validation_share: float = 0.2
    check_every: int = 5
    patience: int = 20
    min_gain: float = 0.001

    def __post_init__(self) -> None:
        if self.algorithm not in ALGORITHMS or self.actions not in ACTIONS:
            raise InputError(
                f"the algorithm is one of {', '.join(ALGORITHMS)}, and the actions one of {', '.join(ACTIONS)}"
            )
        if self.actions == "group" and self.algorithm == "grpo":
            raise InputError("only groupedppo and vanillarl have the per-group action space")
        for name in (
            "num_iters",
            "learning_rate",
            "max_grad_norm",
            "hidden",
            "passes",
            "clip",
            "check_every",
            "patience",
        ):
            if getattr(self, name) is not None and not 0 < getattr(self, name) < float("inf"):
                raise InputError(f"{name} must be above 0")
        if self.batch_size < 2 or self.seed < 0 or not 0 <= self.validation_share < 1:
            raise InputError("batch_size must be 2 or more, seed 0 or more, and validation_share from 0 to below 1")

    @property
    def activation(self) -> str:
        return "tanh" if self.algorithm == "vanillarl" else "relu"

    def weights_of(self, context: str) -> tuple[float, float]:
        return self.weights.get(context, (0.6, 0.4))
