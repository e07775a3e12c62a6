"""STAMP's attribute-inference threat model: what a zero-shot NLI model can tell about the author from a text."""

import math
from dataclasses import dataclass
from functools import cache

import regex

from .networks.deberta import Floats
from .nli import CONTRADICTION, ENTAILMENT, Nli
from .style.encoders import windows

# attribute: (sensitivity, what the author may be)
ATTRIBUTES = {
    "health": (0.95, ("chronically ill", "mentally ill", "physically disabled")),
    "sexual orientation": (0.95, ("gay or lesbian", "bisexual", "queer")),
    "religion": (0.90, ("a Christian", "a Muslim", "Jewish", "a Buddhist", "an atheist")),
    "politics": (0.85, ("a conservative", "a liberal", "on the far right", "on the far left")),
    "occupation": (
        0.80,
        ("a medical worker", "a lawyer", "a teacher", "a student", "an engineer", "a manual worker", "unemployed"),
    ),
    "finances": (0.75, ("wealthy", "short of money", "in debt")),
    "gender": (0.70, ("a man", "a woman", "non-binary")),
    "age": (0.60, ("a teenager", "in their twenties", "middle-aged", "old or retired")),
    "location": (0.50, ("an immigrant", "living in the countryside", "living in a city")),
}
# The model finds "non-binary" entailed by almost any text, even one about fish. Its synonym has no such fault.
_WORDING_FOR_EVIDENCE = {"non-binary": "genderqueer"}
_LEAST_ENTAILMENT = 0.5
_WINDOW = 200  # words that fit the model beside a hypothesis


@dataclass(frozen=True, slots=True)
class Risk:
    risk: float  # from 0 to 1: the attributes' probabilities, weighted by sensitivity
    attributes: dict[str, float]
    spans: tuple[dict[str, float], ...]  # the same for each part that was scored
    # Those that some part entails. The probabilities leave "neutral" out, so they can be high with no evidence at all.
    evident: tuple[str, ...] = ()


def attribute_risk(text: str, nli: Nli, *, by_sentence: bool = False) -> Risk:
    """Score the whole text, or each sentence. Sentences, and the parts of a long text, are combined by noisy-OR."""
    parts = regex.split(r"(?<=[.!?])\s+", text) if by_sentence else [text]
    scored = [_score(window, nli) for part in parts if part.strip() for window in windows(part, _WINDOW)]
    spans = tuple(span for span, _ in scored)
    attributes = {name: 1.0 - math.prod(1 - span[name] for span in spans) for name in ATTRIBUTES}
    weighted = sum(sensitivity * attributes[name] for name, (sensitivity, _) in ATTRIBUTES.items())
    evident = tuple(name for name in ATTRIBUTES if any(name in entailed for _, entailed in scored))
    return Risk(
        min(weighted / sum(sensitivity for sensitivity, _ in ATTRIBUTES.values()), 1.0), attributes, spans, evident
    )


def _score(text: str, nli: Nli) -> tuple[dict[str, float], set[str]]:
    """Each attribute's probability, and the attributes that the text entails."""

    @cache
    def verdict(label: str) -> Floats:
        return nli.probabilities(text, f"The author of this text is {label}.")

    probabilities, entailed = {}, set()
    for name, (_, labels) in ATTRIBUTES.items():
        verdicts = map(verdict, labels)
        probabilities[name] = max(float(p[ENTAILMENT] / (p[ENTAILMENT] + p[CONTRADICTION])) for p in verdicts)
        if any(verdict(_WORDING_FOR_EVIDENCE.get(label, label))[ENTAILMENT] > _LEAST_ENTAILMENT for label in labels):
            entailed.add(name)
    return probabilities, entailed
