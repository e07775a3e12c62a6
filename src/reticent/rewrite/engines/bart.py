"""Runs a BART that was trained to rewrite, on ONNX Runtime. It writes for many dialogues in each round."""

import json
import random
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from ...errors import InputError, ReticentError
from ...machine import default_threads
from ...models.sessions import open_session
from ..networks.bart import DECODER, ENCODER, PLACES, SETTINGS, WORDS
from ..networks.weights import TOKENIZER
from .base import Dialogue, Messages, Request, advance, generate_all
from .sampling import sample_token
from .steering import Steering

Floats = NDArray[np.float32]
_LANES = 32  # dialogues in a round
_LONGEST = 256  # tokens of a prompt or an answer; a piece has about 30
_LEAST_BUSY = 0.75  # Dropping finished rows copies the others' state, so it waits until no more than this share writes.
_BROKEN = "\N{REPLACEMENT CHARACTER}"


@dataclass(slots=True, repr=False)
class _Lane:
    dialogue: Dialogue
    request: Request
    messages: Messages = ()  # those that `read` is of: another try at one piece is not read again
    read: list[Floats] = field(default_factory=list)  # empty if they are too long


class _Answer:
    """One answer while it is being written."""

    def __init__(self, request: Request, steering: Steering, end: int) -> None:
        self._request, self._steering, self._end, self._seeds = request, steering, end, random.Random(request.seed)
        self.tokens: list[int] = []

    @property
    def has_ended(self) -> bool:
        return self.tokens[-1:] == [self._end]

    @property
    def is_writing(self) -> bool:
        return not self.has_ended and len(self.tokens) < min(self._request.max_tokens, _LONGEST)

    def extend(self, logits: Floats) -> None:
        biases = self._steering.biases(self.tokens)
        self.tokens.append(sample_token(logits, biases, self._request.temperature, self._seeds.getrandbits(31)))


class BartEngine:
    def __init__(self, folder: Path, threads: int | None = None) -> None:
        """`folder` is from `find_bart`."""
        try:
            self._encoder, self._decoder = (
                open_session(folder / name, threads or default_threads()) for name in (ENCODER, DECODER)
            )
            self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
            self._words, (self._read_places, self._written_places) = (
                np.load(folder / WORDS, "r"),
                np.load(folder / PLACES),
            )
            settings = json.loads((folder / SETTINGS).read_bytes())
            self._start, self._end = settings["bos_token_id"], settings["eos_token_id"]
            self._opening = [settings["decoder_start_token_id"], self._start]
        except Exception as error:  # The three libraries' errors share no narrower base class.
            raise InputError(f"the model in {folder} is damaged. Delete it and it will be made again") from error
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # so that "</s>" in a text stays text
        self._token_text = cache(lambda token: str(self._tokenizer.decode([token])))
        self._input_names = [item.name for item in self._decoder.get_inputs()]
        self._lock = threading.Lock()

    def generate(self, request: Request) -> str | None:
        return generate_all(self, [request])[0]

    def interleave(self, dialogues: Iterable[Dialogue]) -> None:
        waiting, lanes = iter(dialogues), list[_Lane]()
        with self._lock:
            while True:
                while len(lanes) < _LANES and (dialogue := next(waiting, None)):
                    if request := advance(dialogue, None):
                        lanes.append(_Lane(dialogue, request))
                if not lanes:
                    return
                answers, going_on = self._round(lanes), []
                for lane, answer in zip(lanes, answers, strict=True):
                    if request := advance(lane.dialogue, answer):
                        lane.request = request
                        going_on.append(lane)
                lanes = going_on

    def _round(self, lanes: Sequence[_Lane]) -> list[str | None]:
        answers = [
            _Answer(lane.request, Steering(lane.request, self._tokenize, self._token_text), self._end) for lane in lanes
        ]
        try:
            for lane in lanes:
                if lane.messages != lane.request.messages:
                    lane.messages, lane.read = lane.request.messages, self._read(lane.request.messages)
            if rows := [at for at, lane in enumerate(lanes) if lane.read]:
                self._write([answers[at] for at in rows], [lanes[at].read for at in rows])
        except Exception as error:  # ONNX Runtime's errors share no narrower base class.
            raise ReticentError(f"ONNX Runtime could not run the model ({type(error).__name__})") from error
        texts = [str(self._tokenizer.decode(answer.tokens)) if answer.has_ended else _BROKEN for answer in answers]
        return [None if _BROKEN in text else text for text in texts]

    def _tokenize(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _read(self, messages: Messages) -> list[Floats]:
        """The keys and values for the decoder. The turns are joined as BART takes a pair of texts."""
        turns = [token for _, content in messages for token in (self._end, *self._tokenize(content), self._end)]
        tokens = [self._start, *turns[1:]]
        if len(tokens) > _LONGEST:
            return []
        return list(self._encoder.run(None, {"x": (self._words[tokens] + self._read_places[: len(tokens)])[None]}))

    def _write(self, answers: list[_Answer], reads: list[list[Floats]]) -> None:
        padding, read = _stacked(reads)
        written = [part[:, :, :0] for part in read]
        place = 0
        while answers:
            is_opening = place < len(self._opening)
            last = [self._opening[place] if is_opening else answer.tokens[-1] for answer in answers]
            x = (self._words[last] + self._written_places[place])[:, None]
            inputs = dict(zip(self._input_names, (x, padding, *read, *written), strict=True))
            logits, *written = self._decoder.run(None, inputs)
            place += 1
            if place < len(self._opening):
                continue
            for answer, row in zip(answers, logits, strict=True):
                if answer.is_writing:
                    answer.extend(row)
            busy = [at for at, answer in enumerate(answers) if answer.is_writing]
            if len(busy) <= _LEAST_BUSY * len(answers):
                answers, padding = [answers[at] for at in busy], padding[busy]
                read, written = ([part[busy] for part in parts] for parts in (read, written))


def _stacked(reads: list[list[Floats]]) -> tuple[Floats, list[Floats]]:
    """What to add to the attention's scores so that it ignores padding, and the texts' keys and values as a batch."""
    _, heads, _, width = reads[0][0].shape
    longest = max(read[0].shape[2] for read in reads)
    padding = np.full((len(reads), 1, 1, longest), -np.inf, np.float32)
    stacked = np.zeros((len(reads[0]), len(reads), heads, longest, width), np.float32)
    for row, read in enumerate(reads):
        length = read[0].shape[2]
        padding[row, ..., :length] = 0
        stacked[:, row, :, :length] = np.concatenate(read)
    return padding, list(stacked)
