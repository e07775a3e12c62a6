"""Converts BART (Lewis et al., 2020) to two graphs: one reads a text, and the other takes one step of writing."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InputError, require_extra
from .graph import WEIGHTS_FILE, BertLikeGraph, reals
from .weights import TOKENIZER, Weights, cached_as, whole_or_nothing

ENDING = "v1.bart"  # Raise the number when `_convert` changes what it writes.
ENCODER, DECODER, WORDS, PLACES, SETTINGS = "encoder.onnx", "decoder.onnx", "words.npy", "places.npy", "settings.json"
_SETTINGS = ("bos_token_id", "eos_token_id", "decoder_start_token_id")
_WORD_TABLES = ("model.shared.weight", "model.encoder.embed_tokens.weight", "model.decoder.embed_tokens.weight")
_FIRST_PLACE = 2  # BART never uses the first two rows of its table of positions.
_SIDES = ("encoder", "decoder")


def find_bart(model: str) -> Path:
    """The folder of the converted model. After the first call it is offline."""
    target = cached_as(model, ENDING)
    if not target.is_dir():
        require_extra("rewrite", "onnx")
        Weights(model, prefix="model.").convert_once(_convert, target)
    return target


def _convert(weights: Weights, target: Path) -> None:
    config, tensors = weights.config, dict(weights.tensors())
    if config["model_type"] != "bart" or config.get("scale_embedding") or config["activation_function"] != "gelu":
        raise InputError(f"the model in {weights.folder} is not BART in its usual shape")
    words = tensors[min(tensors.keys() & _WORD_TABLES)]  # They are one table, saved under any of its names.
    tensors |= {
        "head.weight": words,
        "head.bias": tensors.get("model.final_logits_bias", np.zeros_like(words[:, 0])).ravel(),
    }
    with whole_or_nothing(target) as folder:
        shutil.copyfile(weights.folder / TOKENIZER, folder / TOKENIZER)
        (folder / SETTINGS).write_text(json.dumps({name: config[name] for name in _SETTINGS}), encoding="utf-8")
        np.save(folder / WORDS, words.astype(np.float16))
        np.save(folder / PLACES, [tensors[f"model.{side}.embed_positions.weight"][_FIRST_PLACE:] for side in _SIDES])
        with (folder / WEIGHTS_FILE).open("wb") as file:
            encoder, decoder = (
                _Graph(file, tensors, config[f"{side}_attention_heads"], config["d_model"]) for side in _SIDES
            )
            (folder / ENCODER).write_bytes(encoder.encoder(config))
            (folder / DECODER).write_bytes(decoder.decoder(config))


def _state_names(kind: str, config: dict[str, Any]) -> list[str]:
    return [f"{kind}.{layer}.{part}" for layer in range(config["decoder_layers"]) for part in "kv"]


class _Graph(BertLikeGraph):
    """The input `x` is the sum of each token's rows in the tables of words and places."""

    def encoder(self, config: dict[str, Any]) -> bytes:
        """For one text, the keys and values that each of the decoder's layers reads."""
        x = self.norm("x", "model.encoder.layernorm_embedding")
        for number in range(config["encoder_layers"]):
            layer = f"model.encoder.layers.{number}"
            keys, values = (self.by_head(self.linear(x, f"{layer}.self_attn.{part}_proj")) for part in "kv")
            x = self._feed_forward(self._attend(x, f"{layer}.self_attn", keys, values), layer)
        for number in range(config["decoder_layers"]):
            for part in "kv":
                projected = self.linear(x, f"model.decoder.layers.{number}.encoder_attn.{part}_proj")
                self.by_head(projected, to_name=[f"read.{number}.{part}"])
        return self.serialised([reals("x")], [*map(reals, _state_names("read", config))])

    def decoder(self, config: dict[str, Any]) -> bytes:
        """For one more token of each text, the logits of the next, and the keys and values of all that is written."""
        x = self.norm("x", "model.decoder.layernorm_embedding")
        for number in range(config["decoder_layers"]):
            layer, written = f"model.decoder.layers.{number}", []
            for part in "kv":
                new = self.by_head(self.linear(x, f"{layer}.self_attn.{part}_proj"))
                name = f"{number}.{part}"
                written.append(self.node("Concat", f"before.{name}", new, axis=2, to_name=[f"after.{name}"]))
            x = self._attend(x, f"{layer}.self_attn", *written)
            x = self._attend(x, f"{layer}.encoder_attn", f"read.{number}.k", f"read.{number}.v", "padding")
            x = self._feed_forward(x, layer)
        self.reshape(self.linear(x, "head"), 0, -1, to_name=["logits"])
        inputs = ["x", "padding", *_state_names("read", config), *_state_names("before", config)]
        return self.serialised([*map(reals, inputs)], [*map(reals, ["logits", *_state_names("after", config)])])

    def _attend(self, x: str, name: str, keys: str, values: str, mask: str | None = None) -> str:
        queries = self.by_head(self.linear(x, f"{name}.q_proj"))
        scores = self.node("FusedMatMul", queries, keys, transB=1, alpha=self._attention_scale)
        mixed = self.mix(self.node("Add", scores, mask) if mask else scores, values)
        return self.norm(self.node("Add", x, self.linear(mixed, f"{name}.out_proj")), f"{name}_layer_norm")

    def _feed_forward(self, x: str, layer: str) -> str:
        wide = self.node("Gelu", self.linear(x, f"{layer}.fc1"))
        return self.norm(self.node("Add", x, self.linear(wide, f"{layer}.fc2")), f"{layer}.final_layer_norm")
