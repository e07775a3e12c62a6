"""A Llama-family model as Transformers saves it, read without torch so that an embedded engine can convert it."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...models import downloads as hub
from ..networks.graph import BLOCK
from ..networks.weights import TOKENIZER, Weights, base_of, read_config

_FAMILIES = ("llama", "mistral", "granite")
_SMALL_MODEL = 2e9  # bytes of weights below which 4 bits cost too much quality


class Checkpoint(Weights):
    def __init__(self, model: str) -> None:
        files = hub.list_files(base_of(model))
        weights = [name for name in files if name.startswith("model") and name.endswith(".safetensors")]
        if not weights:
            raise InputError(f"the model {base_of(model)} has no safetensors weights")
        config = _as_llama(read_config(model))  # Refuse another family before gigabytes come.
        extras = [name for name in files if name == "chat_template.jinja"]
        super().__init__(model, [TOKENIZER, "tokenizer_config.json", *extras, *weights])
        self.config = config

    def bits(self, key: str, shape: tuple[int, ...]) -> int:
        """How many bits each of this tensor's weights keeps: 4, 8, or all 32."""
        if len(shape) == 1 or shape[1] % BLOCK:
            return 32
        is_small = sum(file.stat().st_size for file in self._files) < _SMALL_MODEL
        return 4 if ".layers." in key and not is_small else 8

    def chat_template(self) -> str:
        file = self.folder / "chat_template.jinja"
        template = file.read_text(encoding="utf-8") if file.is_file() else self._tokenizer_config().get("chat_template")
        if not template or not isinstance(template, str):
            raise InputError(f"the model in {self.folder} has no chat template. Use an instruction-tuned model")
        return template

    def special_token(self, name: str) -> str:
        token = self._tokenizer_config().get(name) or ""
        return str(token if isinstance(token, str) else token["content"])

    def _tokenizer_config(self) -> dict[str, Any]:
        return dict(json.loads((self.folder / "tokenizer_config.json").read_bytes()))

    def wavelengths(self) -> NDArray[np.float64]:
        """Those of the rotary positions, before any stretch."""
        width = self.config["head_dim"]
        return np.asarray(2 * np.pi * self.config["rope"]["rope_theta"] ** (np.arange(0, width, 2) / width))

    def stretch(self) -> NDArray[np.float32] | None:
        """How much Llama 3 slows each rotary frequency: the low ones fully, the high ones not at all."""
        rope = self.config["rope"]
        if rope.get("rope_type") != "llama3":
            return None
        turns = rope["original_max_position_embeddings"] / self.wavelengths()
        kept = np.clip((turns - rope["low_freq_factor"]) / (rope["high_freq_factor"] - rope["low_freq_factor"]), 0, 1)
        return np.asarray(1 / ((1 - kept) / rope["factor"] + kept), dtype=np.float32)

    def unknown_tensor(self, key: str) -> InputError:
        return InputError(f"the model in {self.folder} has a tensor that Llama models lack: {key}")


def _as_llama(config: dict[str, Any]) -> dict[str, Any]:
    rope = {"rope_theta": config.get("rope_theta", 10000.0)}
    config["rope"] = rope | (config.get("rope_parameters") or config.get("rope_scaling") or {})
    scaling = config["rope"].get("rope_type", config["rope"].get("type", "default"))
    if config.get("model_type") not in _FAMILIES or scaling not in ("default", "llama3"):
        raise InputError(
            f"only Llama-family models are converted, and this one is {config.get('model_type')} with {scaling} "
            "positions. Give a GGUF file of it, or use the transformers engine"
        )
    config["head_dim"] = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
    config.setdefault("num_key_value_heads", config["num_attention_heads"])
    return config
