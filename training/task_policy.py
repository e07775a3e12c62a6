"""Train the shipped task and turn policies: python -m training.task_policy DATA_FOLDER

It learns on the spans that the detector really finds, so train the tagger first.
"""

import random
import re
import sys
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from reticent.detect.finder import OPTIONAL_TYPES, Finder
from reticent.models import WEIGHTS
from reticent.models.model_file import Arrays, write_model
from reticent.policy.learning.config import Config
from reticent.policy.learning.tasks import Episode, train_for_tasks
from reticent.policy.requests import question_of
from reticent.policy.task import KIND, TASKS_FILE, TURNS_FILE
from reticent.policy.task_state import read_task, states
from reticent.text.spans import DIRECT_IDENTIFIERS, SENSITIVE, TYPES, Span
from training.markup import TEXTS, Mark, Marked, each_question, read_templates, render
from training.profiles import profiles
from training.tagger.example import Row, read_rows
from training.tagger.lexicon import lines
from training.tagger.values import Values

CONFIG = Config(
    algorithm="grpo",
    num_iters=3000,
    passes=1,
    hidden=96,
    batch_size=128,
    learning_rate=2e-3,
    entropy_weight=0.3,
    weights={"task": (0.55, 0.45)},
)
SEEDS = 3  # One run decides many close calls by chance, so the policy is the mean of several.
# Everyday requests that need nothing personal, to pair with any text.
_IMPERSONAL = ("small_talk", "meta", "out_of_scope")
# Those that may need a place or a diet, but never someone's name or number.
_ANONYMOUS = (*_IMPERSONAL, "kitchen_and_dining", "auto_and_commute", "utility", "home", "travel")
_ERRAND = re.compile(r"reserv|book|order|schedul|call|text|phone|name|luggage|rent|uber|notif|share|alert")
_CLOSINGS = (
    "\n<<NAME>>", " Thanks, <<FIRST>>", " My name is <<NAME>>.", " I'm on <<PHONE>>.", " Mail me: <<EMAIL>>",
    " We live at <<STREET>>.", " (user <<HANDLE>>, IP <<IP>>)", " <<NAME>>, <<EMAIL>>, <<PHONE>>",
    " DOB <<DOB>>, SSN <<SSN>>", " My card is <<CREDIT_CARD>>.",
)  # fmt: skip
_SEEN_BY_DEFAULT = set(TYPES) - OPTIONAL_TYPES | SENSITIVE
_CHORES = 120  # programmers' questions
_USES = 10  # of each of our own chores and short turns, in new wordings
# How often a case of each source is drawn.
FREQUENCIES = {
    "capid": 1.6, "cirl": 4, "posts": 1.5, "main questions": 0.8, "further questions": 0.7, "profiles": 0.6,
    "signed": 0.4, "asked within": 0.25, "turns": 2, "in passing": 0.8, "short turns": 1.2, "impersonal": 0.3,
    "prompts": 2,
}  # fmt: skip


def capid_case(row: Row) -> Marked:
    return Marked(
        row["text"],
        [Mark(s["start"], s["end"], s["type"], bool(s["relevance"])) for s in row["spans"]],
        row["question"],
    )


def cirl_case(row: Row) -> Marked:
    """A whole field takes the label of its key phrase."""
    text, marks = "", []
    for name, value in row["information"].items():
        text += f"{name}: "
        if (name in row["allowed"]) != (name in row["disallowed"]):
            marks.append(Mark(len(text), len(text) + len(str(value)), "DETAIL", name in row["allowed"]))
        text += f"{value}\n"
    return Marked(text, marks, row["task"])


def written_cases(paths: list[Path], rng: random.Random) -> list[Marked]:
    values = Values(rng)
    return [render(template, values.fill, rng) for template in read_templates(paths)]


class Case(NamedTuple):
    text: str
    task: str
    spans: list[Span]
    needed: list[bool | None]  # None where the labels say nothing about a span

    def followed_by(self, other: "Case") -> "Case":
        moved = [replace(one, start=one.start + len(self.text), end=one.end + len(self.text)) for one in other.spans]
        return Case(self.text + other.text, self.task, self.spans + moved, self.needed + other.needed)

    def with_only(self, types: Collection[str]) -> "Case":
        kept = [index for index, span in enumerate(self.spans) if span.type in types]
        return self._replace(spans=[self.spans[at] for at in kept], needed=[self.needed[at] for at in kept])

    def asking(self, task: str) -> "Case":
        """With a task that needs nothing."""
        return self._replace(task=task, needed=[False] * len(self.spans))


@cache
def _found_in(text: str) -> list[Span]:
    return Finder(optional=OPTIONAL_TYPES).find(text)


def _label(span: Span, marks: list[Mark]) -> bool | None:
    touched = [mark for mark in marks if mark.start < span.end and span.start < mark.end]
    return max(touched, key=lambda m: min(m.end, span.end) - max(m.start, span.start)).needed if touched else None


def detected(marked: Marked) -> Case:
    spans = _found_in(marked.text)
    return Case(marked.text, marked.task, spans, [_label(span, marked.marks) for span in spans])


def as_marked(marked: Marked) -> Case:
    """For composed texts, which are many, and so plain that the detector would find just the marks."""
    spans = [Span(mark.start, mark.end, mark.type) for mark in marked.marks]
    return Case(marked.text, marked.task, spans, [mark.needed for mark in marked.marks])


def _as_a_turn(case: Case) -> Case:
    """People also ask inside the text itself."""
    asked = case.followed_by(Case(" ", "", [], [])).followed_by(detected(Marked(case.task, [])))
    return asked._replace(task=question_of(asked.text))


def _with_contact_details(case: Case, values: Values) -> Case:
    """People sign their questions and paste in numbers, which no answer needs."""
    return case.followed_by(as_marked(render(values.rng.choice(_CLOSINGS), values.fill, values.rng)))


def _asked_posts(paths: Iterable[Path], values: Values) -> list[list[Case]]:
    """Each post with each of its questions."""
    return [
        [detected(render(one, values.fill, values.rng)) for one in each_question(template)]
        for template in read_templates(paths)
    ]


def _details_in_passing(data: Path, turns: list[Case], values: Values) -> Iterator[Case]:
    """A sensitive detail before a request that has nothing to do with it, as `assistant` meets it."""
    rng, details = values.rng, lines(TEXTS / "policy/in-passing.txt")
    questions = [row["text"] for row in read_rows(data / "english/stackoverflow.train.jsonl")]
    chores = rng.sample([text for text in questions if text.endswith("?")], _CHORES)
    for chore in 2 * chores + _USES * lines(TEXTS / "policy/chores.txt"):
        detail = rng.choice([rng.choice(turns), as_marked(render(rng.choice(details), values.fill, rng))])
        yield detail.followed_by(Case(f" {chore}", "", [], [])).asking(chore)


def _short_turns(values: Values) -> Iterator[Case]:
    """The detail stands in the request itself, or the turn asks nothing and the detail is its whole point."""
    for line in _USES * lines(TEXTS / "policy/said.txt"):
        case = as_marked(render(line, values.fill, values.rng))
        yield case._replace(task=question_of(case.text))


def _whole_prompts(values: Values) -> Iterator[Case]:
    """As `assistant` meets them: the request has to be found in the text, and only sensitive details are weighed."""
    for line in (line for path in sorted(TEXTS.glob("policy/prompts-*.txt")) for line in lines(path)):
        case = detected(render(line, values.fill, values.rng))
        yield case._replace(task=question_of(case.text)).with_only(_SEEN_BY_DEFAULT)


def training_cases(data: Path, rng: random.Random) -> dict[str, list[Case]]:
    """By the names in FREQUENCIES."""
    values = Values(rng)
    errands = list(map(detected, written_cases([TEXTS / "posts-errands.txt"], rng)))
    posts = list(map(detected, written_cases([p for p in TEXTS.glob("posts-*.txt") if "errands" not in p.name], rng)))
    asked = _asked_posts(TEXTS.glob("policy/asked-*.txt"), values)
    turns = [case for post in _asked_posts([TEXTS / "policy/turns.txt"], values) for case in post]
    capid = [detected(capid_case(row)) for row in read_rows(data / "context/capid.train.jsonl")]
    rows = read_rows(data / "domains/clinc150.train.jsonl")
    anonymous = [r["text"] for r in rows if r["domain"] in _ANONYMOUS and not _ERRAND.search(r["intent"] + r["text"])]
    requests = [r["text"] for r in rows if r["domain"] in _IMPERSONAL and not re.search(r"\b(?:my|me|i)\b", r["text"])]
    introductions = (
        as_marked(render("I'm <<NAME>>.", values.fill, rng)).asking(task)
        for task in rng.sample(anonymous, 900) + [case.task for case in rng.sample(capid, 300)]
    )
    main_questions = [post[0] for post in asked]
    return {
        "capid": capid,
        "cirl": [detected(cirl_case(row)) for row in read_rows(data / "context/cirl.train.jsonl")],
        "posts": errands + posts,
        "main questions": main_questions,
        "further questions": [case for post in asked for case in post[1:]],
        "profiles": list(map(as_marked, profiles(6, rng))),
        "signed": [_with_contact_details(case, values) for case in (*posts, *introductions)],
        "asked within": list(map(_as_a_turn, posts + main_questions)),
        "turns": [_as_a_turn(case).with_only(_SEEN_BY_DEFAULT) for case in turns] + turns,
        "in passing": list(_details_in_passing(data, turns, values)),
        "short turns": list(_short_turns(values)),
        "impersonal": [
            _with_contact_details(one.asking(rng.choice(requests)), values) for one in rng.sample(posts, 300)
        ],
        "prompts": list(_whole_prompts(values)),
    }


def episodes_of(case: Case, frequency: float) -> Iterator[Episode]:
    labelled = [index for index, needed in enumerate(case.needed) if needed is not None]
    if not labelled:
        return
    state = states(case.text, case.spans, read_task(case.task))
    needed = np.array([case.needed[index] for index in labelled], np.float32)
    yield Episode(state.rows[labelled], needed, frequency)
    is_direct = np.array([case.spans[index].type in DIRECT_IDENTIFIERS for index in labelled])
    if is_direct.any():
        yield Episode(np.where(is_direct[:, None], state.blind[labelled], state.rows[labelled]), needed, frequency / 2)


def training_set(data: Path, with_prompts: bool = False) -> tuple[list[Episode], np.ndarray]:
    """The episodes, and the vectors of their tasks."""
    sources = training_cases(data, random.Random(0))
    if not with_prompts:
        del sources["prompts"]
    cases = [(case, FREQUENCIES[source]) for source, listed in sources.items() for case in listed]
    episodes, tasks = [], {}
    for case, frequency in sorted(cases, key=lambda pair: pair[0].task):  # so that each task is read once
        episodes += episodes_of(case, frequency)
        tasks[case.task] = read_task(case.task).vector
    return episodes, np.array(list(tasks.values()), np.float16)


def fit(episodes: list[Episode], tasks: np.ndarray, config: Config = CONFIG, supervised: bool = False) -> Arrays:
    return train_for_tasks(episodes, config, supervised) | {"tasks": tasks}


def averaged(networks: list[Arrays]) -> Arrays:
    """One wide network, whose logit is the mean of these networks' logits."""

    def parts(name: str) -> list[np.ndarray]:
        return [network[name] for network in networks]

    return networks[0] | {
        **{name: np.concatenate(parts(name)) for name in ("first.weight", "first.bias", "second.bias")},
        "second.weight": block_diag(*parts("second.weight")),
        "share.weight": np.hstack(parts("share.weight")) / len(networks),
        "share.bias": np.mean(parts("share.bias"), axis=0),
    }


if __name__ == "__main__":
    description = {"algorithm": CONFIG.algorithm, "activation": CONFIG.activation}
    for file in (TASKS_FILE, TURNS_FILE):
        examples = training_set(Path(sys.argv[1]), with_prompts=file == TURNS_FILE)
        networks = [fit(*examples, replace(CONFIG, seed=seed)) for seed in range(SEEDS)]
        write_model(WEIGHTS / file, KIND, description, averaged(networks))
