"""Natural language inference: whether one text entails or contradicts another."""

import numpy as np

from .networks.deberta import Deberta, Floats

NLI_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
CONTRADICTION, ENTAILMENT, NEUTRAL = range(3)


class Nli:
    def __init__(self, model: str = NLI_MODEL) -> None:
        self._network = Deberta(model)
        self._order = [self._network.config["label2id"][label] for label in ("contradiction", "entailment", "neutral")]

    def probabilities(self, premise: str, hypothesis: str) -> Floats:
        """P(contradiction), P(entailment), P(neutral). The caller keeps texts short: nothing is truncated."""
        logits = self._network.read(premise, hypothesis)[1][self._order]
        powers = np.exp(logits - logits.max())
        return np.asarray(powers / powers.sum(), dtype=np.float32)
