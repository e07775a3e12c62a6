"""Writes an ONNX graph node by node, with its matrices in 4 or 8 bits in a file beside it."""

from collections.abc import Mapping, Sequence
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

BLOCK = 32  # weights that share a scale
WEIGHTS_FILE = "weights.bin"
_ALIGNMENT = 65536  # so that every system can map a tensor from the file
# Weights get seven bits: with eight, the products overflow on x86 processors that lack VNNI.
_WEIGHT_LEVELS, _STATE_LEVELS, _TINY = 64, 127, 1e-8
_MICROSOFT = {"MatMulNBits", "MatMulIntegerToFloat", "FusedMatMul", "RotaryEmbedding", "QuickGelu", "Gelu"}


def quantised(weight: NDArray[np.float32], bits: int) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """Levels and scales as in GGUF's Q4_0 and Q8_0. At 4 bits, a byte holds two neighbours."""
    blocks = weight.reshape(len(weight), -1, BLOCK)
    lowest, highest = blocks.min(-1, keepdims=True), blocks.max(-1, keepdims=True)
    extreme = np.where(highest > -lowest, highest, lowest)
    scales = extreme / -8 if bits == 4 else np.abs(extreme) / 127
    inverse = np.divide(1, scales, out=np.zeros_like(scales), where=scales != 0)
    levels = np.minimum(blocks * inverse + (2 ** (bits - 1) + 0.5), 2**bits - 1).astype(np.uint8)
    return levels[..., ::2] | levels[..., 1::2] << 4 if bits == 4 else levels, scales.reshape(-1)


class Graph:
    """A value is known by its name. Several graphs may write to one file of weights."""

    def __init__(self, weights: IO[bytes]) -> None:
        self._file = weights
        self._nodes: list[Any] = []
        self._constants: dict[str, Any] = {}
        self._matrices: dict[str, dict[str, Any]] = {}

    def store(self, name: str, data: NDArray[Any]) -> str:
        from onnx import TensorProto, helper

        offset = self._file.seek(-self._file.tell() % _ALIGNMENT, 1)
        self._file.write(np.ascontiguousarray(data).data)
        kind = helper.np_dtype_to_tensor_dtype(data.dtype)
        tensor = TensorProto(name=name, data_type=kind, dims=data.shape, data_location=TensorProto.EXTERNAL)
        for key, value in (("location", WEIGHTS_FILE), ("offset", offset), ("length", data.nbytes)):
            tensor.external_data.add(key=key, value=str(value))
        self._constants[name] = tensor
        return name

    def store_matrix(self, name: str, data: NDArray[np.float32], bits: int) -> None:
        self._matrices[name] = {"N": data.shape[0], "K": data.shape[1], "bits": bits}
        if bits == 32:
            self.store(name, data.T)
        else:
            levels, scales = quantised(data, bits)
            self.store(name, levels)
            self.store(name + ".scales", scales)

    def constant(self, value: Any, kind: type = np.int64) -> str:
        from onnx import numpy_helper

        name = f"c{len(self._constants)}"
        self._constants[name] = numpy_helper.from_array(np.asarray(value, kind), name)
        return name

    def node(self, operator: str, *inputs: str, to_name: list[str] | None = None, **attributes: Any) -> str:
        from onnx import helper

        outputs, domain = to_name or [f"n{len(self._nodes)}"], "com.microsoft" if operator in _MICROSOFT else ""
        self._nodes.append(helper.make_node(operator, inputs, outputs, domain=domain, **attributes))
        return outputs[0]

    def linear(self, x: str, name: str) -> str:
        weight, matrix = f"{name}.weight", self._matrices[f"{name}.weight"]
        if matrix["bits"] == 32:
            y = self.node("MatMul", x, weight)
        else:  # Level 4 multiplies in 8 bits, as llama.cpp does.
            y = self.node("MatMulNBits", x, weight, weight + ".scales", block_size=BLOCK, accuracy_level=4, **matrix)
        return self.node("Add", y, f"{name}.bias") if f"{name}.bias" in self._constants else y

    def reshape(self, x: str, *shape: int, to_name: list[str] | None = None) -> str:
        return self.node("Reshape", x, self.constant(shape), to_name=to_name)

    def serialised(
        self, inputs: Sequence[Any], outputs: Sequence[Any], notes: Mapping[str, str] | None = None
    ) -> bytes:
        """`inputs` and `outputs` are from `reals` and `wholes`. `notes` become the model's metadata."""
        from onnx import helper

        graph = helper.make_graph(self._nodes, "network", inputs, outputs, list(self._constants.values()))
        versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=8)
        helper.set_model_props(model, dict(notes or {}))
        return bytes(model.SerializeToString())


def reals(name: str, shape: Sequence[int | str | None] | None = None) -> Any:
    from onnx import TensorProto, helper

    return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)


def wholes(name: str, shape: Sequence[int | str | None] | None = None) -> Any:
    from onnx import TensorProto, helper

    return helper.make_tensor_value_info(name, TensorProto.INT64, shape)


class BertLikeGraph(Graph):
    """The parts that BART and DeBERTa share. States are (texts, tokens, width). A tensor is stored as it is used."""

    def __init__(self, weights: IO[bytes], tensors: Mapping[str, NDArray[np.float32]], heads: int, width: int) -> None:
        super().__init__(weights)
        self._tensors, self._heads, self._width = tensors, heads, width
        self._attention_scale = float((width // heads) ** -0.5)
        self._quantised: dict[str, tuple[str, str]] = {}

    def linear(self, x: str, name: str) -> str:
        """In 8 bits, with a scale for each token and each output. That is three times as fast as blocks on AVX2."""
        weight = self._tensors[f"{name}.weight"]
        scales = np.maximum(np.abs(weight).max(axis=1), _TINY) / _WEIGHT_LEVELS
        matrix = self.store(f"{name}.weight", np.round(weight / scales[:, None]).astype(np.int8).T)
        levels, peaks = self._in_bytes(x)
        step, zero = self.constant(1 / _STATE_LEVELS, np.float32), self.constant(_STATE_LEVELS + 1, np.uint8)
        product = self.node("MatMulIntegerToFloat", levels, matrix, step, self.store(f"{name}.scales", scales), zero)
        bias = self.store(f"{name}.bias", self._tensors[f"{name}.bias"])
        return self.node("Add", self.node("Mul", product, peaks), bias)

    def _in_bytes(self, x: str) -> tuple[str, str]:
        """Each token has a scale of its own, so that no text's result depends on the others in its batch."""
        if x not in self._quantised:
            peaks = self.node("ReduceMax", self.node("Abs", x), axes=[-1])
            step, zero = self.constant(1 / _STATE_LEVELS, np.float32), self.constant(_STATE_LEVELS + 1, np.uint8)
            self._quantised[x] = self.node("QuantizeLinear", self.node("Div", x, peaks), step, zero), peaks
        return self._quantised[x]

    def norm(self, x: str, name: str, epsilon: float = 1e-5) -> str:
        scale, shift = (self.store(key, self._tensors[key]) for key in (f"{name}.weight", f"{name}.bias"))
        return self.node("LayerNormalization", x, scale, shift, epsilon=epsilon)

    def by_head(self, x: str, to_name: list[str] | None = None) -> str:
        """As (texts, heads, tokens, a head's width)."""
        split = self.reshape(x, 0, 0, self._heads, self._width // self._heads)
        return self.node("Transpose", split, perm=[0, 2, 1, 3], to_name=to_name)

    def mix(self, scores: str, values: str) -> str:
        """What attention with these scores reads, with the heads joined again."""
        mixed = self.node("MatMul", self.node("Softmax", scores), values)
        return self.reshape(self.node("Transpose", mixed, perm=[0, 2, 1, 3]), 0, 0, self._width)
