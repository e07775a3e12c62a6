"""How well rewriting hides the author, and what it does to the meaning.

    python benchmarks/rewrite.py generate DATA/style RESULTS [--name default] [--model FOLDER] [--effort balanced]
    python benchmarks/rewrite.py sheet DATA/style RESULTS     # RESULTS/sheet.tsv, for a blind judge
    python benchmarks/rewrite.py report DATA/style RESULTS [--against NAME]

DATA/style holds NAME.train.csv and NAME.dev.csv for each set, with the columns author, doc_id and text. The sheet has
every system's pieces in random order, without the system's name. The judge scores them by training/rewriter/scale.md,
and writes `id<TAB>score` lines to files named RESULTS/scores*.tsv. RESULTS holds the passages' text.
"""

import argparse
import hashlib
import json
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from reticent import Guard, Rewriter
from reticent.rewrite.draft import Order
from reticent.settings import Settings
from reticent.stamp.corpus import Corpus
from reticent.stamp.data_files import read_corpus
from reticent.stamp.evaluate import intervals
from reticent.stamp.evaluate.attackers import folds_of, train_svm
from reticent.stamp.evaluate.style_attacker import train_style_attacker

SETS = ("blog10", "ebg")
ATTACKERS = {"style": train_style_attacker, "n-grams": train_svm}
SEED, FOLDS = 0, 3
WRONG, SHIFTED, SAME = range(3)

Passage = dict[str, Any]


def sample_of(args: argparse.Namespace, name: str) -> Corpus:
    whole = read_corpus(args.data / f"{name}.{args.split}.csv", "text")
    rows = random.Random(SEED).sample(range(len(whole.texts)), args.size)
    return Corpus(name, *([column[row] for row in rows] for column in (whole.texts, whole.labels, whole.groups)))


def generate(args: argparse.Namespace) -> None:
    guard = Guard(Settings())
    rewriter = Rewriter(args.model, effort=args.effort, threads=args.threads, seed=SEED, guard=guard)
    args.results.mkdir(parents=True, exist_ok=True)
    for name in args.sets:
        texts, start = sample_of(args, name).texts, time.process_time()
        rewrites = rewriter.rewrite_together([Order(text, guard.minimize(text)) for text in texts])
        seconds = 100 * (time.process_time() - start) / sum(len(text.split()) for text in texts)
        print(f"{name}: {seconds:.1f} CPU seconds for 100 words")
        passages = [
            {"text": text, "pairs": [], "sureness": []}  # A text that is refused counts as the author's own.
            if isinstance(one, Exception)
            else {"text": one.text, "pairs": one.pairs, "sureness": one.entailments}
            for text, one in zip(texts, rewrites, strict=True)
        ]
        (args.results / f"{name}.{args.name}.json").write_text(json.dumps(passages), encoding="utf-8")


def systems_of(results: Path, name: str) -> dict[str, list[Passage]]:
    return {
        path.stem.partition(".")[2]: json.loads(path.read_bytes()) for path in sorted(results.glob(f"{name}.*.json"))
    }


def id_of(pair: Sequence[str]) -> str:
    return hashlib.sha256("\t".join(pair).encode()).hexdigest()[:7]


def read_scores(results: Path) -> dict[str, int]:
    lines = [line.split() for path in results.glob("scores*.tsv") for line in path.read_text("utf-8").splitlines()]
    return {key: int(score) for key, score in filter(None, lines)}


def sheet(args: argparse.Namespace) -> None:
    """The pieces that have no score yet. Those of the rules alone are judged only where a system delivers them."""
    systems = [one for name in args.sets for key, one in systems_of(args.results, name).items() if key != "rules"]
    pairs = {id_of(pair): pair for passages in systems for passage in passages for pair in passage["pairs"]}
    waiting = sorted(pairs.keys() - read_scores(args.results).keys())  # by their hashes, so in random order
    lines = ["\t".join([key, *pairs[key]]) + "\n" for key in waiting]
    (args.results / "sheet.tsv").write_text("".join(lines), encoding="utf-8")
    print(f"{len(lines)} pieces to judge")


def attributed(train: Callable[..., Any], static: Any, known: Corpus, test: Corpus, texts: list[str]) -> list[Any]:
    """Which passages the attacker names rightly: as it is, and when retrained with the other folds' rewrites too."""
    truth = np.array(test.labels)
    retrained = np.zeros(len(texts), bool)
    for rows in folds_of(test, FOLDS, SEED):
        seen = sorted(set(range(len(texts))) - set(rows))
        attacker = train([*known.texts, *(texts[row] for row in seen)], [*known.labels, *truth[seen]], SEED)
        retrained[rows] = attacker.predict([texts[row] for row in rows]) == truth[rows]
    return [static.predict(texts) == truth, retrained]


def meaning_of(passages: list[Passage], scores: dict[str, int]) -> dict[str, Any]:
    """Each passage's count of such pieces, over the mean number of pieces: a column's mean is a share of all."""
    pieces = np.mean([len(passage["pairs"]) for passage in passages])
    columns = {"left to the rules": [passage["sureness"].count(None) for passage in passages]}
    judged = [[scores.get(id_of(pair)) for pair in passage["pairs"]] for passage in passages]
    if not any(None in row for row in judged):
        columns |= {title: [row.count(score) for row in judged] for title, score in (("same", SAME), ("wrong", WRONG))}
    return {title: np.array(counts) / pieces for title, counts in columns.items()}


def report(args: argparse.Namespace) -> None:
    scores, everything = read_scores(args.results), dict[str, dict[str, Any]]()
    for name in args.sets:
        known, test = read_corpus(args.data / f"{name}.train.csv", "text"), sample_of(args, name)
        systems = systems_of(args.results, name)
        columns = {system: meaning_of(passages, scores) for system, passages in systems.items()}
        for title, train in ATTACKERS.items():
            static = train(known.texts, known.labels, SEED)
            print(f"{name}, original: {title} {static.score(test.texts, test.labels):.2f}")
            for system, passages in systems.items():
                found = attributed(train, static, known, test, [passage["text"] for passage in passages])
                columns[system] |= dict(zip((title, f"{title} retrained"), found, strict=True))
        show(name, columns, args.against)
        for system, found in columns.items():
            for title, values in found.items():
                everything.setdefault(system, {}).setdefault(title, []).extend(values)
    on_every_set = set.intersection(*(set(systems_of(args.results, name)) for name in args.sets))
    show("both", {system: found for system, found in everything.items() if system in on_every_set}, args.against)


def show(name: str, columns: dict[str, dict[str, Any]], against: str | None) -> None:
    for system, found in columns.items():
        print(f"{name}, {system}:", ", ".join(f"{title} {np.mean(values):.3f}" for title, values in found.items()))
        if against in columns and system not in (against, "rules"):
            for title in (title for title in found if title in columns[against]):
                sides = (np.array(side[title], float).tolist() for side in (found, columns[against]))
                print(
                    "    minus {}, {}: {:+.3f} ({:+.3f} to {:+.3f})".format(
                        against, title, *intervals.paired_difference(*sides)
                    )
                )


def main() -> None:
    stages = {stage.__name__: stage for stage in (generate, sheet, report)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stage", choices=stages)
    parser.add_argument("data", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--split", choices=("dev", "train"), default="dev", help="train, for tuning the search")
    parser.add_argument("--size", type=int, default=100, help="passages from each set")
    parser.add_argument("--name", default="default", help="the system's; call that of the rules alone 'rules'")
    parser.add_argument("--effort", default="balanced")
    parser.add_argument("--model")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--against", help="a system to give paired 95%% intervals against")
    args = parser.parse_args()
    stages[args.stage](args)


if __name__ == "__main__":
    main()
