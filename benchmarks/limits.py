"""How near the models come to what one core can do: python -m benchmarks.limits. Run it on an idle machine.

The arithmetic limit is ONNX Runtime's rate on one large 8-bit matrix product, and the memory limit is the rate at which
a matrix-vector product reads a gigabyte. Only the multiplications by weights are counted, and the best of 5 runs.
"""

import os

os.environ.update(RETICENT_THREADS="1", OPENBLAS_NUM_THREADS="1")  # before NumPy loads

import math
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat

import numpy as np
import onnx
import torch

from reticent.detect.neural.lexicon import VECTOR_BYTES
from reticent.detect.neural.tagger import WINDOW
from reticent.detect.neural.words import SPELLING_CUES
from reticent.models import WEIGHTS
from reticent.models.sessions import open_session, session
from reticent.rewrite.engines import CHAT_MODEL
from reticent.rewrite.engines.batching import Reading
from reticent.rewrite.engines.onnx_files import GRAPH, find_onnx
from reticent.rewrite.engines.onnx_runtime import OnnxEngine
from training.onnx_graph import Graph

SIDE, INSTRUCTIONS = 2048, 250


def seconds(work: Callable[[], object], times: int = 1) -> float:
    return min(repeat(work, number=times, repeat=5)) / times


def arithmetic_limit() -> float:
    graph, ids = Graph(), {"ids": np.zeros((1, SIDE), np.int64)}
    x = graph.node("Gather", graph.constant(torch.randn(1, SIDE)), graph.input("ids"))
    with TemporaryDirectory() as folder:
        graph.save(graph.linear(x, torch.randn(4 * SIDE, SIDE), torch.zeros(4 * SIDE)), Path(folder, "product"))
        product = open_session(Path(folder, "product"), 1)
    return 4 * SIDE**3 / seconds(lambda: product.run(None, ids))


def memory_limit() -> float:
    matrix, vector = np.ones((2**16, 2**12), np.float32), np.ones(2**12, np.float32)
    return matrix.nbytes / seconds(lambda: matrix @ vector)


def weights_of(path: Path) -> tuple[int, int]:
    """How many there are in the quantised matrix products, and their bytes."""
    graph, count, size = onnx.load(path, load_external_data=False).graph, 0, 0
    lengths = {tensor.name: math.prod(tensor.dims) for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type in ("DynamicQuantizeMatMul", "MatMulNBits"):
            bits = next((attribute.i for attribute in node.attribute if attribute.name == "bits"), 8)
            count += lengths[node.input[1]] * 8 // bits
            size += lengths[node.input[1]] + 4 * lengths[node.input[2]]
    return count, size


def main() -> None:
    arithmetic, memory = arithmetic_limit(), memory_limit()
    print(f"One core: {arithmetic / 1e9:.0f} billion multiplications, or {memory / 1e9:.0f} GB, a second")

    def report(label: str, path: Path, rows: int, took: float) -> None:
        count, size = weights_of(path)
        shares = f"{rows * count / took / arithmetic:4.0%} of arithmetic, {size / took / memory:4.0%} of memory"
        print(f"{label:32} {count / 1e6:7.1f} million weights {took * 1000:8.2f} ms  {shares}", flush=True)

    for rows in (24, WINDOW):
        inputs = {
            "vectors": np.ones((rows, VECTOR_BYTES), np.int32),
            "cues": np.ones((rows, SPELLING_CUES + 1), np.int32),
        }
        took = seconds(lambda inputs=inputs: session("tagger.onnx").run(None, inputs), 50)
        report(f"tagger, {rows} words", WEIGHTS / "tagger.onnx", rows, took)
    folder = find_onnx(CHAT_MODEL)
    engine = OnnxEngine(folder, 1)
    seen = engine._keep(engine._run([Reading(0, 0, [100] * INSTRUCTIONS)], [[]])[1])
    for label, lanes, tokens in (("reading 32 tokens", 1, 32), ("writing 1 piece", 1, 1), ("writing 8 pieces", 8, 1)):
        runs = [Reading(lane, INSTRUCTIONS, [100] * tokens) for lane in range(lanes)]
        took = seconds(lambda runs=runs: engine._run(runs, [seen] * len(runs)))
        report(f"generator, {label}", folder / GRAPH, lanes * tokens, took)


if __name__ == "__main__":
    main()
