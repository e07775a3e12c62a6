"""Notices a changed hedge, condition or cause. The checker is slow to notice so small a word."""

import regex

from .wording import gains

# A rewrite may swap the words of one kind for each other, but the kind may neither come nor go.
_QUALIFIERS = [
    regex.compile(rf"(?i)\b(?:{kind})\b")
    for kind in (
        "maybe|perhaps|possibly|might|may|could",
        "probably|likely|prob(?:s|ly)?|prolly",
        r"seem\w*|appear\w*|apparently|looks? like",
        "if|unless|whether|provided|as long as",
        "must|ha(?:ve|s|d|ving) to|need(?:s|ed)? to|got to|should|ought",
        "almost|nearly|practically|pretty much",
        "or|nor",
        "most|mostly",
        "without",
        "even(?! though)",
    )
]
# A plain link between two clauses, and every word that can stand for it. Where one text has the first, the other needs
# one of the second.
_LINKS = [
    (regex.compile(rf"(?i)\b(?:{plain})\b"), regex.compile(rf"(?i)\b(?:{plain}|{others})\b"))
    for plain, others in (
        ("because", "since|as|so|due|therefore|thus|hence|why|reason|owing|cause|thanks to|given"),
        ("although|despite|whereas", "though|but|yet|however|still|while|nevertheless|nonetheless|even|spite"),
    )
]
# "If it fails, the tank floods, and the alarm rings." With a full stop for "and", the alarm rings in any case.
_CONDITION_OF_TWO_CLAUSES = regex.compile(
    r"(?i)(?:^|[.?;:,] |\b(?:and|but|so|that) )(?:if|unless)\b[^.?;,]*,(?:(?!\bbut\b)[^.?;])*?"
    r"(?:, (?:and|or|so|then)|(?:,| and| or) (?:I|we|you|he|she|it|they|there))\b"
)
# "I just told him" may mean a moment ago, so it cannot become "I only told him".
_JUST, _ONLY = (
    regex.compile(rf"(?i)\b(?:I|we|you|he|she|it|they|who|have|has|had) {word}\b") for word in ("just", "only")
)


def changes_qualifier(source: str, candidate: str) -> bool:
    for one, other in ((source, candidate), (candidate, source)):
        if any(plain.search(one) and not any_form.search(other) for plain, any_form in _LINKS):
            return True
    if _JUST.search(source) and gains(_ONLY, source, candidate):
        return True
    if gains(_CONDITION_OF_TWO_CLAUSES, candidate, source):
        return True
    return any(bool(kind.search(source)) != bool(kind.search(candidate)) for kind in _QUALIFIERS)
