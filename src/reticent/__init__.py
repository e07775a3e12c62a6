"""Share only the personal details that a recipient needs, and hide who wrote the text."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import InputError, LanguageWarning, ReticentError

# ONNX Runtime reports usage to its maker unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

if TYPE_CHECKING:
    from .detect.spans import Span
    from .guard import Guard
    from .redact.vault import Vault
    from .style.rewriter import Rewriter

__all__ = ["Guard", "InputError", "LanguageWarning", "ReticentError", "Rewriter", "Span", "Vault"]
_HOMES = {"Guard": ".guard", "Rewriter": ".style.rewriter", "Span": ".detect.spans", "Vault": ".redact.vault"}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(_HOMES[name], __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
