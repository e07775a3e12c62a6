"""Reads a PEFT adapter's folder without torch, so that it can be merged into a model as that is converted."""

import hashlib
import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from ...errors import InputError

_CONFIG, _WEIGHTS = "adapter_config.json", "adapter_model.safetensors"
# With any of these, an adapter is more than one scaled product added to each weight.
_NOT_PLAIN = (
    "use_dora", "rank_pattern", "alpha_pattern", "lora_bias", "fan_in_fan_out", "modules_to_save", "layer_replication",
    "trainable_token_indices", "alora_invocation_tokens", "target_parameters", "use_qalora",
)  # fmt: skip


def is_adapter(model: str) -> bool:
    return (Path(model).expanduser() / _CONFIG).is_file()


class Adapter:
    def __init__(self, folder: str) -> None:
        self._folder = Path(folder).expanduser()
        if not (self._folder / _WEIGHTS).is_file():
            raise InputError(f"the adapter in {folder} has no {_WEIGHTS}")
        try:
            config = json.loads((self._folder / _CONFIG).read_bytes())
            self.base = str(config["base_model_name_or_path"])
            self.is_plain_lora = config["peft_type"] == "LORA" and not any(map(config.get, _NOT_PLAIN))
            if self.is_plain_lora:
                self._scale = config["lora_alpha"] / (
                    math.sqrt(config["r"]) if config.get("use_rslora") else config["r"]
                )
        except (ValueError, KeyError, TypeError, ZeroDivisionError) as error:
            raise InputError(f"the adapter in {folder} has a damaged {_CONFIG}") from error
        self._unmerged: dict[str, NDArray[Any]] | None = None

    def digest(self) -> str:
        contents = b"".join((self._folder / name).read_bytes() for name in (_CONFIG, _WEIGHTS))
        return hashlib.sha256(contents).hexdigest()[:16]

    def merge(self, key: str, weight: NDArray[np.float32]) -> NDArray[np.float32]:
        """The base model's tensor `key`, with what the adapter adds to it."""
        if self._unmerged is None:
            self._unmerged = self._load()
        names = [f"base_model.model.{key.removesuffix('.weight')}.lora_{side}.weight" for side in "BA"]
        if not all(name in self._unmerged for name in names):
            return weight
        up, down = (self._unmerged.pop(name).astype(np.float32) for name in names)
        if (len(up), *down.shape[1:]) != weight.shape:
            raise InputError(f"the adapter in {self._folder} does not fit its base model {self.base}")
        return np.asarray(weight + self._scale * (up @ down), dtype=np.float32)

    def require_merged(self) -> None:
        if self._unmerged:
            raise self._needs_transformers()

    def _load(self) -> dict[str, NDArray[Any]]:
        if not self.is_plain_lora:
            raise self._needs_transformers()
        try:
            return safetensors.numpy.load_file(self._folder / _WEIGHTS)
        except safetensors.SafetensorError as error:
            raise InputError(f"the adapter in {self._folder} has a damaged {_WEIGHTS}") from error

    def _needs_transformers(self) -> InputError:
        return InputError(f"the adapter in {self._folder} is more than plain LoRA. Use --engine transformers")
