"""Batch generation: a trained student rewrites every row of a table, with the prompt that it was trained on."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...errors import InputError
from ...languages.english.word_classes import words_of
from ...rewrite.card import memory_of, read_card
from ...rewrite.engines import Engine, Request, load_local_engine
from ...rewrite.engines.base import Watched
from ...rewrite.networks.weights import base_of
from ...rewrite.rewriter import Rewriter
from ...rewrite.search import UNFINISHED
from ...rewrite.style.memory import StyleMemory
from ...rewrite.wording import copied_share
from ...text.spans import DIRECT_IDENTIFIERS
from .. import runtime
from ..config import Config
from ..entities import surviving
from ..forms import Exercise, Form
from ..passage_prompt import without_blank_lines
from ..results import RewrittenText, System
from . import student

_TRIES = 3
_MOST_COPIED = 0.9
_LEAKED_RUN = 5  # words


def as_trained(model: str, config: Config) -> Config:
    """An adapter's own form wins over the preset's."""
    card = read_card(model)
    if card is None:
        return config
    return replace(config, form=card.form, encoder=card.encoder, entities=card.entities, reasoning=card.reasoning)


def load_system(model: str, config: Config, effort: str, engine: str | None) -> System:
    config = as_trained(model, config)
    if config.form == "passage":
        return PassageSystem(model, config)
    threads = os.environ.get("RETICENT_THREADS", "")
    return PieceSystem(
        model, config, effort, load_local_engine(engine, model, int(threads) if threads.isdecimal() else None)
    )


class PieceSystem:
    """`reticent rewrite` itself, with a count of the candidates."""

    batch = 1

    def __init__(self, model: str, config: Config, effort: str, engine: Engine) -> None:
        self._candidates = 0
        self._counts_passes = effort == "quick"  # It stops at a piece's first candidate that passes.
        counted = Watched(engine, self._count)
        self._rewriter = Rewriter(model, engine=counted, effort=effort, encoder=config.encoder, seed=config.seed)

    def _count(self, request: Request, answer: str | None) -> None:
        self._candidates += 1

    def __call__(self, texts: Sequence[str], seed: int) -> list[RewrittenText]:
        return [self._rewrite(text) for text in texts]

    def _rewrite(self, text: str) -> RewrittenText:
        self._candidates = 0
        try:
            result = self._rewriter.rewrite(text)
        except InputError as error:  # about this text, and not the model
            return RewrittenText.failed(str(error))
        pieces, fallbacks = result.scores.pieces, result.scores.fallbacks
        status = f"partial: {fallbacks} of {pieces} pieces are still in the author's words" if fallbacks else "ok"
        if not self._counts_passes:
            return RewrittenText(result.text, status)
        return RewrittenText(result.text, status, candidates=self._candidates, passed=pieces - fallbacks)


class PassageSystem:
    """The published form. Its prompt asks for invented details, so facts are not checked, but leaks are."""

    def __init__(self, model: str, config: Config) -> None:
        runtime.prepare("peft")
        from peft import PeftModel

        base = base_of(model)
        if config.four_bit:
            runtime.require_gpus(1, "a 4-bit model")
        runtime.require_room_for(base, copies=0.4 if config.four_bit else 1.0)
        self._form = Form(config)
        path = memory_of(model, config.encoder)
        self._memory = StyleMemory.load(path) if path else None
        if self._memory:
            self._memory.require_encoder(self._form.encoder)
        network, self._tokenizer = student.load_network(base, four_bit=config.four_bit)
        if base != model:
            network = PeftModel.from_pretrained(network, str(Path(model).expanduser()))
        self._network = (network if config.four_bit else network.to(runtime.device())).eval()
        self._ends = student.end_tokens(network, self._tokenizer)
        self.batch = 1 if runtime.device().type == "cpu" else 8

    def __call__(self, texts: Sequence[str], seed: int) -> list[RewrittenText]:
        import torch

        torch.manual_seed(seed)
        exercises = [self._exercise(without_blank_lines(text), seed + at) for at, text in enumerate(texts)]
        prompts = [student.prompt_tokens(self._tokenizer, self._form.student_request(s).chat()) for s in exercises]
        rows = [RewrittenText.failed("it is longer than the model's context")] * len(texts)
        waiting = [at for at, prompt in enumerate(prompts) if len(prompt) < self._form.config.context]
        for attempt in range(1, _TRIES + 1):
            if not waiting:
                break
            longest = max(len(self._tokenizer.encode(exercises[at].text)) for at in waiting)
            limit = min(1024, 2 * longest + 32 + 256 * self._form.config.reasoning)  # More would be a runaway.
            for at, answer in zip(waiting, self._sample([prompts[at] for at in waiting], limit), strict=True):
                rewrite = self._form.read(answer or "", exercises[at], reasoning=self._form.config.reasoning)
                fault = UNFINISHED if answer is None else passage_fault(self._form, exercises[at], rewrite)
                rows[at] = (
                    RewrittenText.failed(f"the rewrite {fault}", attempt)
                    if fault
                    else RewrittenText(rewrite, "ok", attempt, 1)
                )
            waiting = [at for at in waiting if not rows[at].text]
        return rows

    def _exercise(self, text: str, draw: int) -> Exercise:
        if self._memory is None:
            return Exercise(text)
        return self._form.place(text, self._form.encoder.encode([text])[0], self._memory, draw)

    def _sample(self, prompts: list[tuple[int, ...]], limit: int) -> list[str | None]:
        inputs = self._tokenizer.pad({"input_ids": [list(prompt) for prompt in prompts]}, return_tensors="pt")
        settings = {"do_sample": True, "temperature": 0.8, "top_p": 0.95, "top_k": 0, "max_new_tokens": limit}
        output = self._network.generate(**inputs.to(self._network.device), **settings, eos_token_id=[*self._ends])
        return [
            None if self._ends.isdisjoint(tokens) else self._tokenizer.decode(tokens, skip_special_tokens=True)
            for tokens in output[:, inputs["input_ids"].shape[1] :].tolist()
        ]


def passage_fault(form: Form, exercise: Exercise, rewrite: str) -> str | None:
    if not rewrite:
        return "was empty"
    if copied_share(exercise.text, rewrite) > _MOST_COPIED:
        return "copied the text"
    spans = [span for span in form.guard.detect(exercise.text) if span.type in DIRECT_IDENTIFIERS]
    if surviving({exercise.text[span.start : span.end] for span in spans}, rewrite):
        return "kept a direct identifier"
    if (_runs(rewrite) & _runs(exercise.reference)) - _runs(exercise.text):
        return "quoted the reference text"
    return None


def _runs(text: str) -> set[tuple[str, ...]]:
    words = words_of(text)
    return {tuple(words[start : start + _LEAKED_RUN]) for start in range(len(words) - _LEAKED_RUN + 1)}
