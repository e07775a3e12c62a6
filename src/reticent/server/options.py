"""The server's settings, from flags, then RETICENT_* variables, then the [serve] table."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from ..errors import InputError
from ..machine import is_loopback

UNINSPECTED = ("images", "audio", "files", "token-ids", "routes")
_KINDS: dict[str, type] = {
    "host": str, "port": int, "token": str, "upstream": str, "task": str,
    "allow_uninspected": list, "trusted_tools": list, "max_body_mb": int,
}  # fmt: skip
_KIND_NAMES = {str: "a quoted text", int: "a whole number", list: "a list of quoted texts"}


def _is_base_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_extras = parts.username or parts.password or parts.query or parts.fragment or re.search(r"\s", url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and not has_extras
    except ValueError:
        return False


@dataclass(frozen=True)
class ServerOptions:
    host: str = "127.0.0.1"
    port: int = 8484
    token: str | None = field(default=None, repr=False)
    upstream: str | None = field(default=None, repr=False)
    task: str | None = field(default=None, repr=False)
    allow_uninspected: Sequence[str] = ()
    trusted_tools: Sequence[str] = ()
    max_body_mb: int = 20

    def __post_init__(self) -> None:
        if not 0 <= self.port <= 65535:
            raise InputError("the port must be between 0 and 65535")
        if not 1 <= self.max_body_mb <= 200:
            raise InputError("max_body_mb must be between 1 and 200")
        if self.token is None and not is_loopback(self.host):
            raise InputError(
                "other machines could reach this address, so it needs a token: "
                "set RETICENT_TOKEN to 16 or more random letters and digits"
            )
        if self.token is not None and not re.fullmatch(r"[A-Za-z0-9_~.-]{16,200}", self.token):
            raise InputError("the token must be 16 to 200 letters, digits, or any of _ ~ . -")
        if self.upstream is not None and not _is_base_url(self.upstream):
            raise InputError("the upstream must be a URL such as https://api.openai.com/v1, with no password or query")
        if not set(self.allow_uninspected) <= set(UNINSPECTED):
            raise InputError(f"allow_uninspected takes {', '.join(UNINSPECTED)}")


def _from_variable(key: str) -> Any:
    name = f"RETICENT_{key.upper()}"
    if not (value := os.environ.get(name, "").strip()):
        return None
    if _KINDS[key] is int and not value.isdecimal():
        raise InputError(f"{name} must be a whole number")
    return [item.strip() for item in value.split(",")] if _KINDS[key] is list else _KINDS[key](value)


def load_options(table: Mapping[str, Any], flags: Mapping[str, Any]) -> ServerOptions:
    for key, value in table.items():
        if key not in _KINDS:
            raise InputError(f"unknown setting '{key}' in [serve]; choose from {', '.join(_KINDS)}")
        if type(value) is not _KINDS[key] or (type(value) is list and not all(type(item) is str for item in value)):
            raise InputError(f"'{key}' in [serve] must be {_KIND_NAMES[_KINDS[key]]}")
    chosen = dict(table)
    for key in _KINDS:
        value = _from_variable(key) if flags.get(key) is None else flags[key]
        if value is not None:
            chosen[key] = value
    return ServerOptions(**chosen)
