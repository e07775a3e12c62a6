"""Rule-based normalisation of case, punctuation, spelling and contractions. It needs no model."""

import html

import regex

from ..languages.english.spellings import BRITISH, DOUBLE_LETTER_WORDS, STRESSED_WORDS, VARIANTS
from ..languages.english.word_classes import FUNCTION_WORDS, NUMBER_WORDS, STYLE_WORDS

_ALSO_ACRONYMS = {"us", "it", "who"}
_ORDINARY = (FUNCTION_WORDS | STYLE_WORDS | STRESSED_WORDS | VARIANTS.keys() | NUMBER_WORDS.keys()) - _ALSO_ACRONYMS
# Capitals are shouting, and no row of acronyms, from so many words on, if one in so many is an ordinary word.
_FEWEST_SHOUTED_WORDS, _WORDS_PER_ORDINARY_WORD = 3, 3
# A word that is no part of a tag, link, path or handle
_WORD = regex.compile(r"(?<![\w\[/@#.'-])\p{L}+(?:['-]\p{L}+)*(?![\w\]/@]|\.\w)")
# "THIS IS SO BAD"
_SHOUTED_RUN = regex.compile(r"(?<![\w\[])\p{Lu}[\p{Lu}']*(?:[ ,]+\p{Lu}[\p{Lu}']*(?![\w\]]))+")
# The "ooo" of "sooo"
_STRETCH = regex.compile(r"(\p{L})\1{2,}", regex.IGNORECASE)
# "umm", with its comma
_HESITATION = regex.compile(r"(?i)(?<![\w/@#-]|\d )(?:um+|uh+|hm{2,})(?![\w/@-]),?")
_FEELING = r"[😀-🙏🤐-🤗🤞-🤪🤬-🤯🥰-🥺🫠-🫨💀💓-💞💯🔥✨🎉👀👏💪🖤🤍🧡❤☺☹♥]"
_PICTURE = r"(?![👍👎✅❌⭐])\p{Emoji_Presentation}"  # Those five give a verdict.
# Laughs ("lol", "hahaha"), emoticons (":-)", "<3") and emoji. A picture of a thing stays where it may stand for a word.
_NOISE = regex.compile(
    rf"""(?: (?: (?<![\w/@\#-]|\d[ ]) (?: l+o+l+z? | lmf?ao+ | rofl | omf?g+ | a?(?:ha){{2,}}h? | (?:he){{2,}}h? | heh )
                 (?![\w/@-])
               | (?<![^\s.!?]) (?: [:;=][-']?[()DPp]+ | (?-i:[xX]D+) | <3+ | \^_*\^ | -_+- ) (?=[\s.!?]|$)
               | {_FEELING} | \p{{Emoji_Modifier}}
               | (?<![\w\]][ ]?) {_PICTURE}
             ) [ ]? )+ ,?
    """,
    regex.VERBOSE | regex.IGNORECASE,
)
# No clause ends in one of these words.
_LEADS_ON = regex.compile(r"(?i)\b(?:an?|the|my|your|our|of|and|but|or|so|because|like|I|we|they) ?$")
_REACH = 10  # characters, enough for the longest of them
_PUNCTUATION = [
    (regex.compile(pattern), replacement)
    for pattern, replacement in [
        # "what?!?" -> "what?"
        (r"[!?]*\?[!?]*", "?"),
        # "no!!" -> "no.", but "a != b" and "5! ways" stay
        (r"!++(?!=|(?<=\d!) \p{Ll})", "."),
        # "well... maybe" -> "well, maybe"
        (r" ?\.(?: ?\.)+ ?(?=\p{Ll})", ", "),
        # "well...Maybe" -> "well. Maybe"
        (r"\.(?: ?\.)+(?=[\p{Lu}\[])|(?<![\d.])\.{2,}(?=\d)", ". "),
        # "well..." -> "well."
        (r"(?<!\.)\.(?: ?\.)++(?!\d)", "."),
        # "late -- again" -> "late, again"
        (r"(?<=[\p{L}\]\"')])(?: ?-{2,} ?| - )(?=[\p{L}\[\"'(])", ", "),
        # "*so* late" -> "so late"
        (r"(?<![\w*])(\*{1,3})(\p{L}[^*\n]{0,80}?(?<=\S))\1(?![\w*])", r"\2"),
        (r"(?<=\s)&(?=\s)", "and"),
        (r"\bw/o\b", "without"),
        (r"\bw/ ", "with "),
        (r"\bb/c\b", "because"),
        (r"\s+", " "),
        # "( late ) , again" -> "(late), again"
        (r" (?=[,;]|[:.?)]+(?:\s|$))|(?<=\() ", ""),
        # "late,again.Then" -> "late, again. Then"
        (r"(?<=\p{L}[,;?])(?=\p{L})|(?<=\p{Ll}{2}\.)(?=\p{Lu}\p{Ll})", " "),
        (r"([,;])[,;]+", r"\1"),
        # Marks that the steps above leave stranded: "late,." -> "late.", ", again" -> "again"
        (r"[,;]+(?=[.?])|(?<=[.?])\.(?!\.*\d)|(?<=\?),|^[ ,;]+|^[.?]+(?= |$)", ""),
    ]
]
# "I mean, ...", "..., you know." Left in, these also make a model write about "me" or "you".
_OPENING_FILLER = regex.compile(
    r'(?<=^"?|[.?] )(?:I mean(?:, | (?=why |how |come on|seriously))|(?:you|ya) know, )(\S)', regex.IGNORECASE
)
_INNER_FILLER = regex.compile(r", (?:(?:you|ya) know|I mean)(?=[,.])", regex.IGNORECASE)
_PARTICIPLE = r"(?:been|got|had|gotten|become|begun|come|taken|given|seen)\b"
_ADVERB = r"(?:(?:not|never|always|already|just|also|really) )?"
_SUBJECT = r"(?:I|you|we|they|he|she|it)"
_CONTRACTIONS = [
    (regex.compile(pattern, regex.IGNORECASE), replacement)
    for pattern, replacement in [
        # "its the" -> "it's the"
        (r"\b(it)s(?= (?:an?|the|not|so|like|because|going|too|been)\b(?!-))", r"\1's"),
        # "it's own" -> "its own", or it would become "it is"
        (r"(?|\b(it)'s(?= own\b)|(?<=\b(?:because|spite|regardless) of )(it)'s\b)", r"\1s"),
        # "lets go" -> "let us go", but "lets me go" stays
        (r"(?<=^|[,.?] |\bso )(let)s(?= (?!(?:me|us|you|him|her|them|it|the|an?)\b)\p{L})", r"\1 us"),
        (r"\bI ain't\b(?! got)", "I am not"),
        # "Didn't you?" becomes "Did you not?"
        (
            rf"(?<=^|[,.?\"] ?|\bwhy )(do|does|did|is|are|was|were|could|would|should)n't ({_SUBJECT})\b(?=[^.]*\?)",
            r"\1 \2 not",
        ),
        (r"\b(do|does|did|is|are|was|were|have|has|had|could|would|should|must|need|might)n't\b", r"\1 not"),
        (r"(?<=\bI)'m\b", " am"),
        (r"(?<=\p{L})'re\b", " are"),
        (r"(?<=\p{L})'ve\b", " have"),
        (r"(?<=\p{L})'ll\b", " will"),
        # "she's never been" -> "she has never been"
        (rf"\b(it|he|she|that|there|who|what)'s(?= {_ADVERB}{_PARTICIPLE})", r"\1 has"),
        # Before another participle, 's and 'd can each be two verbs, so they stay.
        (
            rf"\b(it|he|she|that|there|here|who|what)'s\b(?! {_ADVERB}(?:\w+ed|done|gone|made|lost|left|said)\b)",
            r"\1 is",
        ),
        # "I'd seen" -> "I had seen", and in the next, "I'd like" -> "I would like"
        (rf"\b({_SUBJECT})'d(?= better| {_ADVERB}(?:been|had|gotten|seen|done|gone|taken|\w+[^e]ed)\b)", r"\1 had"),
        (
            rf"\b({_SUBJECT})'d(?= {_ADVERB}(?:be|have|like|love|rather|say|go|get|do|think|want|make|take)\b)",
            r"\1 would",
        ),
    ]
]
# "Can't you?", "why wont they?"
_IRREGULAR_QUESTION = regex.compile(
    rf"(?<=^|[,.?\"] ?|\bwhy )(can|won)'?t ({_SUBJECT}|u)\b(?=[^.]*\?)", regex.IGNORECASE
)
# The "u" and "i" of "u know i tried", but not of "i = 0" or "i.e."
_CHAT_PRONOUNS = regex.compile(r"(?<![\w'./(-])(u|ur|i)(?=[ ,?']|\.(?!\w)|$)(?! ?[=<>+*/])")
# A small letter after a full stop. A short word before the stop may be an abbreviation, unless it is listed here.
_SENTENCE_START = regex.compile(
    r"(?<=(?:[\p{L}\d]{4}|[\])]|\b(?:it|me|so|to|do|go|is|up|too|you|now|day|out))\.\"? |\? )\p{Ll}"
)
# A small first letter, but not that of "iPhone"
_FIRST_LETTER = regex.compile(r"^([\"'(]*)(\p{Ll})(?!\p{Ll}*\p{Lu})")


def normalise(text: str, *, opens_sentence: bool = True) -> str:
    """Return one line of prose in a standard form. Tags such as [NAME_1] pass through."""
    text = regex.sub(r"&(?:amp|quot|apos|nbsp|#39);", lambda match: html.unescape(match[0]), text)
    text = regex.sub(r"(?i)(?<=\b(?:I|we) )(?:[❤♥]+|<3+)(?= \S)", "love", text)
    text = _tidy(_NOISE.sub(_pause_for, _HESITATION.sub("", text))) or text  # A lone laugh is the whole message.
    text = _INNER_FILLER.sub("", _OPENING_FILLER.sub(lambda match: match[1].upper(), text))
    if not regex.search(r"(?<!\w)'\w", text):  # or the mark may close a quotation
        text = regex.sub(r"(?<=\p{Ll}{2}in)'(?!\w)", "g", text)
    text = _SHOUTED_RUN.sub(_lower_shouted_run, text)
    text = _IRREGULAR_QUESTION.sub(_expand_question, text)
    text = _WORD.sub(_standard_word, text)
    text = _CHAT_PRONOUNS.sub(_standard_pronoun, text)
    for pattern, replacement in (*BRITISH, *_CONTRACTIONS):
        text = pattern.sub(replacement, text)
    text = _SENTENCE_START.sub(lambda match: match[0].upper(), text)
    return _FIRST_LETTER.sub(lambda match: match[1] + match[2].upper(), text) if opens_sentence else text


def _tidy(text: str) -> str:
    for pattern, replacement in _PUNCTUATION:
        text = pattern.sub(replacement, text)
    return text.strip()


def _pause_for(noise: regex.Match[str]) -> str:
    """In chat, a laugh between two words is often all that parts their clauses."""
    start, end = noise.span()
    before, after = noise.string[max(0, start - _REACH) : start], noise.string[end : end + 2]
    is_between_words = regex.search(r"[\w\]] ?$", before) and regex.match(r" ?[\w\[]", after)
    return ", " if is_between_words and not _LEADS_ON.search(before) else " "


def _expand_question(match: regex.Match[str]) -> str:
    return f"{match[1][0]}{'an' if match[1].lower() == 'can' else 'ill'} {match[2]} not"


def _lower_shouted_run(match: regex.Match[str]) -> str:
    run: str = match[0]
    words = regex.findall(r"[\p{L}']+", run.lower())
    ordinary = sum(word in _ORDINARY for word in words)
    is_shouting = len(words) >= _FEWEST_SHOUTED_WORDS and ordinary * _WORDS_PER_ORDINARY_WORD >= len(words)
    return run.lower() if is_shouting else run


def _standard_word(match: regex.Match[str]) -> str:
    word: str = match[0]
    lower = word.lower()
    if _STRETCH.search(word) and not regex.fullmatch(r"[ivxlcdm]+|(.)\1+", lower):
        double = _STRETCH.sub(r"\1\1", lower)
        single = _STRETCH.sub(r"\1", lower)
        if not word.isupper() or {single, double} & (_ORDINARY | DOUBLE_LETTER_WORDS):
            lower = double if double in DOUBLE_LETTER_WORDS else single
            word = lower.capitalize() if word.istitle() else lower
    if word.isupper() and len(word) > 1:
        # Two capitals are more often a state or an abbreviation (OR, IN, AM, BC) than a stressed word.
        is_short = len(word) == 2 and lower not in ("so", "no", "do", "is", "my", "ok")
        if is_short or not (lower in _ORDINARY or regex.fullmatch(r"\w{3,}(?:ly|ing|ed|ful|est|ous)|\w+n't", lower)):
            return word
        word = lower
    if lower not in VARIANTS:
        return word
    standard = VARIANTS[lower]
    if word.islower():
        return standard
    # Inside a sentence, a capital marks a name (Dr Grey), which keeps its spelling.
    before = match.string[: match.start()].rstrip(" \"'(")
    if lower in ("im", "ive") or not before or before[-1] in ".?:":
        return standard[0].upper() + standard[1:]
    return word


def _standard_pronoun(match: regex.Match[str]) -> str:
    if match[0] == "ur":
        is_verb = regex.match(r" (?:an?|the|not|so|going|right|welcome)\b", match.string, pos=match.end())
        return "you are" if is_verb else "your"
    return "I" if match[0] == "i" else "you"
