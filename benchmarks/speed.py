"""Every ratio to Presidio: python -m benchmarks.speed DATA_FOLDER --presidio PYTHON [--only PART ...]

PYTHON is an interpreter that has Presidio. Reticent detects, decides and redacts, where Presidio only detects. The two
take turns, and each figure is the median of the rounds. Linux only.
"""

import argparse
import json
import random
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from benchmarks.batch import throughput
from benchmarks.timed import WARM_UP
from reticent import Guard
from reticent.settings import Settings

WORKER = Path(__file__).with_name("timed.py")


def _texts(data: Path, name: str, count: int) -> list[str]:
    with (data / f"spans/{name}.dev.jsonl").open(encoding="utf-8") as rows:
        texts = [json.loads(row)["text"] for row in rows]
    return random.Random(0).sample(texts, min(count, len(texts)))


def _run(args: argparse.Namespace, system: str, texts: list[str]) -> dict[str, float]:
    command = [args.presidio if system == "presidio" else sys.executable, WORKER, system]
    done = subprocess.run(command, input=json.dumps(texts), capture_output=True, text=True, check=True)
    return json.loads(done.stdout)


def _rounds(args: argparse.Namespace, measure: Callable[[str], dict[str, float]]) -> dict[str, list[float]]:
    """For each figure, our median and Presidio's."""
    rounds = [[measure(system) for system in ("reticent", "presidio")] for _ in range(args.rounds)]
    return {key: [median(pair[side][key] for pair in rounds) for side in (0, 1)] for key in rounds[0][0]}


def _report(label: str, figures: list[float], unit: str, scale: float = 1) -> None:
    ours, theirs = (figure * scale for figure in figures)
    print(f"{label:32} {ours:8.2f} {unit:3}  Presidio {theirs:8.2f} {unit:3}  ratio {theirs / ours:.1f}", flush=True)


def short(args: argparse.Namespace) -> None:
    texts = [
        text for name in ("wnut17", "btc", "restaurant8k", "presidio_synth") for text in _texts(args.data, name, 150)
    ]
    figures = _rounds(args, lambda system: _run(args, system, texts))
    _report("one short text", figures["seconds"], "ms", 1000 / len(texts))
    _report("peak memory", figures["megabytes"], "MB")


def long(args: argparse.Namespace) -> None:
    texts = _texts(args.data, "tab144", 25)
    figures = _rounds(args, lambda system: _run(args, system, texts))
    _report("one long document", figures["seconds"], "ms", 1000 / len(texts))


def batch(args: argparse.Namespace) -> None:
    throughput(args.data, args.presidio)


def start(args: argparse.Namespace) -> None:
    def measure(system: str) -> dict[str, float]:
        began = time.perf_counter()
        if system == "presidio":
            _run(args, system, [])
        else:
            command = [sys.executable, "-m", "reticent", "minimize", "--context", "restaurant", WARM_UP]
            subprocess.run(command, capture_output=True, check=True)
        return {"seconds": time.perf_counter() - began}

    _report("process start to first result", _rounds(args, measure)["seconds"], "s")


def growth(args: argparse.Namespace) -> None:
    """How much longer 1 MB takes than 100 kB."""
    prose = "\n".join(_texts(args.data, "tab144", 1000))
    shapes: dict[str, Callable[[int], str]] = {
        "prose": lambda size: (prose * (1 + size // len(prose)))[:size],
        "one endless word": lambda size: "a" * size,
        "all digits": lambda size: "".join(random.Random(0).choices("0123456789", k=size)),
        "all @": lambda size: "@" * size,
        "distinct values": lambda size: "".join(f"Mail user{n:06}@example.org now. " for n in range(size // 33)),
    }
    guard = Guard(Settings())
    guard.minimize(WARM_UP)
    for label, make in shapes.items():
        seconds = []
        for text in map(make, (100_000, 1_000_000)):
            began = time.process_time()
            guard.minimize(text)
            seconds.append(time.process_time() - began)
        print(
            f"{label:32} {seconds[0]:.2f} s, then {seconds[1]:.2f} s: {seconds[1] / seconds[0]:.1f} times", flush=True
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (short, long, batch, start, growth)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--presidio", metavar="PYTHON", required=True)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    for name in arguments.only:
        parts[name](arguments)
