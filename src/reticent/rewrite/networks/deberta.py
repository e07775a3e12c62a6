"""Converts and runs DeBERTa-v3 (He et al., 2021), which reads a pair of texts."""

import json
import shutil
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from ...errors import InputError, require_extra
from ...machine import default_threads
from ...models.sessions import open_session
from .graph import WEIGHTS_FILE, BertLikeGraph, reals, wholes
from .weights import TOKENIZER, Weights, cached_as, whole_or_nothing

ENDING = "v1.deberta"  # Raise the number when `_convert` changes what it writes.
_GRAPH, _WORDS, _CONFIG = "model.onnx", "words.npy", "config.json"
_KINDS_OF_SCORE = 3  # word to word, word to distance, distance to word

Floats = NDArray[np.float32]


class Deberta:
    """`model` is a classifier's folder or hub id, or the folder of a LoRA adapter for one."""

    def __init__(self, model: str, threads: int | None = None) -> None:
        folder = cached_as(model, ENDING)
        if not folder.is_dir():
            require_extra("rewrite", "onnx")
            Weights(model).convert_once(_convert, folder)
        try:
            self.config = json.loads((folder / _CONFIG).read_bytes())
            self._session = open_session(folder / _GRAPH, threads or default_threads())
            self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
            self._words = np.load(folder / _WORDS, mmap_mode="r")  # Two thirds of the model, and mostly never read.
        except Exception as error:  # The three libraries' errors share no narrower base class.
            raise InputError(f"the model in {folder} is damaged. Delete it and it will be made again") from error
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()

    def read(self, first: str, second: str) -> tuple[Floats, Floats]:
        """The vector that the classifier is given, and its logits. The caller keeps texts short: nothing is cut."""
        tokens = self._tokenizer.encode(first, second).ids
        buckets = self._distance_buckets(len(tokens))
        inputs = {
            "x": self._words[tokens][None].astype(np.float32),
            "used": np.arange(buckets.min(), buckets.max() + 1),
            "buckets": np.tile(buckets - buckets.min(), (1, self.config["num_attention_heads"], 1, 1)),
        }
        pooled, logits = self._session.run(None, inputs)
        return pooled[0, 0], logits[0, 0]

    def _distance_buckets(self, length: int) -> NDArray[np.int64]:
        """Each pair of tokens' row in the table of distances: exact for near tokens, logarithmic for far ones."""
        count, farthest = self.config["position_buckets"], self.config["max_position_embeddings"] - 1
        offsets, near = np.subtract.outer(np.arange(length), np.arange(length)), count // 2
        distance = np.maximum(np.abs(offsets), near)
        far = np.ceil(np.log(distance / near) / np.log(farthest / near) * (near - 1)) + near
        buckets = np.where(np.abs(offsets) <= near, offsets, far * np.sign(offsets)) + count
        return np.asarray(np.clip(buckets, 0, 2 * count - 1), dtype=np.int64)


def _convert(weights: Weights, target: Path) -> None:
    if weights.config.get("model_type") != "deberta-v2" or not weights.config.get("share_att_key"):
        raise InputError(f"the model in {weights.folder} is not DeBERTa-v3")
    tensors = dict(weights.tensors())
    with whole_or_nothing(target) as folder:
        for name in (TOKENIZER, _CONFIG):
            shutil.copyfile(weights.folder / name, folder / name)
        np.save(folder / _WORDS, tensors["deberta.embeddings.word_embeddings.weight"].astype(np.float16))
        with (folder / WEIGHTS_FILE).open("wb") as file:
            (folder / _GRAPH).write_bytes(_Graph(file, tensors, weights.config).classifier())


class _Graph(BertLikeGraph):
    def __init__(self, file: IO[bytes], tensors: dict[str, Floats], config: dict[str, Any]) -> None:
        super().__init__(file, tensors, config["num_attention_heads"], config["hidden_size"])
        self._layers, self._epsilon = config["num_hidden_layers"], config["layer_norm_eps"]
        table = tensors["deberta.encoder.rel_embeddings.weight"]
        table = (table - table.mean(-1, keepdims=True)) / np.sqrt(table.var(-1, keepdims=True) + self._epsilon)
        self._distances = (
            table * tensors["deberta.encoder.LayerNorm.weight"] + tensors["deberta.encoder.LayerNorm.bias"]
        )

    def classifier(self) -> bytes:
        x = self.norm("x", "deberta.embeddings.LayerNorm", self._epsilon)
        for number in range(self._layers):
            layer = f"deberta.encoder.layer.{number}"
            mixed = self._attention(x, f"{layer}.attention.self")
            if number == self._layers - 1:  # Only the first token is classified.
                x, mixed = (self.node("Gather", states, self.constant([0]), axis=1) for states in (x, mixed))
            x = self._add_and_norm(x, mixed, f"{layer}.attention.output")
            wide = self.node("Gelu", self.linear(x, f"{layer}.intermediate.dense"))
            x = self._add_and_norm(x, wide, f"{layer}.output")
        pooled = self.node("Gelu", self.linear(x, "pooler.dense"), to_name=["pooled"])
        self.node("Identity", self.linear(pooled, "classifier"), to_name=["logits"])
        return self.serialised([reals("x"), wholes("used"), wholes("buckets")], [reals("pooled"), reals("logits")])

    def _attention(self, x: str, name: str) -> str:
        queries, keys, values = (self.by_head(self.linear(x, f"{name}.{k}_proj")) for k in ("query", "key", "value"))
        to_distances = self._with_distances(queries, f"{name}.key_proj", "buckets")
        turned_buckets = self.node("Transpose", "buckets", perm=[0, 1, 3, 2])
        from_distances = self._with_distances(keys, f"{name}.query_proj", turned_buckets)
        scores = self.node(
            "Sum",
            self.node("FusedMatMul", queries, keys, transB=1),
            to_distances,
            self.node("Transpose", from_distances, perm=[0, 1, 3, 2]),
        )
        scale = self.constant(self._attention_scale / _KINDS_OF_SCORE**0.5, np.float32)
        return self.mix(self.node("Mul", scores, scale), values)

    def _with_distances(self, states: str, projection: str, buckets: str) -> str:
        """The product of each token with its distance to each other. The distances' side is the same for any text."""
        projected = self._distances @ self._tensors[f"{projection}.weight"].T + self._tensors[f"{projection}.bias"]
        table = self.store(f"{projection}.distances", projected.reshape(len(projected), self._heads, -1).swapaxes(0, 1))
        products = self.node("FusedMatMul", states, self.node("Gather", table, "used", axis=1), transB=1)
        return self.node("GatherElements", products, buckets, axis=3)

    def _add_and_norm(self, x: str, update: str, name: str) -> str:
        total = self.node("Add", x, self.linear(update, f"{name}.dense"))
        return self.norm(total, f"{name}.LayerNorm", self._epsilon)
