"""Scores GRPO's completions with the reward's models, and lets the memory learn from them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field

import numpy as np

from ...errors import ReticentError
from ...rewrite.checks import COPIED
from ...rewrite.nli import Nli
from ...rewrite.risk import attribute_risk
from ...rewrite.search import UNFINISHED
from ...rewrite.style.encoders import distances
from ...rewrite.style.memory import StyleMemory, Vectors
from ...rewrite.wording import shared_style, without_subject
from ..entities import surviving
from ..forms import Exercise, Form
from ..passage_prompt import format_reward
from . import arithmetic as rewards
from .arithmetic import Parts
from .bertscore import BertScore
from .classifier import Classifier
from .judges import proxy_verdict

INFERENCE_MODEL = "cross-encoder/nli-deberta-v3-small"
_UPDATE_GATE = 0.0

Judge = Callable[[str, str], tuple[float, float]]


@dataclass(frozen=True, slots=True)
class Scored:
    source: str = field(repr=False)
    rewrite: str = field(repr=False)
    vector: Vectors = field(repr=False)
    parts: Parts
    is_outlier: bool
    total: float


class Scorer:
    def __init__(
        self,
        form: Form,
        memory: StyleMemory,
        classifier: Classifier,
        bertscore: BertScore | None,
        judge: Judge | None = None,
    ) -> None:
        """Without `bertscore`, the checker scores the meaning."""
        self.memory, self._form, self._config = memory, form, form.config.reward
        self._classifier, self._bertscore, self._judge = classifier, bertscore, judge
        self._inference = Nli(INFERENCE_MODEL) if self._config.inference else None
        self._checks = form.in_pieces or self._config.no_copy or self._config.no_changed_fact

    def score(
        self, exercises: Sequence[Exercise], completions: Sequence[str], finished: Sequence[bool], step: int
    ) -> list[Scored]:
        """The completions of one reward call. A term that fails stops the run: zero would be a false lesson."""
        try:
            scored = self._score(exercises, completions, finished, step)
        except ReticentError:
            raise
        except Exception as error:  # Its message may quote the text.
            raise ReticentError(f"the reward failed at step {step + 1} ({type(error).__name__})") from error
        for item in scored:
            for name, value in asdict(item.parts).items():
                if not math.isfinite(value):
                    raise ReticentError(f"the reward failed at step {step + 1} ({name} is not a number)")
        return scored

    def _score(
        self, exercises: Sequence[Exercise], completions: Sequence[str], finished: Sequence[bool], step: int
    ) -> list[Scored]:
        form, reasoning = self._form, self._form.config.reasoning
        texts = [exercise.text for exercise in exercises]
        rewrites = [form.read(text, s, reasoning=reasoning) for text, s in zip(completions, exercises, strict=True)]
        before, after = form.encoder.encode(texts), form.encoder.encode(rewrites)
        moved = distances(before, after).diagonal().clip(0)
        sameness = rewards.sameness(rewrites, after)
        meanings = self._meaning_rewards(exercises, rewrites)
        authors = self._classifier.probabilities(
            [*map(without_subject, rewrites)] if self._config.style_only else rewrites
        )
        scored = []
        for at, (exercise, rewrite) in enumerate(zip(exercises, rewrites, strict=True)):
            fault = None
            if self._checks:
                may_copy = not self._config.no_copy
                fault = form.fault(exercise, rewrite, form.voice, may_copy=may_copy) if finished[at] else UNFINISHED
            is_outlier = self.memory.standing(before[at] if exercise.style is None else exercise.style).is_outlier
            parts = Parts(
                r_entity=self._entity_reward(exercise.text, rewrite),
                r_gsm=rewards.memory_reward(self.memory.standing(after[at]), is_outlier, sameness[at]),
                r_entropy=rewards.entropy_reward(authors[at]),
                r_sem=meanings[at],
                r_infer=-attribute_risk(rewrite, self._inference).risk if self._inference else 0.0,
                r_style=float(moved[at] / (moved[at] + self.memory.radii.local)),  # a half at the local radius
                r_wording=1 - shared_style(exercise.text, rewrite),
                r_misattribution=self._misattribution(exercise.author, authors[at]),
                r_format=format_reward(completions[at]) if reasoning else 0.0,
                copied=fault == COPIED,
                changed_fact=fault not in (None, COPIED),
            )
            total = rewards.total_reward(parts, is_outlier, self.memory.history.get(exercise.text), step, self._config)
            scored.append(Scored(exercise.text, rewrite, after[at], parts, is_outlier, total))
        return scored

    def _meaning_rewards(self, exercises: Sequence[Exercise], rewrites: Sequence[str]) -> list[float]:
        if self._bertscore:
            scores = self._bertscore(rewrites, [exercise.text for exercise in exercises])
            return [rewards.semantic_reward(float(score)) for score in scores]
        form = self._form
        return [
            form.sureness(one.text, rewrite)
            if form.plain_fault(one.piece, one.text, rewrite) in (None, COPIED)
            else 0.0
            for one, rewrite in zip(exercises, rewrites, strict=True)
        ]

    def _entity_reward(self, source: str, rewrite: str) -> float:
        entities = self._form.entities(source)
        if self._config.loose_entities or not entities:
            return rewards.entity_reward(entities, surviving(entities, rewrite))
        return rewards.entity_reward(entities, len(entities & self._form.entities(rewrite)))

    def _misattribution(self, author: str, probabilities: Vectors) -> float:
        labels = self._classifier.labels
        return 1 - float(probabilities[labels.index(author)]) if author in labels else 0.0

    def learn(self, scored: Sequence[Scored], step: int) -> None:
        """After an optimiser step: each source's history gets its best rewrite, and the memory the best of all."""
        ranked = sorted(scored, key=lambda item: item.total)
        for item in {item.source: item for item in ranked}.values():
            verdict = self._judge(item.source, item.rewrite) if self._judge else proxy_verdict(item.parts, self._config)
            self.memory.record(item.source, step, *verdict, item.rewrite)
        usable = [item for item in ranked if item.rewrite and not rewards.is_rejected(item.parts, self._config)]
        if usable and usable[-1].total >= _UPDATE_GATE:
            self.memory.update(usable[-1].vector, usable[-1].rewrite)

    def log_line(self, scored: Sequence[Scored], step: int) -> dict[str, float]:
        terms = [name for name in Parts.__slots__ if name.startswith("r_")]
        line = {name: [getattr(item.parts, name) for item in scored] for name in terms}
        line |= {"r_total": [item.total for item in scored], "outlier_frac": [item.is_outlier for item in scored]}
        if self._checks:
            line["passed_frac"] = [not (item.parts.copied or item.parts.changed_fact) for item in scored]
        means = {name: float(np.mean(values)) + 0.0 for name, values in line.items()}
        return {"step": step, **means, "memory_nodes": len(self.memory.texts), "memory_updates": self.memory.updates}
