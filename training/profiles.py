"""Composes texts from details.txt and tasks.txt, so that one detail is seen with many tasks, needed and not."""

import random
from collections import defaultdict
from collections.abc import Iterator

from training.markup import TEXTS, Marked, render
from training.tagger.lexicon import lines
from training.tagger.values import Values

_JOINTS = (", ", " and ", ", and ", ". ", ". ", ". Also ", "\n")


def _clauses() -> dict[str, list[str]]:
    clauses = defaultdict(list)
    for line in lines(TEXTS / "details.txt"):
        facet, _, clause = line.partition(": ")
        clauses[facet].append(clause)
    return clauses


def _shortened(clause: str, rng: random.Random) -> str:
    """As in "I'm Kim, a nurse in Leeds"."""
    return clause.removeprefix("I'm ").removeprefix("I live ") if rng.random() < 0.5 else clause


def _text(parts: list[tuple[str, bool]], task: str, values: Values, rng: random.Random) -> Marked:
    values.new_text()
    text, marks = "", []
    for clause, needed in parts:
        joint = rng.choice(_JOINTS) if text else ""
        part = render(_shortened(clause, rng) if joint == ", " else clause, values.fill, rng)
        text += joint
        marks += [m._replace(start=m.start + len(text), end=m.end + len(text), needed=needed) for m in part.marks]
        text += part.text
    return Marked(text + rng.choice([".", ".", ""]), marks, task)


def profiles(per_task: int, rng: random.Random) -> Iterator[Marked]:
    clauses, values = _clauses(), Values(rng)
    for line in lines(TEXTS / "tasks.txt"):
        facets, _, tasks = line.partition(": ")
        needed, _, unclear = (part.split() for part in facets.partition("?"))
        unneeded = [facet for facet in clauses if facet not in needed + unclear]
        for task in tasks.split(" | ") * per_task:
            chosen = rng.sample(needed, min(len(needed), rng.randint(1, 3))) + rng.sample(unneeded, rng.randint(2, 4))
            if "name" in unneeded and "name" not in chosen and rng.random() < 0.5:
                chosen.append("name")  # errands all need it, so it takes many examples of where it is not
            rng.shuffle(chosen)
            yield _text([(rng.choice(clauses[facet]), facet in needed) for facet in chosen], task, values, rng)
