"""Sentence vectors from the shipped MiniLM."""

import numpy as np

from ..detect.runtime import session
from ..detect.tokens import CLS, SEP, tokenizer
from .layers import Floats

WIDTH = 384
_PIECES = 254


def piece_ids(text: str) -> list[int]:
    ids: list[int] = (
        tokenizer().encode(text[: 20 * _PIECES].encode(errors="replace").decode(), add_special_tokens=False).ids
    )
    return ids[:_PIECES]


def embed(text: str) -> Floats:
    """A unit vector for the text's first 254 word pieces."""
    mean = (
        session("meaning.onnx")
        .run(None, {"ids": np.array([[CLS, *piece_ids(text), SEP]], np.int64)})[0][0]
        .mean(axis=0)
    )
    result: Floats = mean / np.linalg.norm(mean)
    return result
