"""Cuts a text into short pieces of prose, and the layout between them that must keep its shape."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from ..languages.english.word_classes import WORD, word_set
from .masks import TAG
from .quotations import Quotation, find_quotations

_SHORT = 7  # words: a shorter sentence has too few ways to be said, so it joins its neighbour
_JOINED = 26  # words that such a pair may have
_SELF_EXPLAINING = 11  # words: the sense of a shorter piece may hang on the one before
_LONG = 42  # words beyond which a small model starts to drop clauses
_MOST_OFF_CENTRE = 0.6  # how far from a long sentence's middle it may be cut, as a share of half its length
_SHORTEST_WRAPPED_LINE = 55  # characters; a shorter line was ended on purpose
_CHARACTERS_AFTER_QUOTATION = 60  # enough to tell whether its sentence goes on
_LEAD = regex.compile(r"^(?:[.,;:]? +)?")
# An indented line is prose if it has so many words, and this share of them look like ordinary ones.
_FEWEST_PROSE_WORDS, _LEAST_PROSE_SHARE = 6, 0.9
_PROSE_WORD = regex.compile(r"[\"(]?[\w'\[\]-]+[.,;:!?\")]*")  # '(well-known),'
_FIELD_OR_RULE = regex.compile(r"[\w -]{1,25}: |[-=]{3}")  # "Subject: ", "---"

# The start of a code block, also inside a quotation or a list: "```python", "> - ~~~"
_FENCE = regex.compile(r"[ \t>]*(?:[-*+] +|\d+[.)] +)?(`{3,}(?=[^`]*$)|~{3,})")
# "-", "12.", "(a)", "iv)", "##"
_BULLET = r"(?:[-*+•]|\d{1,3}\.|\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})\)|#{1,6})"
# All the layout before a line's prose: "  > - [x] "
_MARKER = regex.compile(rf"^[ \t]*(?:>[ \t]?)*[ \t]*(?:{_BULLET}[ \t]+(?:\[[ xX]\] )?)?")
# The space after 'Stop!"', and the joint of "well...Then"
_SENTENCE_END = regex.compile(r"(?<=[.!?][\"')]*) +|(?<=\p{L}\.{3,}+)(?=\p{Lu})")
_ABBREVIATIONS = word_set(
    "mr mrs ms dr prof st mt vs etc e.g i.e cf al fig p pp pg vol inc ltd co jr sr approx a.m p.m u.s"
)
# Where to cut a long sentence, best first.
_JOINTS = [
    regex.compile(pattern)
    for pattern in (
        r"(?<=;|\.\.) ",
        r"(?<=,) (?=(?:and|but|so|yet|or|which|while|because|although)\b)|(?<=:|--) ",
        r"(?<=,) | (?=(?:and then|but|because)\b)",
        r" (?=(?:and|so|which|when|that)\b)",
        r" ",
    )
]
_NEW_CLAUSE = regex.compile(r"(?i)(?:(?:and|but|so|yet) )?(?:I|we|you|he|she|they|it|there)\b")
_GOVERNS = regex.compile(
    r"(?i)\b(?:if|when(?:ever)?|while|(?:al)?though|unless|whether|since|after|before|as|once|because|either"
    r"|that|think|thought|says?|said|told|heard|hope|wish|maybe|perhaps)\b"
)


@dataclass(frozen=True, slots=True)
class Piece:
    """A sentence or two, or a part of a long sentence."""

    text: str = field(repr=False)
    opens_sentence: bool = True
    closes_sentence: bool = True
    neighbour: str = field(default="", repr=False)  # the piece before, if this one is too short to stand alone
    is_cut_off: bool = False  # It was the first part of a long sentence, and gets a full stop of its own.


class Code(str):
    """A line of a code block."""


class Quoted(str):
    """A line of a block quotation, or a line's part of a quotation that goes on beyond it."""


class _Line(NamedTuple):
    marker: str  # the indent, and the marks of a quotation, list or heading
    content: str


def cut(text: str, mask: Callable[[str], str], quote: Callable[[str, str], str]) -> list[Piece | str]:
    """Split `text` into pieces and the literal strings between them.

    `mask` is applied to all but code blocks. `quote` is then given each quotation that opens and closes in one line,
    with the text after it, and returns what takes its place. Other quotations become literal strings.
    """
    lines = _lines(text)
    prose = ["" if isinstance(line.content, Code) else _masked(line.content, mask) for line in lines]
    own_prose = ["" if ">" in line.marker else masked for line, masked in zip(lines, prose, strict=True)]
    parts: list[Piece | str] = []
    for (marker, line), masked, quotations in zip(lines, prose, find_quotations(own_prose), strict=True):
        parts.append(marker)
        if isinstance(line, Code):
            parts.append(line)
        elif ">" in marker:
            parts.append(Quoted(masked))
        else:
            parts.extend(_cut_line(masked, quotations, quote))
        parts.append("\n")
    return [part for part in parts[:-1] if part]


def _masked(line: str, mask: Callable[[str], str]) -> str:
    # A tab parts columns. Runs of blanks can be a watermark, so each becomes one blank.
    masked = mask(line if line.startswith("|") else regex.sub(r"[ \t]+", _one_blank, line))
    return masked.replace("&quot;", '"')


def _cut_line(line: str, quotations: list[Quotation], quote: Callable[[str, str], str]) -> Iterator[Piece | str]:
    """A quotation that is open at the line's edge gets no tag: moving it would pull other words between its marks."""
    between_cells = r"( *\| *)" if line.startswith("|") else r"(\t)"
    prose, position, opens_sentence = "", 0, True
    for start, end, is_whole in quotations:
        prose += line[position:start]
        position = end
        if is_whole:
            prose += quote(line[start:end], line[end : end + _CHARACTERS_AFTER_QUOTATION])
        else:
            yield from _cut_cells(regex.split(between_cells, prose), opens_sentence)
            yield Quoted(line[start:end])
            prose, opens_sentence = "", not line[end:].lstrip(" ,;")[:1].islower()
    prose += line[position:]
    yield from _cut_cells(regex.split(between_cells, prose), opens_sentence)


def _cut_cells(cells: list[str], opens_sentence: bool) -> Iterator[Piece | str]:
    for cell in cells:
        # What joins a cell to a quotation beside it is layout.
        start = len(_LEAD.findall(cell)[0])
        end = max(start, len(cell.rstrip(" ")))
        yield cell[:start]
        yield from _cut_prose(cell[start:end], opens_sentence)
        yield cell[end:]


def _one_blank(run: regex.Match[str]) -> str:
    return "\t" if "\t" in run[0] else " "


def _lines(text: str) -> list[_Line]:
    """The text's lines. Those that were wrapped to a width are joined."""
    lines: list[_Line] = []
    fence, previous, in_list = "", "", False
    for raw in text.split("\n"):
        line = raw.rstrip()  # Trailing spaces can be a watermark.
        opening = _FENCE.match(line)
        after_break = not previous or (bool(lines) and isinstance(lines[-1].content, Code))
        may_be_indented_code = line.startswith(("    ", "\t")) and after_break and not in_list
        if fence or opening or (may_be_indented_code and _is_code(line)):
            if not fence:
                fence = opening[1] if opening else ""
            elif line.lstrip(" \t>").startswith(fence) and not line.strip(" \t>" + fence[0]):
                fence = ""
            lines.append(_Line("", Code(line)))
        else:
            marker = _MARKER.findall(line)[0]
            content, is_item = line[len(marker) :], bool(marker.strip(" \t>"))
            if not after_break and not is_item and _continues(lines[-1].marker, previous, marker, content):
                lines[-1] = _Line(lines[-1].marker, f"{lines[-1].content} {content}")
            else:
                lines.append(_Line(marker, content))
            in_list = is_item or (in_list and (not line or line[0] in " \t"))
        previous = line
    return lines


def _is_code(line: str) -> bool:
    """An indented line is code unless it reads as prose: many people indent their paragraphs."""
    words = line.split()
    prose_words = [word for word in words if _PROSE_WORD.fullmatch(word)]
    return len(words) < _FEWEST_PROSE_WORDS or len(prose_words) < _LEAST_PROSE_SHARE * len(words)


def _continues(first_marker: str, previous: str, marker: str, content: str) -> bool:
    """Whether a line goes on from the one before, which was only wrapped."""
    if not content or "#" in first_marker or "|" in (content[0], previous[-1]) or "\t" in content:
        return False
    if marker.count(">") != first_marker.count(">") or _FIELD_OR_RULE.match(content):
        return False
    return len(previous) >= _SHORTEST_WRAPPED_LINE and previous[-1] not in '.!?:"'


def _cut_prose(line: str, opens_sentence: bool) -> Iterator[Piece | str]:
    sentences: list[str] = []
    for sentence in sentences_of(line):
        if sentences and _belong_together(sentences[-1], sentence):
            sentences[-1] += " " + sentence
        else:
            sentences.append(sentence)
    previous = ""
    for number, sentence in enumerate(sentences):
        clauses = _clauses(sentence)
        opens = opens_sentence or number > 0
        for clause, following in zip(clauses, [*clauses[1:], ""], strict=True):
            if previous:
                yield " "
            is_cut_off = _can_stand_alone(clause, following)
            closes = is_cut_off or not following
            piece = Piece(clause, opens, closes, neighbour_for(clause, previous), is_cut_off)
            yield piece if WORD.search(TAG.sub("", clause)) else clause
            previous, opens = clause, is_cut_off


def _can_stand_alone(clause: str, following: str) -> bool:
    """Whether a long sentence can become two here. Nothing in the first part may govern the second."""
    return clause.endswith((",", ";", "..")) and bool(_NEW_CLAUSE.match(following)) and not _GOVERNS.search(clause)


def neighbour_for(text: str, previous: str) -> str:
    return previous if len(text.split()) < _SELF_EXPLAINING else ""


def _belong_together(first: str, second: str) -> bool:
    lengths = len(first.split()), len(second.split())
    return min(lengths) < _SHORT and sum(lengths) <= _JOINED


def sentences_of(line: str) -> list[str]:
    sentences: list[str] = []
    for part in _SENTENCE_END.split(line):
        last = sentences[-1].rpartition(" ")[2].lstrip("(\"'") if sentences else ""
        is_abbreviation = last.lower().rstrip(".") in _ABBREVIATIONS or regex.fullmatch(r"(?:[A-HJ-Z]\.)+", last)
        runs_on = last.endswith(("..", '"', ")")) and part[:1].islower()
        if is_abbreviation or runs_on:
            sentences[-1] += " " + part
        else:
            sentences.append(part)
    return sentences


def _clauses(sentence: str) -> list[str]:
    if len(sentence.split()) <= _LONG:
        return [sentence]
    middle = len(sentence) / 2
    for joint in _JOINTS:
        at = min((match.start() for match in joint.finditer(sentence)), key=lambda at: abs(at - middle), default=0)
        if abs(at - middle) < _MOST_OFF_CENTRE * middle or joint is _JOINTS[-1]:
            break
    return _clauses(sentence[:at]) + _clauses(sentence[at + 1 :])
