"""Draws the next token, for the engines that are given bare logits."""

import random

import numpy as np
from numpy.typing import NDArray

TOP_K = 20  # Sampling chooses among so many of the likeliest tokens.


def sample_token(logits: NDArray[np.float32], biases: dict[int, float], temperature: float, seed: int) -> int:
    logits = logits.copy()
    logits[list(biases)] += np.fromiter(biases.values(), np.float32)
    best = np.sort(np.argpartition(logits, -TOP_K)[-TOP_K:])
    odds = np.exp((logits[best] - logits[best].max()) / max(temperature, 1e-6))
    return int(random.Random(seed).choices(best.tolist(), odds.tolist())[0])
