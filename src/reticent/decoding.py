"""Bytes to text, for every reader in the product."""

import codecs
import os
from pathlib import Path

from .errors import InputError


def decode_strictly(data: bytes, source: str, encoding: str | None = None) -> str:
    """UTF-8, or UTF-16 with its byte order mark. Nothing is guessed, since a misread text would go out unexamined."""
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and b"\0" in data
    try:
        text = data.decode(encoding or ("utf-16" if is_utf16 else "utf-8-sig"))
    except LookupError:
        raise InputError(f"unknown encoding '{encoding}'") from None
    except UnicodeDecodeError as error:
        raise InputError(
            f"{source} is not valid {error.encoding.upper()} at byte {error.start}; "
            "save it as UTF-8, or name its encoding, as in --encoding windows-1252"
        ) from None
    if "\0" in text:
        raise InputError(f"{source} holds NUL bytes, so it is not text; if it is UTF-16, use --encoding utf-16-le")
    return text


def read_bytes(path: str | os.PathLike[str], limit: int = 200_000_000) -> bytes:
    try:
        if Path(path).stat().st_size > limit:
            raise InputError(f"{path} is larger than the limit of {limit:,} bytes")
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def read_text_file(path: str | os.PathLike[str], limit: int = 200_000_000) -> str:
    """A file as an editor or spreadsheet saves it: UTF-8, UTF-16 or Windows-1252."""
    data = read_bytes(path, limit)
    try:
        return decode_strictly(data, str(path))
    except InputError:
        from charset_normalizer import from_bytes

        guess = from_bytes(data, cp_isolation=["cp1252", "utf_16_le", "utf_16_be"], threshold=0.5).best()
        if guess is None or "\0" in str(guess):
            raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8") from None
        return str(guess)
