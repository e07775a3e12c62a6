"""The log of a GRPO run's rewards: its plot, and its start beside its end."""

import io
import json
import math
from pathlib import Path
from typing import Any

import numpy as np

from ...storage import write_atomic

LOG = "reward_components.jsonl"
PLOT = "rewards.png"
_TITLES = {
    "r_total": "Total reward",
    "passed_frac": "Share that passed the checks",
    "r_sem": "Meaning (r_sem)",
    "r_entropy": "Author entropy (r_entropy)",
    "r_gsm": "Style memory (r_gsm)",
    "r_entity": "Entities (r_entity)",
    "r_infer": "Attribute inference (r_infer)",
    "r_wording": "New small words and marks (r_wording)",
    "r_style": "Style distance (r_style)",
    "r_misattribution": "Misattribution (r_misattribution)",
    "r_format": "Format (r_format)",
    "outlier_frac": "Share of outlier sources",
    "memory_nodes": "Nodes in the memory",
}
_OPTIONAL = ("r_infer", "r_format")  # always 0 when switched off


def _read(log: Path) -> dict[str, list[float]]:
    lines = [json.loads(line) for line in log.read_bytes().splitlines()]
    return {name: [line[name] for line in lines] for name in lines[0]}


def summarise(log: Path) -> dict[str, Any]:
    """Each term's mean over the first and the last fifth of the steps."""
    curves = _read(log)
    steps = len(curves.pop("step"))
    fifth = max(steps // 5, 1)
    first = {name: float(np.mean(values[:fifth])) for name, values in curves.items()}
    return {"steps": steps, "first": first, "last": {name: float(np.mean(curves[name][-fifth:])) for name in curves}}


def plot_rewards(log: Path, path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    curves = _read(log)
    names = [name for name in _TITLES if name in curves and (name not in _OPTIONAL or any(curves[name]))]
    steps, rows = curves["step"], math.ceil(len(names) / 4)
    window = max(len(steps) // 10, 1)
    figure = Figure(figsize=(12, 2.4 * rows + 0.3), layout="constrained")
    for number, name in enumerate(names, 1):
        axes = figure.add_subplot(rows, 4, number)
        axes.plot(steps, curves[name], color="#9aa0a6", linewidth=0.7, marker=".", markersize=2)
        axes.plot(steps[window - 1 :], np.convolve(curves[name], np.ones(window) / window, "valid"), color="#1f6fb2")
        axes.set_title(_TITLES[name], fontsize=10, loc="left")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("step" + (f" (blue: the mean of the last {window})" if window > 1 else ""), fontsize=10)
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=100)
    write_atomic(path, image.getvalue())
