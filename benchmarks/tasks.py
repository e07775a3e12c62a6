"""Task policy figures: python -m benchmarks.tasks FOLDER [--only PART ...]

FOLDER holds data/ and score_task.py.
"""

import argparse
import random
import re
import runpy
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import mean
from types import SimpleNamespace
from unittest.mock import patch

from reticent import Guard
from reticent.policy.contexts import DIRECTIVES
from reticent.policy.decide import Decision
from reticent.policy.task import TaskPolicy
from reticent.settings import Settings
from training import task_policy
from training.markup import render
from training.tagger.example import Row, read_rows
from training.tagger.lexicon import HELD_OUT, lines
from training.tagger.values import Values


def fresh_guard(folder: str) -> Guard:
    return Guard(Settings(personal_policy=f"{folder}/personal.safetensors"))


def test_sets(folder: Path) -> dict[str, list[Row]]:
    posts = task_policy.written_cases([HELD_OUT / "posts-forum.txt"], random.Random(0))
    forum = [
        {
            "text": post.text,
            "question": post.task,
            "spans": [{"start": m.start, "end": m.end, "relevance": m.needed} for m in post.marks],
        }
        for post in posts
    ]
    names = ("capid_reddit.dev", "capid.test", "cirl.dev")
    return {name: read_rows(folder / f"data/context/{name}.jsonl") for name in names} | {"forum": forum}


def report(label: str, folder: Path, guard: Guard, directive: str = "balanced") -> None:
    score = runpy.run_path(str(folder / "score_task.py"))["score"]
    directed = SimpleNamespace(minimize=partial(guard.minimize, directive=directive))
    figures = (
        f"{name} " + "{score:.3f} (kept {kept:.3f}, hidden {hidden:.3f})".format(**score(directed, rows))
        for name, rows in test_sets(folder).items()
    )
    print(f"{label:11}", *figures, sep="  ", flush=True)


def directives(folder: Path, guard: Guard) -> None:
    for directive in DIRECTIVES:
        report(directive, folder, guard, directive)


def public_figures(folder: Path, guard: Guard) -> None:
    """Under `assistant`: real searches that change, and names in real e-mails that go out, by the cause."""
    searches = [row["text"] for row in read_rows(folder / "data/english/questions.dev.jsonl")]
    hidden = [{d.span.type for d in guard.minimize(text, "assistant").decisions if not d.shared} for text in searches]
    changed, for_a_name = sum(map(bool, hidden)), sum("NAME" in types for types in hidden)
    print(f"searches changed {changed / len(searches):.3f}, for a name {for_a_name / len(searches):.3f}")
    outcomes = Counter()
    for row in (row for row in read_rows(folder / "data/outside/ewt.dev.jsonl") if "mail" in row["genre"]):
        decisions = guard.minimize(row["text"], "assistant").decisions
        outcomes.update(_outcome(row["text"], span, decisions) for span in row["spans"] if span["type"] == "NAME")
    print(f"of {outcomes.total()} names in e-mails:", *(f"{n} {outcome};" for outcome, n in outcomes.most_common()))


def namesakes(folder: Path, guard: Guard) -> None:
    """Under `assistant`: prompts with a famous name, which means either the public figure or an acquaintance."""
    stays: dict[str, list[bool]] = {"private": [], "public": []}
    for line in lines(HELD_OUT / "namesakes.txt")[1:]:
        kind, before, name, after = re.split(r"[\t{}]", line)
        stays[kind].append(name in guard.minimize(before + name + after, "assistant").text)
    print(*(f"{kind} names that stay {mean(found):.3f};" for kind, found in stays.items()))


def prompts(folder: Path, guard: Guard) -> None:
    """Under `assistant`: the sensitive details of whole prompts."""
    rng, stays = random.Random(0), dict[bool, list[bool]]({True: [], False: []})
    for line in lines(HELD_OUT / "prompts.txt"):
        prompt = render(line, Values(rng).fill, rng)
        sent = guard.minimize(prompt.text, "assistant").text
        for mark in prompt.marks:
            stays[bool(mark.needed)].append(prompt.text[mark.start : mark.end] in sent)
    print(f"needed details kept {mean(stays[True]):.3f}, unneeded ones hidden {1 - mean(stays[False]):.3f}")


def _outcome(text: str, name: Row, decisions: list[Decision]) -> str:
    end = name["start"] + len(text[name["start"] : name["end"]].partition("@")[0])  # The labels take in "@ENRON".
    hidden = {at for d in decisions if not d.shared for at in range(d.span.start, d.span.end)}
    left = [at for at in range(name["start"], end) if text[at].isalpha() and at not in hidden]
    if not left:
        return "hidden"
    kind = next((d.span.type for d in decisions if d.span.start <= left[0] < d.span.end), None)
    return "not found" if kind is None else "taken for public" if kind == "NAME" else "mistyped"


def algorithms(folder: Path, guard: Guard) -> None:
    """Trains each anew, on the same states."""
    episodes, tasks = task_policy.training_set(folder / "data")
    for name in ("grpo", "supervised"):
        weights = task_policy.fit(episodes, tasks, supervised=name == "supervised")
        policy = TaskPolicy(task_policy.CONFIG.activation, weights)
        with patch("reticent.policy.policies.shipped_task_policy", return_value=policy):
            report(name, folder, guard)


def speed(folder: Path, guard: Guard) -> None:
    for name, rows in test_sets(folder).items():
        seconds = {"context": 0.0, "task": 0.0}
        for row in (row for row in rows[:1] + rows if "question" in row):
            for mode, value in (("context", "assistant"), ("task", row["question"])):
                began = time.process_time()
                guard.minimize(row["text"], **{mode: value})
                seconds[mode] += time.process_time() - began if row is not rows[0] else 0
        if seconds["task"]:
            print(
                f"{name}: a new task for each text takes {seconds['task'] / seconds['context']:.2f} times as long as "
                "a context"
            )


def _decisions(guard: Guard, rows: list[Row]) -> Iterator[tuple[str, bool]]:
    for row in rows:
        yield from ((d.span.type, d.shared) for d in guard.minimize(row["text"], task=row["question"]).decisions)


def teaching(folder: Path, _: Guard) -> None:
    """Each user corrects the first ten results that go against their one preference, then meets new texts."""
    lessons, later = read_rows(folder / "data/context/capid.dev.jsonl"), test_sets(folder)["forum"]
    for kind, share in (("OCCUPATION", False), ("HEALTH", False), ("LOCATION", False), ("AGE", True), ("BELIEF", True)):
        with tempfile.TemporaryDirectory() as home:
            guard, corrections = fresh_guard(home), 0
            before = list(_decisions(guard, later))
            for row in lessons:
                if corrections < 10 and (kind, not share) in _decisions(guard, [row]):
                    guard.teach(row["text"], task=row["question"], **{"needed" if share else "hidden": kind})
                    corrections += 1
            pairs = list(zip(before, _decisions(guard, later), strict=True))
        followed = [(old[1] == share, new[1] == share) for old, new in pairs if old[0] == kind]
        others = [old == new for old, new in pairs if old[0] != kind]
        was, now = (sum(column) / len(followed) for column in zip(*followed, strict=True))
        print(
            f"always {'share' if share else 'hide'} {kind}: followed in {was:.2f}, after {corrections} corrections "
            f"{now:.2f}; others unchanged {sum(others) / len(others):.3f}",
            flush=True,
        )


if __name__ == "__main__":
    parts = {
        part.__name__: part for part in (directives, public_figures, namesakes, prompts, speed, teaching, algorithms)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as empty:
        for part in args.only:
            parts[part](args.folder, fresh_guard(empty))
