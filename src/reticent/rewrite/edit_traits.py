"""Describes an edit in terms that hold across subjects: what went, what came, and what stands around it.

"Closing his eyes, he slept" with a full stop for its comma has traits such as "change , > ." and "split first -ing".
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from ..languages.english.word_classes import word_set
from .edits import Edit, Edits
from .masks import TAG
from .wording import SMALL_WORDS, missing_words

_STOPS = (".", "?")
_ENDINGS = ("ing", "ed", "ly", "ss", "s")
_SUBJECTS = word_set("i we you he she they it there this")
_FINITE = word_set(
    "am is are was were have has had do does did can cannot could may might must shall should will would"
)
_MOST_TOKENS = 3  # A longer change is too rare to be learnt whole.
_EDGE = "|"


def shape(token: str) -> str:
    """A small word or a mark stands for itself, and a term shows only its form."""
    word = token.lower()
    if TAG.fullmatch(token):
        return "Name"
    if word in SMALL_WORDS or not word[0].isalnum():
        return word
    if word[0].isdigit():
        return "0"
    return next((f"-{ending}" for ending in _ENDINGS if word.endswith(ending)), "-")


def traits_of(edits: Edits, edit: Edit) -> set[str]:
    old, new = edits.before[edit.old.start : edit.old.stop], edits.after[edit.new.start : edit.new.stop]
    change = " > ".join(" ".join(map(shape, side)) if len(side) <= _MOST_TOKENS else "many" for side in (old, new))
    kind = " > ".join(_kind(side) for side in (old, new))
    before = [_EDGE, _EDGE, *map(shape, edits.before[: edit.old.start][-2:])][-2:]
    after = [*map(shape, edits.before[edit.old.stop :][:2]), _EDGE, _EDGE][:2]
    traits = {"any", f"words {' '.join(old).lower()} > {' '.join(new).lower()}"}
    for name, what in (("change", change), ("kind", kind)):
        traits |= {f"{name} {what}", f"{name} {what} after {before[1]}", f"{name} {what} before {after[0]}"}
        traits |= {f"{name} {what} before {' '.join(after)}", f"{name} {what} between {before[1]} {after[0]}"}
    traits |= {*_of_side("lost", old, edits.before, edits.after), *_of_side("gained", new, edits.after, edits.before)}
    if sum(map(new.count, _STOPS)) > sum(map(old.count, _STOPS)) and edit.new.stop < len(edits.after):
        stop = next(at for at in edit.new if edits.after[at] in _STOPS)
        traits |= set(_of_split(edits.after, stop, " ".join(map(shape, old[:_MOST_TOKENS]))))
    return traits


def _kind(tokens: Sequence[str]) -> str:
    """Which of marks, small words and terms it has."""
    shapes = [shape(token) for token in tokens]
    kinds = ("small" if one in SMALL_WORDS else one if one in (",", *_STOPS) else "other" for one in shapes)
    return " ".join(sorted(set(kinds)))


def _of_side(name: str, tokens: Sequence[str], own: Sequence[str], other: Sequence[str]) -> Iterator[str]:
    """`own` is the text that has these tokens. One that the other text has as often was only moved."""
    own_words, other_words = (Counter(map(str.lower, text)) for text in (own, other))
    for token in map(str.lower, tokens):
        if own_words[token] > other_words[token]:
            yield from (f"{name} {token}", f"{name} {shape(token)}")
        else:
            yield f"moved {shape(token)}"
    yield f"{name} terms {min(len(missing_words(' '.join(tokens), ' '.join(other))), _MOST_TOKENS)}"
    yield f"{name} tokens {len(tokens).bit_length()}"


def _of_split(tokens: Sequence[str], stop: int, joint: str) -> Iterator[str]:
    """Whether the two sentences around a new full stop look whole, and whether the first governs the second."""
    start = max((at + 1 for at in range(stop) if tokens[at] in _STOPS), default=0)
    end = next((at for at in range(stop + 1, len(tokens)) if tokens[at] in _STOPS), len(tokens))
    first, second = ([shape(token) for token in part] for part in (tokens[start:stop], tokens[stop + 1 : end]))
    yield f"split at {joint}"
    for name, shapes in (("first", first), ("second", second)):
        opening, outline = [*shapes, _EDGE][0], _outline(shapes)
        yield from (f"split {name} {' '.join(shapes[:count])}" for count in (1, 2, 3))
        yield from (f"split {name} has {outline}", f"split {name} {opening} has {outline}")
        yield from (f"split {name} {opening} at {joint}", f"split {name} length {len(shapes).bit_length()}")
    yield from (f"split after {one}" for one in first if one in SMALL_WORDS or one in '("')
    yield f"split ends {' '.join(first[-1:])}"


def _outline(shapes: Sequence[str]) -> str:
    parts = {"subject": _SUBJECTS, "verb": _FINITE, "past": {"-ed"}, "comma": {","}}
    return " ".join(name for name, members in parts.items() if not members.isdisjoint(shapes))
