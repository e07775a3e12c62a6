"""Makes a model's answer fit the place of the piece that it is for."""

import regex

from .characters import clean_characters
from .pieces import Piece
from .rules import normalise

# "an cat", "a apple", but not "a one-off" or "a euro"
_WRONG_ARTICLE = regex.compile(
    r"(?|\b([Aa])(n)( [b-df-gj-np-tv-wyz][a-z]{2})|\b(a)()( (?!on[ec]|eu|ew)[aeio][a-z]{2}))"
)
# The words that tie a clause to the one before, and all that a rewrite may put in their place.
_LINK = regex.compile(r"(?:because|although|unless|while|but) ")
_ANY_LINK = regex.compile(
    r"(?i)(?:because|since|as|due|owing|given|for|(?:al)?though|even|despite|unless|except|if|while|whereas|when"
    r"|during|but|yet|however|nevertheless|still|instead)\b"
)


def by_rules(piece: Piece) -> str:
    text = normalise(piece.text, opens_sentence=piece.opens_sentence)
    if piece.is_cut_off:
        return str(regex.sub(r"[,;]$", ".", text))
    return text if piece.closes_sentence else regex.sub(r"\.$", ",", text)


def _with_right_articles(text: str, source: str) -> str:
    """Sampling can change the word that an article was written for. What the author wrote so is left alone."""

    def mend(match: regex.Match[str]) -> str:
        a, n, next_word = match.groups()
        if match[0] in source:
            return f"{a}{n}{next_word}"
        return f"{a}{next_word}" if n else f"{a}n{next_word}"

    return str(_WRONG_ARTICLE.sub(mend, text))


def _with_edge_quotes(text: str, source: str) -> str:
    """A quotation can run across pieces, so the marks at a piece's edges must be the source's."""
    if '"' not in text and regex.fullmatch(r'"[^"]*"', source):
        return f'"{text}"'
    if source.count('"') % 2 == text.count('"') % 2:
        return text
    if source.startswith('"') != text.startswith('"'):
        return '"' + text if source.startswith('"') else text[1:]
    if source.endswith('"') != text.endswith('"'):
        return text + '"' if source.endswith('"') else text[:-1]
    return text


def fit(answer: str, source: str, piece: Piece) -> str:
    """Normalise an answer, and give it the source's edges, so that it fits between its neighbours."""
    text = clean_characters(answer).strip()
    if '"' not in source:
        text = text.replace('"', "")
    text = normalise(text, opens_sentence=piece.opens_sentence)
    text = _with_edge_quotes(_with_right_articles(text, source), source)
    if not regex.search(r"[.?][\"')]*$", source):
        text = text.rstrip(".,;:") + source[len(source.rstrip(",;:")) :]
    first_word = regex.match(r"\p{Lu}\p{Ll}*\b", text)
    if source[:1].islower() and first_word and first_word[0] != "I" and first_word[0] not in source:
        text = text[0].lower() + text[1:]
    # Seen alone, a clause reads as well without the word that ties it to the one before.
    link = None if piece.opens_sentence else _LINK.match(source)
    if link and text and not _ANY_LINK.match(text):
        text = link[0] + text
    return text
