"""llama.cpp inside this process. It starts no server, so there is no port or socket to reach it by."""

from importlib.metadata import version
from importlib.util import find_spec
from itertools import accumulate
from pathlib import Path

from ...errors import InputError, ReticentError
from ...machine import default_threads, x86_features
from .base import Messages
from .batching import CONTEXT, BatchingEngine, Reading, identity_of
from .sampling import TOP_K

_LANES = 4  # llama.cpp's CPU kernels take four rows in about the time of two
_OPENING, _FILLER = _LANES, _LANES + 1  # the sequences beside the lanes' own
_Q8_0 = 8  # ggml's number for it


def require_llama_cpp() -> None:
    if find_spec("cyllama") is None:
        raise ReticentError(
            "llama.cpp is not installed: the 'rewrite' extra has it on x86-64 and macOS only. Elsewhere, serve a GGUF "
            "file with llama-server or Ollama and name it with --endpoint, or give a model folder to --engine onnx"
        )


class LlamaCppEngine(BatchingEngine):
    """Runs a GGUF model."""

    def __init__(self, path: Path, threads: int | None = None) -> None:
        require_llama_cpp()
        if "avx2" not in (x86_features() or {"avx2"}):  # The x86 wheel is built for it, and would die of SIGILL.
            raise ReticentError("llama.cpp needs a CPU with AVX2. Use --engine onnx, or --endpoint")
        from cyllama.llama import llama_cpp as llama

        llama.disable_logging()
        llama.llama_backend_init()
        llama.ggml_backend_load_all()
        settings = llama.LlamaContextParams()
        settings.n_ctx = settings.n_batch = _LANES * CONTEXT
        settings.n_seq_max, settings.kv_unified = _FILLER + 1, True  # The lanes share the opening's cells.
        settings.n_threads = settings.n_threads_batch = threads or default_threads()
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
        self._batch = llama.LlamaBatch(n_tokens=_LANES * CONTEXT, embd=0, n_seq_max=1, verbose=False)
        self._opening: tuple[int, ...] = ()  # the instructions that the context holds
        self._run_ends: list[int] = []
        super().__init__(_LANES, f"{version('cyllama')} {identity_of(path)} {settings.type_k}")

    def _tokenize(self, text: str) -> list[int]:
        return list(self._vocabulary.tokenize(text, False, False))

    def _tokenize_chat(self, messages: Messages) -> list[int]:
        turns = [self._llama.LlamaChatMessage(role=role, content=content) for role, content in messages]
        return list(self._vocabulary.tokenize(self._model.chat_apply_template(self._template, turns, True), True, True))

    def _read_token(self, token: int) -> str:
        try:
            return str(self._vocabulary.token_to_piece(token, 0, False))
        except UnicodeDecodeError:  # part of a character
            return "\N{REPLACEMENT CHARACTER}"

    def _text_of(self, tokens: list[int]) -> str | None:
        try:
            return str(self._vocabulary.detokenize(tokens, 64 * len(tokens))) if tokens else ""
        except UnicodeDecodeError:
            return None

    def _is_end(self, token: int) -> bool:
        return bool(self._vocabulary.is_eog(token))

    def _clear(self) -> None:
        self._context.kv_cache_clear()
        self._opening = ()

    def _compute_state(self, opening: tuple[int, ...]) -> bytes:
        self._read([Reading(_OPENING, 0, list(opening))])
        state = bytes(self._context.get_state_seq_data(_OPENING))
        self._context.memory_seq_rm(_OPENING, -1, -1)
        return state

    def _begin(self, lane: int, opening: tuple[int, ...]) -> None:
        if opening != self._opening:
            self._context.memory_seq_rm(_OPENING, -1, -1)
            if opening:
                self._context.set_state_seq_data(self._state_after(opening), _OPENING)
            self._opening = opening
        self._context.memory_seq_rm(lane, -1, -1)
        self._context.memory_seq_cp(_OPENING, lane, -1, -1)

    def _read(self, readings: list[Reading]) -> None:
        self._batch.clear()
        for sequence, position, tokens in readings:
            self._context.memory_seq_rm(sequence, position, -1)
            for offset, token in enumerate(tokens):
                self._batch.add(token, position + offset, [sequence], offset == len(tokens) - 1)
        self._run_ends = list(accumulate(len(reading.tokens) for reading in readings))
        spare = -self._run_ends[-1] % 4
        for position in range(spare if self._works_in_fours and spare < 3 else 0):
            self._batch.add(0, position, [_FILLER], False)
        try:
            self._context.decode(self._batch)
        except (ValueError, RuntimeError) as error:
            raise ReticentError(f"llama.cpp could not run the model ({type(error).__name__})") from error
        finally:
            self._context.memory_seq_rm(_FILLER, -1, -1)

    def _sample(self, reading: int, biases: dict[int, float], temperature: float, seed: int) -> int:
        sampler = self._llama.LlamaSampler()
        sampler.add_logit_bias(self._vocabulary.n_vocab, list(biases.items()))
        sampler.add_top_k(TOP_K)
        sampler.add_temp(temperature)
        sampler.add_dist(seed)
        return int(sampler.sample(self._context, self._run_ends[reading] - 1))
