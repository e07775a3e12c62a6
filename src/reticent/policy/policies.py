"""Asks the context's policy, the task policy and the personal policy, and hands corrections to the last."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..detect.ages import is_over_89
from ..errors import InputError
from ..text.phrases import fold
from ..text.spans import DIRECT_IDENTIFIERS, SELF_DESCRIPTIONS, Span
from .decide import GENERAL_TOPIC, MAYBE_PUBLIC, NEEDED, PUBLIC_FIGURE, Decision, Recipients, Situation
from .mistyped import with_people_as_names
from .personal import Change, Lesson, PersonalPolicy
from .public import Standing, general_topics, standings
from .requests import question_of, subjects
from .task import shipped_task_policy, shipped_turn_policy
from .task_state import stretches

_SUBJECT = 0.95  # the probability for what is nobody's detail
_REASONS = {Standing.PUBLIC: PUBLIC_FIGURE, Standing.UNCLEAR: MAYBE_PUBLIC}
_PRAISE = 0.25  # the weight of "good" for each decision; a verdict on one value weighs 1


@dataclass(frozen=True)
class _Opinion:
    """One policy's view of a span, as shipped and as the user has taught it."""

    shipped: float = 1.0
    taught: float = 1.0


def _decision(situation: Situation, span: Span, context: _Opinion, task: _Opinion, why: str | None) -> Decision:
    """`why` is the reason if it is shared, where that is more than its type."""
    if ruling := situation.ruling(span.type, why == PUBLIC_FIGURE):
        return Decision(span, ruling[0], float(ruling[0]), ruling[1])
    probability = min(context.taught, task.taught)
    shared = probability >= situation.threshold
    if shared != (min(context.shipped, task.shipped) >= situation.threshold):
        reason = "your corrections taught this"
    elif why and shared != (why == MAYBE_PUBLIC):
        reason = why
    elif why == NEEDED:
        reason = "the request does not need it"
    elif situation.task is None or context.taught < situation.threshold:
        reason = f"the context '{situation.context}' {'gets' if shared else 'does not get'} {span.type}"
    else:
        reason = f"the task {'needs' if shared else 'does not need'} it"
    return Decision(span, shared, probability, reason)


def _needs(text: str, spans: Sequence[Span], task: str, is_trusted: bool, field: str | None) -> list[float]:
    needed = shipped_task_policy().probabilities(text, spans, task, field)
    about = subjects(text, spans, task, is_trusted)
    return [_SUBJECT if is_subject else p for p, is_subject in zip(needed, about, strict=True)]


def _needs_of_turn(
    text: str, spans: Sequence[Span], asked: set[Span], turn: str | None, field: str | None
) -> dict[Span, float]:
    """Of the spans in `asked`. Without a turn of the user's, nothing is asked for and nothing is needed."""
    if not turn or not (question := question_of(turn)):
        return dict.fromkeys(asked, 0.0)
    # A long document may hold thousands of names, and only those near an asked span bear on it.
    near = [span for stretch in stretches(spans) if not asked.isdisjoint(stretch) for span in stretch]
    needs = shipped_turn_policy().probabilities(text, near, question, field)
    return {span: need for span, need in zip(near, needs, strict=True) if span in asked}


def _nobodys(text: str, spans: Sequence[Span], situation: Situation, is_users_turn: bool) -> dict[Span, str]:
    """The spans that are, or may be, no personal data, each with its reason."""
    has_topics = situation.gets_topics and any(span.type in SELF_DESCRIPTIONS for span in spans)
    if not situation.gets_public_figures and not has_topics:
        return {}
    if situation.gets_public_figures:
        names = standings(text, spans, is_users_turn)
    else:
        names = {span: Standing.PRIVATE for span in spans if span.type == "NAME"}
    whys = {span: _REASONS[standing] for span, standing in names.items() if standing in _REASONS}
    topics = general_topics(text, spans, names) if has_topics else ()
    return whys | {span: GENERAL_TOPIC for span in topics if span.type not in situation.hide}


def _without_great_age(text: str, decision: Decision) -> Decision:
    span = decision.span
    if span.type == "AGE" and decision.shared and is_over_89(text[span.start : span.end]):
        return Decision(span, False, 0.0, "all ages over 89 are one class")
    return decision


def _task_text(text: str, situation: Situation, turn: str | None) -> str | None:
    return question_of(turn or text) if situation.untrusted_task else situation.task


class Policies:
    def __init__(self, recipients: Recipients, personal_path: Path) -> None:
        self._recipients, self._path = recipients, personal_path
        self._personal = PersonalPolicy.load(personal_path)
        self._teaching = threading.Lock()

    def _by_context(
        self, text: str, spans: Sequence[Span], context: str | None, instead: Mapping[Span, float] | None = None
    ) -> list[_Opinion]:
        """`instead` has the probabilities of the spans whose type does not settle it."""
        if context is None:
            return [_Opinion()] * len(spans)
        by_type = self._recipients.probabilities({span.type for span in spans}, context)
        shipped = [(instead or {}).get(span, by_type[span.type]) for span in spans]
        return list(map(_Opinion, shipped, self._personal.adjusted(shipped, text, spans, context, None)))

    def may_share(self, kind: str, situation: Situation) -> bool:
        """Whether this recipient can get a type as such. A task alone cannot say: it decides value by value."""
        if ruling := situation.ruling(kind):
            return ruling[0]
        if situation.context is None or kind in situation.on_request:
            return False
        (opinion,) = self._by_context(kind, [Span(0, len(kind), kind)], situation.context)
        return opinion.taught >= situation.threshold

    def decide(
        self, text: str, spans: Sequence[Span], situation: Situation, field: str | None = None, turn: str | None = None
    ) -> list[Decision]:
        """One decision for each span. `turn` is the user's own turn that the text is, or that it came with."""
        if not spans:
            return []
        whys: dict[Span, str] = {}
        if field is None:  # A field's value is always somebody's.
            if situation.gets_public_figures:
                spans = with_people_as_names(text, spans)
            whys = _nobodys(text, spans, situation, is_users_turn=bool(turn and text in turn))
        settled = {span: _SUBJECT for span, why in whys.items() if why != MAYBE_PUBLIC}
        by_task = [_Opinion()] * len(spans)
        if (task := _task_text(text, situation, turn)) is not None:
            needs = _needs(text, spans, task, not situation.untrusted_task, field)
            shipped = [settled.get(span, need) for span, need in zip(spans, needs, strict=True)]
            by_task = list(map(_Opinion, shipped, self._personal.adjusted(shipped, text, spans, None, task)))
        elif asked := {span for span in spans if span.type in situation.on_request and span not in settled}:
            settled |= _needs_of_turn(text, spans, asked, turn, field)
            whys |= dict.fromkeys(asked, NEEDED)
        by_context = self._by_context(text, spans, situation.context, settled)
        decisions = [
            Decision(span, True, 1.0, GENERAL_TOPIC)
            if whys.get(span) == GENERAL_TOPIC and situation.context is None and task is None
            else _decision(situation, span, context, need, whys.get(span))
            for span, context, need in zip(spans, by_context, by_task, strict=True)
        ]
        if "AGE" in situation.coarsened:
            return [_without_great_age(text, decision) for decision in decisions]
        return decisions

    def lessons(self) -> list[Lesson]:
        return self._personal.in_force()

    def forget(self, lesson_id: str) -> None:
        from filelock import FileLock

        if all(lesson.id != lesson_id for lesson in self.lessons()):
            raise InputError("there is no such lesson; it may have been forgotten already")
        with self._teaching, FileLock(f"{self._path}.lock"):
            personal = PersonalPolicy.load(self._path).without(lesson_id)  # Another process may have taught it since.
            personal.save(self._path)
            self._personal = personal

    def teach(
        self,
        text: str,
        spans: Sequence[Span],
        situation: Situation,
        hidden: list[str],
        needed: list[str],
        good: bool | None,
    ) -> list[Change]:
        from filelock import FileLock

        if situation.context is None and situation.task is None:
            raise InputError("say what the correction is for: give a context or a task")
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._teaching, FileLock(f"{self._path}.lock"):
            personal = self._personal = PersonalPolicy.load(self._path)
            before, task = self.decide(text, spans, situation, turn=text), _task_text(text, situation, text)
            spans = [decision.span for decision in before]
            ceilings = self._by_context(text, spans, situation.context)
            for index, (share, weight) in _verdicts(text, before, situation, hidden, needed, good).items():
                kind, value = spans[index].type, text[spans[index].start : spans[index].end]
                if task is not None:
                    personal = personal.taught(kind, value, None, task, share, weight)
                # With a task too, the context is corrected only where it stood in the way.
                if task is None or (share and weight == 1 and ceilings[index].taught < situation.threshold):
                    personal = personal.taught(kind, value, situation.context, None, share, weight)
            personal.save(self._path)
            self._personal = personal
        after = self.decide(text, spans, situation, turn=text)
        return [Change(old.span, old.probability, new.probability) for old, new in zip(before, after, strict=True)]


def _named(text: str, decisions: Sequence[Decision], name: str) -> list[int]:
    """The spans of a type, or those that a value is or overlaps."""
    if of_type := [index for index, decision in enumerate(decisions) if decision.span.type == name]:
        return of_type
    values, name = [fold(text[d.span.start : d.span.end]) for d in decisions], fold(name.strip())
    exact = [index for index, value in enumerate(values) if value == name]
    return exact or [
        index for index, value in enumerate(values) if name and (name in value or (len(value) > 2 and value in name))
    ]


def _verdicts(
    text: str,
    decisions: Sequence[Decision],
    situation: Situation,
    hidden: list[str],
    needed: list[str],
    good: bool | None,
) -> dict[int, tuple[bool, float]]:
    """For each span judged: whether sharing is the rewarded action, and the weight of that reward."""
    if not (hidden or needed) and good is None:
        raise InputError("give a verdict: a value that should have been hidden, one that was needed, or good or bad")
    verdicts: dict[int, tuple[bool, float]] = {}
    free = {index: d for index, d in enumerate(decisions) if not situation.ruling(d.span.type)}
    if good:
        verdicts = {index: (d.shared, _PRAISE) for index, d in free.items()}
    elif good is not None and not (hidden or needed):
        # The blame falls most on close calls and on what was shared, and never frees a direct identifier.
        blame = {
            index: (1.2 - abs(2 * d.probability - 1)) * (2 if d.shared else 1)
            for index, d in free.items() if d.shared or d.span.type not in DIRECT_IDENTIFIERS
        }  # fmt: skip
        verdicts = {index: (not free[index].shared, 0.9 * part / sum(blame.values())) for index, part in blame.items()}
    for share, names in ((True, needed), (False, hidden)):
        for name in names:
            found = _named(text, decisions, name)
            if not found:
                advice = "it is shared already" if share else "to hide it everywhere, list it under always_hide"
                raise InputError(f"a value that you named is not among the details found in this text; {advice}")
            for index in found:
                if (ruling := situation.ruling(decisions[index].span.type)) and ruling[0] != share:
                    raise InputError(f"a correction cannot change this: {ruling[1]}")
                verdicts[index] = share, 1.0
    return verdicts
