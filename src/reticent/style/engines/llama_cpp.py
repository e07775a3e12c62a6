"""llama.cpp inside this process. It starts no server, so there is no port or socket to reach it by."""

import hashlib
import os
import random
import re
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.metadata import version
from itertools import accumulate, takewhile
from pathlib import Path

from reticent.errors import InputError, ReticentError, require_extra
from reticent.storage import cache_dir, write_atomic
from reticent.style.engines.base import Dialogue, Request, advance, generate_all
from reticent.style.engines.steering import Steering

_CONTEXT = 1024  # the instructions, one piece and its answer
_LANES = 4  # llama.cpp's CPU kernels take four rows in about the time of two
_OPENING, _FILLER = 0, _LANES + 1  # the sequences beside the lanes' own
_Q8_0 = 8  # ggml's number for it
_TOP_K = 20
_CPU_INFO = Path("/proc/cpuinfo")


@dataclass(slots=True, repr=False)
class _Lane:
    """One dialogue at a time, in a sequence of the context."""

    number: int
    dialogue: Dialogue | None = None
    request: Request | None = None  # None while the lane is free
    prompt: list[int] = field(default_factory=list)
    position: int = 0  # of the first unread token
    unread: list[int] = field(default_factory=list)
    answer: list[int] = field(default_factory=list)
    steering: Steering | None = None
    seeds: random.Random = field(default_factory=random.Random)


class LlamaCppEngine:
    """Runs a GGUF model on several requests at once, and reads the shared start of the prompts only once."""

    def __init__(self, path: Path, threads: int | None = None) -> None:
        require_extra("rewrite", "cyllama")
        _require_avx2()
        from cyllama.llama import llama_cpp as llama

        llama.disable_logging()
        llama.llama_backend_init()
        llama.ggml_backend_load_all()
        settings = llama.LlamaContextParams()
        settings.n_ctx = settings.n_batch = _LANES * _CONTEXT
        settings.n_seq_max, settings.kv_unified = _FILLER + 1, True  # The lanes share the opening's cells.
        settings.n_threads = settings.n_threads_batch = threads or _default_threads()
        try:
            self._model = llama.LlamaModel(str(path), llama.LlamaModelParams(), verbose=False)
            self._works_in_fours = "Q4_0" in self._model.desc
            if self._works_in_fours and self._model.n_embd % (32 * self._model.n_head) == 0:
                settings.type_k = settings.type_v = _Q8_0  # half the memory, and a tenth faster
            self._context = llama.LlamaContext(self._model, settings, verbose=False)
        except (ValueError, RuntimeError, OSError) as error:
            raise InputError(
                f"the model file {path} is damaged, is not a GGUF model, or does not fit in memory. "
                "If reticent made it, delete it and it will be made again"
            ) from error
        self._template = self._model.get_default_chat_template()
        if not self._template:
            raise InputError(f"the model {path} has no chat template. Use an instruction-tuned model")
        self._llama = llama
        self._vocabulary = self._model.get_vocab()
        self._batch = llama.LlamaBatch(n_tokens=_LANES * _CONTEXT, embd=0, n_seq_max=1, verbose=False)
        self._token_text = cache(self._read_token)
        status = path.stat()
        self._identity = (
            f"{version('cyllama')} {path.resolve()} {status.st_size} {status.st_mtime_ns} {settings.type_k}"
        )
        self._lock = threading.Lock()
        self._opening: tuple[int, ...] = ()  # the instructions that the context holds
        self._state_after = lru_cache(2)(self._load_or_compute_state)

    def generate(self, request: Request) -> str | None:
        return generate_all(self, [request])[0]

    def interleave(self, dialogues: Iterable[Dialogue]) -> None:
        """Write several dialogues' answers at once. Each call starts from the same state, so that a seed repeats."""
        with self._lock:
            waiting = iter(dialogues)
            lanes = [_Lane(number) for number in range(1, _LANES + 1)]
            self._context.kv_cache_clear()  # Even the order of its cells would change the sums.
            self._opening = ()
            while True:
                for lane in lanes:
                    while not lane.request and (dialogue := next(waiting, None)):
                        lane.dialogue = dialogue
                        self._answer(lane, None)
                busy = [lane for lane in lanes if lane.request]
                if not busy:
                    return
                self._step(busy)

    def _answer(self, lane: _Lane, answer: str | None) -> None:
        """Give the lane's dialogue its answer, and make ready for the next request that fits."""
        assert lane.dialogue
        while request := advance(lane.dialogue, answer):
            prompt, answer = self._tokenize_chat(request.messages), None
            if request.max_tokens > 0 and len(prompt) + request.max_tokens <= _CONTEXT:
                self._prepare(lane, request, prompt)
                return
        lane.request = None

    def _prepare(self, lane: _Lane, request: Request, prompt: list[int]) -> None:
        if prompt != lane.prompt:
            lane.prompt, lane.position = prompt, self._read_opening(self._opening_of(request, prompt))
            self._context.memory_seq_rm(lane.number, -1, -1)
            self._context.memory_seq_cp(_OPENING, lane.number, -1, -1)
        else:  # another try, which needs only the last token again
            lane.position = len(prompt) - 1
            self._context.memory_seq_rm(lane.number, lane.position, -1)
        lane.request, lane.unread, lane.answer = request, prompt[lane.position :], []
        lane.seeds = random.Random(request.seed)
        lane.steering = Steering(request, lambda text: self._vocabulary.tokenize(text, False, False), self._token_text)

    def _step(self, lanes: list[_Lane]) -> None:
        """One more token for each lane."""
        self._decode([(lane.number, lane.position, lane.unread) for lane in lanes])
        # All are sampled first, because the next request's opening would overwrite the logits.
        rows = accumulate(len(lane.unread) for lane in lanes)
        tokens = [self._sample(lane, row - 1) for lane, row in zip(lanes, rows, strict=True)]
        for lane, token in zip(lanes, tokens, strict=True):
            assert lane.request
            if self._vocabulary.is_eog(token):
                self._answer(lane, self._text_of(lane.answer))
            elif len(lane.answer) + 1 >= lane.request.max_tokens:
                self._answer(lane, None)
            else:
                lane.position += len(lane.unread)
                lane.unread = [token]
                lane.answer.append(token)

    def _sample(self, lane: _Lane, row: int) -> int:
        assert lane.request
        assert lane.steering
        sampler = self._llama.LlamaSampler()
        sampler.add_logit_bias(self._vocabulary.n_vocab, list(lane.steering.biases(lane.answer).items()))
        sampler.add_top_k(_TOP_K)
        sampler.add_temp(lane.request.temperature)
        sampler.add_dist(lane.seeds.getrandbits(31))
        return int(sampler.sample(self._context, row))

    def _text_of(self, tokens: list[int]) -> str | None:
        try:
            return str(self._vocabulary.detokenize(tokens, 64 * len(tokens))) if tokens else ""
        except UnicodeDecodeError:  # It stopped in the middle of a character.
            return None

    def _opening_of(self, request: Request, prompt: list[int]) -> tuple[int, ...]:
        """What the prompt shares with one that lacks the user's text, and so can be kept for the next."""
        role, content = request.messages[-1]
        ends_in_source = request.source and content.endswith(request.source)
        cue = content.removesuffix(request.source).rstrip() if ends_in_source else ""
        blank = self._tokenize_chat((*request.messages[:-1], (role, cue)))
        pairs = zip(blank, prompt[:-1], strict=False)
        return tuple(token for token, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))

    def _read_opening(self, tokens: tuple[int, ...]) -> int:
        if tokens != self._opening:
            self._context.memory_seq_rm(_OPENING, -1, -1)
            if tokens:
                self._context.set_state_seq_data(self._state_after(tokens), _OPENING)
            self._opening = tokens
        return len(tokens)

    def _load_or_compute_state(self, opening: tuple[int, ...]) -> bytes:
        """The instructions take seconds to read and hold no user's text, so their state is saved."""
        path = cache_dir() / "prompts" / hashlib.sha256(f"{self._identity} {opening}".encode()).hexdigest()
        with suppress(OSError):
            saved = path.read_bytes()
            if hashlib.sha256(saved[32:]).digest() == saved[:32]:
                return saved[32:]
        self._decode([(_OPENING, 0, list(opening))])
        state = bytes(self._context.get_state_seq_data(_OPENING))
        self._context.memory_seq_rm(_OPENING, -1, -1)
        with suppress(OSError, ReticentError):  # A read-only cache only costs time.
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomic(path, hashlib.sha256(state).digest() + state)
        return state

    def _decode(self, runs: list[tuple[int, int, list[int]]]) -> None:
        """Read each (sequence, position, tokens), and keep the logits of its last token."""
        self._batch.clear()
        for sequence, position, tokens in runs:
            for offset, token in enumerate(tokens):
                self._batch.add(token, position + offset, [sequence], offset == len(tokens) - 1)
        spare = -sum(len(tokens) for *_, tokens in runs) % 4
        for position in range(spare if self._works_in_fours and spare < 3 else 0):
            self._batch.add(0, position, [_FILLER], False)
        try:
            self._context.decode(self._batch)
        except (ValueError, RuntimeError) as error:
            raise ReticentError(f"llama.cpp could not run the model ({type(error).__name__})") from error
        finally:
            self._context.memory_seq_rm(_FILLER, -1, -1)

    def _tokenize_chat(self, messages: tuple[tuple[str, str], ...]) -> list[int]:
        turns = [self._llama.LlamaChatMessage(role=role, content=content) for role, content in messages]
        return list(self._vocabulary.tokenize(self._model.chat_apply_template(self._template, turns, True), True, True))

    def _read_token(self, token: int) -> str:
        try:
            return str(self._vocabulary.token_to_piece(token, 0, False))
        except UnicodeDecodeError:  # part of a character
            return "\N{REPLACEMENT CHARACTER}"


def _require_avx2() -> None:
    """The x86 wheel is built for AVX2. Without it, as on some virtual machines, the process would die of SIGILL."""
    with suppress(OSError):
        flags = re.search(r"^flags\s*:(.*)", _CPU_INFO.read_text(), re.MULTILINE)  # Only x86 has this line.
        if flags and "avx2" not in flags[1].split():
            raise ReticentError("the embedded engine needs a CPU with AVX2. Use --endpoint or --engine transformers")


def _default_threads() -> int:
    """About one thread for each physical core that we may use: llama.cpp slows badly with more."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # a container's share
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        count = min(count, max(1, int(quota) // int(period)))
    return count if count <= 4 else min(max(4, count // 2), 8)
