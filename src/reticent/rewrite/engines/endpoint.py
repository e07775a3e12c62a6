"""A language model behind an OpenAI-compatible server."""

import threading

from ...chat_client import ChatClient
from ...errors import InputError
from .base import Request


class EndpointEngine:
    def __init__(self, url: str, model: str | None = None, *, allow_remote: bool = False, timeout: float = 120) -> None:
        self._client = ChatClient(url, allow_remote=allow_remote, timeout=timeout)
        self._model = model
        self._lock = threading.Lock()

    def generate(self, request: Request) -> str | None:
        body = {
            "model": self._model_name(),
            "messages": request.chat(),
            "temperature": request.temperature,
            "max_tokens": request.max_tokens,
            "seed": request.seed,
        }
        response = self._client.send("POST", "/chat/completions", body)
        choice = self._client.read(response, "choices", 0)
        content = self._client.read(response, "choices", 0, "message", "content")
        if not isinstance(content, str) or choice.get("finish_reason") in ("length", "content_filter"):
            return None
        return content.rpartition("</think>")[2]

    def _model_name(self) -> str:
        with self._lock:
            if self._model is None:
                response = self._client.send("GET", "/models", None)
                name = self._client.read(response, "data", 0, "id")
                if len(self._client.read(response, "data")) > 1:
                    raise InputError(f"the endpoint {self._client.url} serves several models. Name one with --model")
                self._model = str(name)
            return self._model
