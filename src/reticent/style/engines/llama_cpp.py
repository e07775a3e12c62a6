"""llama.cpp inside this process. It starts no server, so there is no port or socket to reach it by."""

import hashlib
import os
import random
import re
import threading
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from itertools import takewhile
from pathlib import Path

from reticent.errors import InputError, ReticentError, require_extra
from reticent.storage import cache_dir, write_atomic
from reticent.style.engines.base import Request
from reticent.style.engines.steering import Steering

_CONTEXT = 1024  # the instructions, one piece and its answer
_TOP_K = 20
_CPU_INFO = Path("/proc/cpuinfo")


class LlamaCppEngine:
    """Runs a GGUF model, one request at a time, and reads the shared start of the prompts only once."""

    def __init__(self, path: Path, threads: int | None = None) -> None:
        require_extra("rewrite", "cyllama")
        _require_avx2()
        from cyllama.llama import llama_cpp as llama

        llama.disable_logging()
        llama.llama_backend_init()
        llama.ggml_backend_load_all()
        settings = llama.LlamaContextParams()
        settings.n_ctx = settings.n_batch = _CONTEXT
        settings.n_threads = settings.n_threads_batch = threads or _default_threads()
        try:
            self._model = llama.LlamaModel(str(path), llama.LlamaModelParams(), verbose=False)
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
        self._batch = llama.LlamaBatch(n_tokens=_CONTEXT, embd=0, n_seq_max=1, verbose=False)
        self._token_text = cache(self._read_token)
        status = path.stat()
        self._identity = f"{version('cyllama')} {path.resolve()} {status.st_size} {status.st_mtime_ns}"
        self._lock = threading.Lock()
        self._opening: list[int] = []  # what the context holds now: the instructions,
        self._question: list[int] = []  # and after them the last message

    def generate(self, request: Request) -> str | None:
        with self._lock:
            try:
                return self._generate(request)
            except BaseException as error:
                self._opening, self._question = [], []  # The context is in an unknown state.
                if isinstance(error, ValueError | RuntimeError):
                    raise ReticentError(f"llama.cpp could not run the model ({type(error).__name__})") from error
                raise

    def _generate(self, request: Request) -> str | None:
        prompt = self._tokenize_chat(request.messages)
        if len(prompt) + request.max_tokens > _CONTEXT:
            return None
        # The opening is what the prompt shares with one that lacks the user's text, so it can be kept for the next.
        role, content = request.messages[-1]
        cue = (
            content.removesuffix(request.source).rstrip() if request.source and content.endswith(request.source) else ""
        )
        blank = self._tokenize_chat((*request.messages[:-1], (role, cue)))
        opening = [
            token for token, _ in takewhile(lambda pair: pair[0] == pair[1], zip(blank, prompt[:-1], strict=False))
        ]
        self._read_opening(opening)
        question = prompt[len(opening) : -1]
        if question != self._question:
            self._decode(question, len(opening))
            self._question = question

        steering = Steering(request, lambda text: self._vocabulary.tokenize(text, False, False), self._token_text)
        seeds = random.Random(request.seed)
        answer: list[int] = []
        token = prompt[-1]
        while len(answer) < request.max_tokens:
            self._decode([token], len(prompt) - 1 + len(answer))
            sampler = self._llama.LlamaSampler()
            sampler.add_logit_bias(self._vocabulary.n_vocab, list(steering.biases(answer).items()))
            sampler.add_top_k(_TOP_K)
            sampler.add_temp(request.temperature)
            sampler.add_dist(seeds.getrandbits(31))
            token = sampler.sample(self._context, -1)
            if self._vocabulary.is_eog(token):
                try:
                    return str(self._vocabulary.detokenize(answer, 64 * len(answer))) if answer else ""
                except UnicodeDecodeError:  # It stopped in the middle of a character.
                    return None
            answer.append(token)
        return None

    def _read_opening(self, tokens: list[int]) -> None:
        """Put the instructions in the context. They take seconds to read and hold no user's text, so they are saved."""
        if tokens == self._opening:
            return
        self._opening, self._question = tokens, []
        self._context.kv_cache_clear()
        if not tokens:
            return
        path = cache_dir() / "prompts" / hashlib.sha256(f"{self._identity} {tokens}".encode()).hexdigest()
        with suppress(OSError, ValueError):
            saved = path.read_bytes()
            digest, state = saved[:32], saved[32:]
            if hashlib.sha256(state).digest() == digest:
                self._context.set_state_seq_data(state, 0)
                return
        self._decode(tokens, 0)
        state = self._context.get_state_seq_data(0)
        with suppress(OSError, ReticentError):  # A read-only cache only costs time.
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomic(path, hashlib.sha256(state).digest() + state)

    def _decode(self, tokens: list[int], position: int) -> None:
        """Replace everything from `position` on with `tokens`."""
        self._context.memory_seq_rm(0, position, -1)
        if not tokens:
            return
        self._batch.clear()
        for offset, token in enumerate(tokens):
            self._batch.add(token, position + offset, [0], offset == len(tokens) - 1)
        self._context.decode(self._batch)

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
