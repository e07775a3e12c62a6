"""ONNX Runtime inside this process. It picks its kernels when it starts, so it can use a newer CPU's 8-bit ones."""

import json
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from ...errors import InputError, ReticentError, require_extra
from ...machine import default_threads
from ...models.sessions import open_session
from ..networks.weights import TOKENIZER
from .base import Messages
from .batching import BatchingEngine, Reading, identity_of
from .onnx_files import CHAT, GRAPH
from .sampling import sample_token

_LANES = 8
_BROKEN = "\N{REPLACEMENT CHARACTER}"


class OnnxEngine(BatchingEngine):
    """Runs a model that `find_onnx` converted. Every token that was read has a cell, with its keys and values."""

    def __init__(self, folder: Path, threads: int | None = None) -> None:
        require_extra("rewrite", "jinja2")
        from jinja2.sandbox import ImmutableSandboxedEnvironment

        templates = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)  # as in Transformers
        try:
            self._session = open_session(folder / GRAPH, threads or default_threads())
            self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
            chat = json.loads((folder / CHAT).read_bytes())
            self._template = templates.from_string(
                chat.pop("template"), chat | {"strftime_now": datetime.now().strftime}
            )
        except Exception as error:  # The three libraries' errors share no narrower base class.
            raise InputError(
                f"the model in {folder} is damaged, or does not fit in memory. Delete it and it will be made again"
            ) from error
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._ends = {token for token, added in self._tokenizer.get_added_tokens_decoder().items() if added.special}
        self._anchor = self._tokenize("a")
        self._queries_per_key = int(self._session.get_modelmeta().custom_metadata_map["queries_per_key"])
        pools = [item for item in self._session.get_inputs() if item.shape[0] == "cells"]
        self._pool_names = [item.name for item in pools]
        self._pool = np.zeros((len(pools), 1, *pools[0].shape[1:]), np.float32)
        self._cells: dict[int, list[int]] = {}  # each lane's, in the order of its tokens
        self._openings: dict[int, tuple[int, ...]] = {}
        self._logits = np.zeros((0, 0), np.float32)
        super().__init__(_LANES, f"{version('onnxruntime')} {identity_of(folder / GRAPH)}")

    def _tokenize(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _tokenize_chat(self, messages: Messages) -> list[int]:
        turns = [{"role": role, "content": content} for role, content in messages]
        try:
            return self._tokenize(self._template.render(messages=turns, add_generation_prompt=True))
        except Exception as error:  # A template can raise anything, and may quote the text.
            raise InputError(f"the model's chat template refused the prompt ({type(error).__name__})") from None

    def _read_token(self, token: int) -> str:
        # Some tokenizers drop the space at a text's start.
        return str(self._tokenizer.decode([*self._anchor, token]))[1:]

    def _text_of(self, tokens: list[int]) -> str | None:
        text = str(self._tokenizer.decode(tokens))
        return None if _BROKEN in text else text

    def _is_end(self, token: int) -> bool:
        return token in self._ends

    def _clear(self) -> None:
        self._cells.clear()
        self._openings.clear()

    def _compute_state(self, opening: tuple[int, ...]) -> bytes:
        return self._run([Reading(0, 0, list(opening))], [[]])[1].tobytes()

    def _begin(self, lane: int, opening: tuple[int, ...]) -> None:
        holder = next((number for number, held in self._openings.items() if held == opening), None)
        self._cells[lane] = [] if holder is None else self._cells[holder][: len(opening)]
        self._openings[lane] = opening
        if holder is None and opening:
            state = np.frombuffer(self._state_after(opening), np.float32)
            self._cells[lane] = self._keep(state.reshape(len(self._pool), len(opening), *self._pool.shape[2:]))

    def _read(self, readings: list[Reading]) -> None:
        for reading in readings:
            del self._cells[reading.lane][reading.position :]
        self._logits, state = self._run(readings, [self._cells[reading.lane] for reading in readings])
        cells = iter(self._keep(state))
        for reading in readings:
            self._cells[reading.lane] += [next(cells) for _ in reading.tokens]

    def _keep(self, state: NDArray[np.float32]) -> list[int]:
        """Put these tokens' keys and values in the lowest free cells."""
        taken, count = set().union(*self._cells.values()), state.shape[1]
        cells = [cell for cell in range(len(taken) + count) if cell not in taken][:count]
        if cells[-1] >= self._pool.shape[1]:
            old = self._pool
            self._pool = np.zeros((len(old), cells[-1] + 256, *old.shape[2:]), np.float32)
            self._pool[:, : old.shape[1]] = old
        self._pool[:, cells] = state
        return cells

    def _run(self, readings: list[Reading], seen: list[list[int]]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The logits after each run, and every token's keys and values. `seen` has the cells before each run."""
        used = 1 + max(max(cells, default=0) for cells in seen)
        ends = np.cumsum([len(reading.tokens) for reading in readings])
        mask = np.full((ends[-1], used + ends[-1]), -np.inf, np.float32)
        for reading, cells, end in zip(readings, seen, ends, strict=True):
            start = end - len(reading.tokens)
            mask[start:end, cells] = 0
            mask[start:end, used + start : used + end][np.tril_indices(len(reading.tokens))] = 0
        inputs: dict[str, Any] = {
            "tokens": np.array([[token for reading in readings for token in reading.tokens]], np.int64),
            "positions": np.array(
                [[reading.position + at for reading in readings for at in range(len(reading.tokens))]], np.int64
            ),
            "wanted": (ends - 1).astype(np.int64),
            "sizes": np.array([used, ends[-1]], np.int64),
            "mask": np.tile(mask, (self._queries_per_key, 1)),
        }
        try:
            logits, *state = self._session.run(
                None, inputs | dict(zip(self._pool_names, self._pool[:, :used], strict=True))
            )
        except Exception as error:
            raise ReticentError(f"ONNX Runtime could not run the model ({type(error).__name__})") from error
        return logits, np.stack(state)

    def _sample(self, reading: int, biases: dict[int, float], temperature: float, seed: int) -> int:
        return sample_token(self._logits[reading], biases, temperature, seed)
