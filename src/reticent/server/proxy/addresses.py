"""Tells whether a growing text now ends inside the address of a link or an image."""

from collections.abc import Iterable

import regex

_START = (
    r"(?:[a-z][a-z0-9+.-]{1,20}://|(?:https?|ftp|wss?|mailto|(?-i:tel|sms)):|//|www\."
    r"|(?:[\w-]{1,63}\.){1,8}(?:[a-z]{2,24}|(?<=\d\.\d{1,3}\.\d{1,3}\.)\d{1,3})(?::\d{1,5})?[/?#])"
)
# Each runs to the address's end, or to the text's. They are followed separately, so that none can mask another.
_FORMS = [
    regex.compile(pattern, regex.IGNORECASE)
    for pattern in (
        rf"""(?<![a-z0-9./"'-])(?!(?<=[a-z]:)//)(?P<address>{_START}[^\s<]*+)""",
        rf"""(?<=")\s*+(?P<address>(?:{_START}|\w*+:?&[#\w]+;|[/\\]{{2}}\w+\.)[^"]*+)""",
        rf"""(?<=')\s*+(?P<address>(?:{_START}|\w*+:?&[#\w]+;|[/\\]{{2}}\w+\.)[^']*+)""",
        r"""\]\(\s*+(?!["'])(?:<(?P<address>(?:\\.|[^>\n])*+)|(?P<address>(?P<run>(?:\\.|[^()\n]|\((?&run)\)?)*+)))""",
        r"""\]:[\s>]*+(?:<(?P<address>(?:\\.|[^>\n])*+)|(?P<address>[^\s:/&\\]*+[:/&\\]\S*+))""",
        r"""\b(?:href|src|srcset|srcdoc|poster|formaction)\s*+=\s*+"""
        r"""(?:"(?P<address>[^"]*+)|'(?P<address>[^']*+)|(?P<address>[^\s>]*+))""",
        r"""\burl\(\s*+["']?(?P<address>[^)]*+)""",
    )
]
# Until its host has ended, an address that begins like the user's can still lead anywhere.
_SETTLED = regex.compile(
    r"(?i)(?:[a-z]+://)?[^/\\?#\s]+\.[^/\\?#\s]+[/?#]|(?!https?:|ftp:|wss?:)[a-z0-9+]{2,}://|(?:mailto|tel|sms):\Z"
)
_LONGEST_OPENING = 600


class Addresses:
    """`given` are texts that the model did not write. An address that it only repeats from them is not its own."""

    def __init__(self, given: Iterable[str]) -> None:
        self._given = given
        self.restart()

    def restart(self, text: str = "") -> None:
        self._text, self._positions = text, [0] * len(_FORMS)

    def add(self, text: str) -> None:
        self._text += text

    def would_send(self, value: str) -> bool:
        """Whether `value`, written next, would be part of an address that the model composed."""
        probe, composed = self._text + "x", False
        for index, form in enumerate(_FORMS):
            position = max(self._positions[index], len(self._text) - _LONGEST_OPENING)
            for match in form.finditer(probe, self._positions[index]):
                if match.end() < len(probe):
                    position = max(position, match.end())
                else:
                    position = match.start()
                    composed = composed or not self._is_given(match["address"][:-1], value)
                    break
            self._positions[index] = position
        return composed

    def _is_given(self, address: str, value: str) -> bool:
        return bool(_SETTLED.match(address)) and any(address + value in text for text in self._given)
