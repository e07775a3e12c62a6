"""Composes texts from details.txt and tasks.txt, so that one detail is seen with many tasks, needed and not."""

import random
from collections.abc import Iterator

from training.markup import TEXTS, Marked, render
from training.tagger.lexicon import lines, named_lines
from training.tagger.values import Values

_COMMON = ("name", "job", "place")
_JOINTS = (", ", " and ", ", and ", ". ", ". ", ". Also ", "\n")


def _shortened(clause: str, rng: random.Random) -> str:
    """As in "I'm Kim, a nurse in Leeds"."""
    return clause.removeprefix("I'm ").removeprefix("I live ") if rng.random() < 0.5 else clause


def _parts(facets: list[str], clauses: dict[str, list[str]], rng: random.Random) -> Iterator[tuple[str, str, str]]:
    """Each facet, the words before it, and its wording. Texts with a noun open as "I'm Kim, a gay chef in Leeds"."""
    stacked = [name.removesuffix(" word") for name in clauses if name.removesuffix(" word") in facets and " " in name]
    opening = "I'm a "
    if not {"job", "sex"} & set(stacked):
        stacked = []
    elif "name" in facets:
        yield "name", "", "I'm <<NAME>>"
        facets, opening = [facet for facet in facets if facet != "name"], ", a "
    for index, facet in enumerate(stacked):
        yield facet, " " if index else opening, rng.choice(clauses[f"{facet} word"])
    for index, facet in enumerate(facet for facet in facets if facet not in stacked):
        joint, clause = rng.choice(_JOINTS) if index or stacked else "", rng.choice(clauses[facet])
        yield facet, joint, _shortened(clause, rng) if joint == ", " else clause


def _text(parts: Iterator[tuple[str, str, str]], needs: list[str], task: str, values: Values) -> Marked:
    values.new_text()
    text, marks, rng = "", [], values.rng
    for facet, joint, clause in parts:
        part, needed = render(clause, values.fill, rng), facet in needs
        text += joint
        marks += [m._replace(start=m.start + len(text), end=m.end + len(text), needed=needed) for m in part.marks]
        text += part.text
    return Marked(text + rng.choice([".", ".", ""]), marks, task)


def profiles(per_task: int, rng: random.Random) -> Iterator[Marked]:
    clauses, values = named_lines(TEXTS / "details.txt"), Values(rng)
    for line in lines(TEXTS / "tasks.txt"):
        facets, _, tasks = line.partition(": ")
        needed, _, unclear = (part.split() for part in facets.partition("?"))
        unneeded = [facet for facet in clauses if facet not in needed + unclear and " " not in facet]
        for task in tasks.split(" | ") * per_task:
            chosen = rng.sample(needed, min(len(needed), rng.randint(1, 3))) + rng.sample(unneeded, rng.randint(1, 3))
            # People mention these whatever they ask.
            chosen += [facet for facet in _COMMON if facet in unneeded and facet not in chosen and rng.random() < 0.4]
            rng.shuffle(chosen)
            yield _text(_parts(chosen, clauses, rng), needed, task, values)
