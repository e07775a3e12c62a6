"""How long a rewrite takes: text by text, and as the rows of a file. Run it on an idle machine.

    python benchmarks/rewrite_speed.py DATA/style [--passages 4]

The passages are the first of the sample in rewrite.py. Loading is not timed. To compare with a release, run this again
with that release's `src` in PYTHONPATH; one that cannot rewrite rows together is timed text by text only.
"""

import argparse
import csv
import random
import time
from collections.abc import Callable
from pathlib import Path

from reticent import Guard, Rewriter
from reticent.settings import Settings

WARM_UP = "The meeting was moved to a larger room because so many people came."


def show_time(title: str, work: Callable[[], object], texts: list[str]) -> None:
    start, cpu_start = time.perf_counter(), time.process_time()
    work()
    hundreds = sum(len(text.split()) for text in texts) / 100
    clock, cpu = (time.perf_counter() - start) / hundreds, (time.process_time() - cpu_start) / hundreds
    print(f"{title}: {clock:.1f} s for 100 words, and {cpu:.1f} s of CPU time", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--passages", type=int, default=4, help="from each set")
    args = parser.parse_args()
    texts = []
    for name in ("blog10", "ebg"):
        with (args.data / f"{name}.dev.csv").open(encoding="utf-8", newline="") as file:
            texts += [row["text"] for row in random.Random(0).sample(list(csv.DictReader(file)), 100)[: args.passages]]

    guard = Guard(Settings())
    rewriter = Rewriter(seed=0, guard=guard)
    rewriter.rewrite(WARM_UP)
    show_time("Text by text", lambda: [rewriter.rewrite(text) for text in texts], texts)
    if hasattr(rewriter, "rewrite_together"):
        from reticent.rewrite.draft import Order

        show_time(
            "As rows", lambda: rewriter.rewrite_together([Order(text, guard.minimize(text)) for text in texts]), texts
        )


if __name__ == "__main__":
    main()
