"""Hugging Face Transformers, with PEFT adapters, on a GPU where there is one."""

import threading
from inspect import signature
from pathlib import Path
from typing import Any

from ...errors import InputError, require_extra
from ...models import downloads as hub
from ..networks.weights import base_of
from .base import Request
from .sampling import TOP_K
from .steering import Steering


def free_gpu_memory() -> int | None:
    """In bytes, or None without a CUDA GPU."""
    require_extra("train", "torch")
    import torch

    return int(torch.cuda.mem_get_info()[0]) if torch.cuda.is_available() else None


def cache_argument(network: Any) -> str:
    """What the network calls its cache of keys and values. Transformers is renaming it."""
    return "cache" if "cache" in signature(network.forward).parameters else "past_key_values"


class TransformersEngine:
    def __init__(self, model: str, threads: int | None = None, precision: str | None = None) -> None:
        """`model` is a causal language model, or a PEFT adapter that names its base model."""
        require_extra("train", "torch", "transformers")
        import torch
        from transformers import AutoModelForCausalLM, AutoTokenizer

        base = base_of(model)
        name, revision = hub.locate(base)
        if threads:
            torch.set_num_threads(threads)
        accelerator = torch.accelerator.current_accelerator(check_available=True)
        self._device = accelerator or torch.device("cpu")
        precision = precision or ("auto" if accelerator else "float32")  # Most CPUs only emulate 16-bit arithmetic.

        def load(offline: bool) -> tuple[Any, Any]:
            options: dict[str, Any] = {"revision": revision, "local_files_only": offline, "trust_remote_code": False}
            tokenizer = AutoTokenizer.from_pretrained(name, **options)
            hub.require_vocabulary(tokenizer)
            return tokenizer, AutoModelForCausalLM.from_pretrained(
                name, dtype=precision, use_safetensors=True, **options
            )

        self._tokenizer, network = hub.load_cached_first(base, load)
        if not self._tokenizer.chat_template:
            raise InputError(f"the model {base} has no chat template. Use an instruction-tuned model")
        if base != model:
            require_extra("train", "peft")
            from peft import PeftModel

            folder = str(Path(model).expanduser())
            network = hub.load_cached_first(folder, lambda _: PeftModel.from_pretrained(network, folder))
            network = network.merge_and_unload()
        self._network = network.to(self._device).eval()
        ends = self._network.generation_config.eos_token_id
        self._ends = {self._tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        self._cache_name = cache_argument(self._network)
        self._lock = threading.Lock()
        self._read: list[int] = []  # the prompt whose keys and values are in the cache
        self._cache: Any = None

    def generate(self, request: Request) -> str | None:
        import torch

        with self._lock, torch.inference_mode():
            prompt = self._encode(
                self._tokenizer.apply_chat_template(request.chat(), add_generation_prompt=True, tokenize=False)
            )
            steering = Steering(request, self._encode, lambda token: self._tokenizer.decode([token]))
            generator = torch.Generator().manual_seed(request.seed)
            unread = self._rewind(prompt)
            answer: list[int] = []
            while len(answer) < request.max_tokens:
                tokens = torch.tensor([unread], device=self._device)
                output = self._network(tokens, use_cache=True, logits_to_keep=1, **{self._cache_name: self._cache})
                self._read = prompt
                logits = output.logits[0, -1].float().cpu()
                if biases := steering.biases(answer):
                    logits[list(biases)] += torch.tensor(list(biases.values()))
                best = logits.topk(min(TOP_K, len(logits)))
                chances = torch.softmax(best.values / max(request.temperature, 1e-4), dim=0)
                unread = [int(best.indices[torch.multinomial(chances, 1, generator=generator)])]
                if unread[0] in self._ends:
                    return str(self._tokenizer.decode(answer, skip_special_tokens=True))
                answer += unread
            return None

    def _encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False))

    def _rewind(self, prompt: list[int]) -> list[int]:
        """Keep what the cache shares with the prompt, and return the tokens that are still to be read."""
        pairs = zip(self._read, prompt[:-1], strict=False)
        shared = next((at for at, (old, new) in enumerate(pairs) if old != new), min(len(self._read), len(prompt) - 1))
        self._read = []
        # Sliding and recurrent layers have forgotten their past, so they cannot go back to it.
        if shared and all(type(layer).__name__ == "DynamicLayer" for layer in getattr(self._cache, "layers", [None])):
            self._cache.crop(shared - self._cache.get_seq_length())
            return prompt[shared:]
        from transformers import DynamicCache

        self._cache = DynamicCache(config=self._network.config)
        return prompt
