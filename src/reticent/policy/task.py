"""The task policy: the probability that a task needs each detail."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..languages.identify import is_not_english
from ..models import WEIGHTS
from ..models.model_file import Arrays, read_model
from ..text.phrases import fold
from ..text.spans import DIRECT_IDENTIFIERS, Span
from .layers import Floats, encode, linear, sigmoid
from .task_state import Task, read_task, states

KIND = "task policy"
TASKS_FILE, TURNS_FILE = "tasks.safetensors", "turns.safetensors"
# How close the nearest training task must be for the policy to be trusted at all, and to be trusted in full.
_UNFAMILIAR, _FAMILIAR = 0.38, 0.50
_CAUTION = 0.6  # in log-odds: sharing a direct identifier wrongly costs more than sharing another detail


@dataclass(frozen=True)
class TaskPolicy:
    activation: str
    weights: Arrays

    def _log_odds(self, rows: Floats) -> Floats:
        return linear(self.weights, "share", encode(self.weights, self.activation, rows))[:, 0]

    def familiarity(self, task: Task) -> float:
        """From 0, for a task unlike any in training, to 1."""
        nearest = float((self.weights["tasks"] @ task.vector).max())
        return float(np.clip((nearest - _UNFAMILIAR) / (_FAMILIAR - _UNFAMILIAR), 0, 1))

    def probabilities(self, text: str, spans: Sequence[Span], task: str, field: str | None = None) -> list[float]:
        task_vectors = read_task(task)
        state = states(text, spans, task_vectors, field)
        is_direct = np.array([span.type in DIRECT_IDENTIFIERS for span in spans])
        log_odds = self._log_odds(state.rows)
        # The text can make a direct identifier less likely to be shared, but never more.
        log_odds[is_direct] = np.minimum(log_odds[is_direct] - _CAUTION, self._log_odds(state.blind[is_direct]))
        trust = 0.0 if is_not_english(task) else self.familiarity(task_vectors)
        needed = sigmoid(log_odds) * trust
        # One value gets one decision, or what is hidden in one place would stand in the clear in another.
        places = defaultdict(list)
        for index, span in enumerate(spans):
            places[span.type, fold(text[span.start : span.end])].append(index)
        for indices in places.values():
            first = indices[0]
            needed[indices] = needed[first] if is_direct[first] else needed[indices].mean()
        probabilities: list[float] = needed.tolist()
        return probabilities


@cache
def _shipped(file: str) -> TaskPolicy:
    description, weights = read_model(WEIGHTS / file, KIND)
    return TaskPolicy(description["activation"], {name: array.astype(np.float32) for name, array in weights.items()})


def shipped_task_policy() -> TaskPolicy:
    return _shipped(TASKS_FILE)


def shipped_turn_policy() -> TaskPolicy:
    """For a request in the user's own turn. It has also learnt from short prompts, which would mislead it on posts."""
    return _shipped(TURNS_FILE)
