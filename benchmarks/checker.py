"""How well the checker tells faithful rewrites from others: python benchmarks/checker.py DATA/paraphrase [--size 100]

It reads the judged-*.dev.csv files, with the columns source, target and same_meaning. Each set gets the threshold that
accepts 80% of its faithful pairs. judged-rewrites is read whole, and its score of 0 marks the wrong ones.
"""

import argparse
import csv
import random
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from reticent.rewrite.checker import Checker
from reticent.rewrite.rules import normalise

ACCEPTED, OURS = 0.8, "judged-rewrites.dev"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--size", type=int, default=100, help="pairs from each of the other sets")
    args, checker = parser.parse_args(), Checker()
    for path in sorted(args.data.glob("judged-*.dev.csv")):
        with path.open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        rows = rows if path.stem == OURS else random.Random(0).sample(rows, args.size)
        sureness = np.array([checker.sureness(normalise(row["source"]), normalise(row["target"])) for row in rows])
        is_same = np.array([row["same_meaning"] == "1" for row in rows])
        is_wrong = np.array([row["score"] == "0" for row in rows]) if path.stem == OURS else ~is_same
        let_through = np.mean(sureness[is_wrong] >= np.quantile(sureness[is_same], 1 - ACCEPTED))
        print(f"{path.stem}: AUC {roc_auc_score(is_same, sureness):.2f}, wrong accepted {let_through:.2f}", flush=True)


if __name__ == "__main__":
    main()
