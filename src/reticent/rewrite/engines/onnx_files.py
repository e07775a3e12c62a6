"""Converts a Llama-family model, once, to a graph of ONNX Runtime's operators with the weights that GGUF would hold.

The graph reads any set of tokens against a pool of cached keys and values, and a mask says which each may see. So one
pass serves several texts that share their start, which the usual exports cannot do.
"""

import json
import re
import shutil
from pathlib import Path
from typing import IO

import numpy as np

from ...errors import InputError, require_extra
from ..networks.graph import WEIGHTS_FILE, Graph, reals, wholes
from ..networks.weights import TOKENIZER, cached_as, whole_or_nothing
from .batching import CONTEXT
from .checkpoints import Checkpoint

ENDING = "v1.onnx"  # Raise the number when `_convert` changes what it writes.
GRAPH, CHAT = "model.onnx", "chat.json"
_EMBEDDINGS, _HEAD = "model.embed_tokens.weight", "lm_head.weight"
_KNOWN = re.compile(
    r"(?:lm_head|model\.(?:embed_tokens|norm|layers\.\d+\.(?:(?:input|post_attention)_layernorm"
    r"|self_attn\.[qkvo]_proj|mlp\.(?:gate|up|down)_proj)))\.(?:weight|bias)"
)


def find_onnx(model: str) -> Path:
    """The folder of the converted model. After the first call it is offline."""
    target = cached_as(model, ENDING)
    if not target.is_dir():
        require_extra("rewrite", "onnx")
        if model.endswith(".gguf") or Path(model).expanduser().is_file():
            raise InputError("the onnx engine converts a model folder or hub id. For a GGUF file, use llama.cpp")
        Checkpoint(model).convert_once(_convert, target)
    return target


def _convert(checkpoint: Checkpoint, target: Path) -> None:
    with whole_or_nothing(target) as folder:
        chat = {name: checkpoint.special_token(name) for name in ("bos_token", "eos_token")}
        (folder / CHAT).write_text(json.dumps(chat | {"template": checkpoint.chat_template()}), encoding="utf-8")
        shutil.copyfile(checkpoint.folder / TOKENIZER, folder / TOKENIZER)
        with (folder / WEIGHTS_FILE).open("wb") as weights:
            (folder / GRAPH).write_bytes(_Graph(checkpoint, weights).language_model())


class _Graph(Graph):
    def __init__(self, checkpoint: Checkpoint, weights: IO[bytes]) -> None:
        super().__init__(weights)
        self._checkpoint, self._config = checkpoint, checkpoint.config
        is_tied = self._config.get("tie_word_embeddings", False)
        for key, data in checkpoint.tensors():
            if not _KNOWN.fullmatch(key):
                raise checkpoint.unknown_tensor(key)
            if key == _EMBEDDINGS:
                self.store(key, data.astype(np.float16))
            if key == (_EMBEDDINGS if is_tied else _HEAD):
                self.store_matrix(_HEAD, data, checkpoint.bits(_HEAD, data.shape))
            elif data.ndim == 1:
                self.store(key, data)
            elif key not in (_EMBEDDINGS, _HEAD):
                self.store_matrix(key, data, checkpoint.bits(key, data.shape))

    def _norm(self, x: str, name: str) -> str:
        weight = self._constants[f"{name}.weight"].name
        return self.node("SimplifiedLayerNormalization", x, weight, epsilon=self._config["rms_norm_eps"])

    def _scaled(self, x: str, setting: str, power: int = 1) -> str:
        """Granite is Llama with four constants."""
        if self._config["model_type"] != "granite":
            return x
        return self.node("Mul", x, self.constant(self._config[setting] ** power, np.float32))

    def _attention(self, x: str, layer: int, rotations: list[str]) -> str:
        name, width = f"model.layers.{layer}.self_attn", self._config["head_dim"]
        heads, groups = self._config["num_attention_heads"], self._config["num_key_value_heads"]
        queries, keys, values = (self.linear(x, f"{name}.{kind}_proj") for kind in "qkv")
        queries, keys = (self.node("RotaryEmbedding", part, "positions", *rotations) for part in (queries, keys))
        queries = self.node("Transpose", self.reshape(queries, -1, heads, width), perm=[1, 0, 2])
        queries = self.reshape(queries, groups, -1, width)
        keys = self.reshape(keys, -1, groups, width, to_name=[f"new_keys.{layer}"])
        values = self.reshape(values, -1, groups, width, to_name=[f"new_values.{layer}"])
        # The pool and the new tokens are multiplied apart, and in their own layout, so that the pool is never copied.
        scale = self._config.get("attention_multiplier", width**-0.5)
        scores = [
            self.node("FusedMatMul", queries, part, transB=1, transBatchB=1, alpha=float(scale))
            for part in (f"keys.{layer}", keys)
        ]
        weights = self.node("Softmax", self.node("Add", self.node("Concat", *scores, axis=2), "mask"))
        parts = [f"to_pool.{layer}", f"to_new.{layer}"]
        self.node("Split", weights, "sizes", axis=2, to_name=parts)
        pairs = zip(parts, (f"values.{layer}", values), strict=True)
        mixed = self.node("Add", *(self.node("FusedMatMul", *pair, transBatchB=1) for pair in pairs))
        mixed = self.node("Transpose", self.reshape(mixed, heads, -1, width), perm=[1, 0, 2])
        return self.linear(self.reshape(mixed, 1, -1, heads * width), f"{name}.o_proj")

    def _network(self) -> None:
        stretch, layers = self._checkpoint.stretch(), self._config["num_hidden_layers"]
        wavelengths = self._checkpoint.wavelengths() * (1 if stretch is None else stretch)
        angles = np.outer(np.arange(CONTEXT), 2 * np.pi / wavelengths)
        rotations = [self.constant(wave(angles), np.float32) for wave in (np.cos, np.sin)]
        x = self.node("Cast", self.node("Gather", self._constants[_EMBEDDINGS].name, "tokens"), to=1)
        x = self._scaled(x, "embedding_multiplier")
        for layer in range(layers):
            name = f"model.layers.{layer}"
            attended = self._attention(self._norm(x, f"{name}.input_layernorm"), layer, rotations)
            x = self.node("Add", x, self._scaled(attended, "residual_multiplier"))
            if layer == layers - 1:
                x = self.node("Gather", x, "wanted", axis=1)
            normed = self._norm(x, f"{name}.post_attention_layernorm")
            gate = self.node("QuickGelu", self.linear(normed, f"{name}.mlp.gate_proj"), alpha=1.0)  # which is SiLU
            wide = self.node("Mul", gate, self.linear(normed, f"{name}.mlp.up_proj"))
            x = self.node("Add", x, self._scaled(self.linear(wide, f"{name}.mlp.down_proj"), "residual_multiplier"))
        logits = self._scaled(self.linear(self._norm(x, "model.norm"), "lm_head"), "logits_scaling", -1)
        self.node("Squeeze", logits, self.constant([0]), to_name=["logits"])

    def language_model(self) -> bytes:
        self._network()
        cell = [self._config["num_key_value_heads"], self._config["head_dim"]]
        pools = [f"{kind}.{layer}" for layer in range(self._config["num_hidden_layers"]) for kind in ("keys", "values")]
        inputs = [wholes("tokens", [1, "rows"]), wholes("positions", [1, "rows"]), wholes("wanted", [None])]
        inputs += [wholes("sizes", [2]), reals("mask", [None, None])]
        inputs += [reals(name, ["cells", *cell]) for name in pools]
        outputs = [reals("logits", [None, None]), *(reals(f"new_{name}", [None, *cell]) for name in pools)]
        return self.serialised(
            inputs, outputs, {"queries_per_key": str(self._config["num_attention_heads"] // cell[0])}
        )
