"""One timed run, in a process of its own: python timed.py reticent|presidio < texts.json

It prints the seconds that the texts took, after a warm-up, and the process's peak memory in MB.
"""

import json
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path

WARM_UP = "Hi, I'm Priya Menon from Leeds. Call 415-555-0198 or write to priya@example.org before 3 March 2027."


def load(system: str) -> Callable[[str], object]:
    if system == "presidio":
        from presidio_baseline import build_analyzer

        analyzer = build_analyzer()
        return lambda text: analyzer.analyze(text, language="en")
    from reticent import Guard

    guard = Guard()
    return lambda text: guard.minimize(text, context="restaurant")


def peak_megabytes() -> float:
    """Not getrusage, whose figure starts at the parent's."""
    return int(re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


if __name__ == "__main__":
    texts, run = json.load(sys.stdin), load(sys.argv[1])
    run(WARM_UP)
    began = time.perf_counter()
    for text in texts:
        run(text)
    print(json.dumps({"seconds": time.perf_counter() - began, "megabytes": peak_megabytes()}))
