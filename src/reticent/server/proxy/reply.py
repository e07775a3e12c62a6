"""Restores a reply's JSON, or a whole part of one that an event carries."""

import json
import re
from collections.abc import Callable
from typing import Any

from ..service import Service
from .conversation import Conversation
from .fields import ENCRYPTED, PROTOCOL
from .json_text import is_json
from .restoring import Restoring

_UNTOUCHED = ENCRYPTED | {"logprobs", "usage", "tool_changes", "error"}
# Thinking is signed only at its end, so it is left alone whether or not a signature has come.
_THINKING = ("thinking", "redacted_thinking", "reasoning.text", "reasoning.encrypted")
_TOOL_CALL = re.compile(r"mcp_approval_request|program|.*_(?:call|use)")
_SENT_BACK = frozenset({"content", "text", "refusal", "arguments", "input", "reasoning", "reasoning_content"})
_ADDRESS_FIELD = re.compile(r"(?:^|_)(?:url|uri)s?$")


def asks_for_json(body: dict[str, Any]) -> bool:
    formats = [body.get("response_format"), body.get("output_format")]
    formats += [body[key].get("format") for key in ("text", "output_config") if isinstance(body.get(key), dict)]
    return any(isinstance(chosen, dict) and str(chosen.get("type")).startswith("json") for chosen in formats)


def tool_name(node: dict[str, Any]) -> str | None:
    """The tool that this object calls, if it is a call. A built-in tool goes by its type."""
    kind = str(node.get("type"))
    return str(node.get("name") or kind) if _TOOL_CALL.fullmatch(kind) else None


def move_annotation(annotation: Any, text: Restoring) -> None:
    if isinstance(annotation, dict):
        move_annotation(annotation.get("url_citation"), text)
        for key in ("start_index", "end_index", "index"):
            if isinstance(annotation.get(key), int):
                annotation[key] = text.moved(annotation[key])


class ReplyRestorer:
    """`on_object` sees each object before it is restored."""

    def __init__(
        self,
        service: Service,
        conversation: Conversation,
        json_text: bool,
        on_object: Callable[[dict[str, Any]], None],
    ) -> None:
        self._conversation, self._json_text, self._on_object = conversation, json_text, on_object
        self._trusted, self._on_withheld = service.options.trusted_tools, service.note_withheld

    def trusts(self, tool: str | None) -> bool:
        return tool is None or tool in self._trusted

    def restoring(self, key: str, tool: str | None = None) -> Restoring:
        as_json = key in ("arguments", "partial_json") or (self._json_text and not tool and key in ("content", "text"))
        return Restoring(self._conversation, self._on_withheld, as_json=as_json, may_get_secrets=self.trusts(tool))

    def restore(self, node: Any, key: str = "", tool: str | None = None) -> Any:
        if key in _UNTOUCHED:
            return node
        if isinstance(node, str):
            return node if key in PROTOCOL else self._text(node, key, tool)[0]
        if isinstance(node, list):
            return [self.restore(item, key, tool) for item in node]
        return self._object(node, key, tool) if isinstance(node, dict) else node

    def _text(self, text: str, key: str, tool: str | None) -> tuple[str, Restoring]:
        # Asked for JSON, a reply also repeats instructions and refusals that are none.
        restoring = self.restoring("" if key in ("content", "text") and not _opens_json(text) else key, tool)
        if _ADDRESS_FIELD.search(key):
            return restoring.feed(f'"{text}', final=True)[1:], restoring
        restored = restoring.feed(text, final=True)
        if key in _SENT_BACK:
            restoring.remember()
        return restored, restoring

    def _object(self, node: dict[str, Any], parent: str, tool: str | None) -> dict[str, Any]:
        self._on_object(node)
        if node.get("type") in _THINKING:
            return node
        tool = str(node.get("name")) if parent in ("function", "function_call", "custom") else tool_name(node) or tool
        restored, main_text = {}, None
        for key, value in node.items():
            if key in ("input", "arguments", "metadata") and isinstance(value, dict):
                restored[key] = self._data(value, tool)
            elif key in ("content", "text") and isinstance(value, str):
                restored[key], main_text = self._text(value, key, tool)
            else:
                restored[key] = self.restore(value, key, tool)
        if main_text and isinstance(restored.get("annotations"), list):
            for annotation in restored["annotations"]:
                move_annotation(annotation, main_text)
        return restored

    def _data(self, value: dict[str, Any], tool: str | None) -> Any:
        restored = self._text(json.dumps(value, ensure_ascii=False), "arguments", tool)[0]
        return json.loads(restored) if is_json(restored) else value


def _opens_json(text: str) -> bool:
    return text.lstrip()[:1] in ("{", "[", '"', "`")
