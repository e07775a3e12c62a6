"""Any server with OpenAI's chat completions API: Ollama, vLLM, llama-server."""

import ipaddress
import os
import threading
from typing import Any
from urllib.parse import urlsplit

from reticent.errors import InputError, ReticentError, require_extra
from reticent.style.engines.base import Request


class EndpointEngine:
    def __init__(self, url: str, model: str | None = None, *, allow_remote: bool = False, timeout: float = 120) -> None:
        require_extra("rewrite", "httpx")
        import httpx

        try:
            parts = urlsplit(url)
            host, _ = parts.hostname, parts.port
        except ValueError:
            host = None
        if not host or parts.scheme not in ("http", "https") or parts.username is not None or parts.query:
            raise InputError(
                "the endpoint must be a URL such as http://localhost:11434/v1. Give a key in RETICENT_ENDPOINT_KEY"
            )
        local = _is_this_machine(host)
        if not local and not allow_remote:
            raise InputError(
                f"the endpoint on {host} is not on this machine, and would see your text in your own style. "
                "If you trust it, pass --allow-remote"
            )
        path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self._url = f"{parts.scheme}://{parts.netloc}{path}"
        key = os.environ.get("RETICENT_ENDPOINT_KEY")
        # A proxy from the environment would carry a local request off the machine.
        self._client = httpx.Client(
            timeout=timeout, trust_env=not local, headers={"Authorization": f"Bearer {key}"} if key else None
        )
        self._timeout = timeout
        self._model = model
        self._takes_extras = True
        self._lock = threading.Lock()

    def generate(self, request: Request) -> str | None:
        body = {
            "model": self._model_name(),
            "messages": request.chat(),
            "temperature": request.temperature,
            "max_tokens": request.max_tokens,
            "seed": request.seed,
        }
        extras = _steering(request) if self._takes_extras else {}
        response = self._send("POST", "/chat/completions", body | extras)
        if extras and response.status_code in (400, 422):  # Most servers ignore fields they do not know.
            response = self._send("POST", "/chat/completions", body)
            self._takes_extras = not response.is_success
        choice = self._read(response, "choices", 0)
        content = self._read(response, "choices", 0, "message", "content")
        if not isinstance(content, str) or choice.get("finish_reason") in ("length", "content_filter"):
            return None
        return content.rpartition("</think>")[2]

    def _model_name(self) -> str:
        with self._lock:
            if self._model is None:
                response = self._send("GET", "/models", None)
                name = self._read(response, "data", 0, "id")
                if len(self._read(response, "data")) > 1:
                    raise InputError(f"the endpoint {self._url} serves several models. Name one with --model")
                self._model = str(name)
            return self._model

    def _send(self, method: str, path: str, body: dict[str, Any] | None) -> Any:
        import httpx

        try:
            return self._client.request(method, self._url + path, json=body)
        except httpx.TimeoutException:
            raise ReticentError(
                f"the endpoint {self._url} did not answer within {self._timeout:g} seconds. Try a longer --timeout"
            ) from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ReticentError(
                f"could not reach the endpoint {self._url} ({type(error).__name__}). Is it running?"
            ) from None

    def _read(self, response: Any, *path: str | int) -> Any:
        # The body is never quoted: servers echo the request in their errors.
        if not response.is_success:
            hints = {401: "Set RETICENT_ENDPOINT_KEY", 404: "Check the URL and --model"}
            hint = hints.get(response.status_code, "See its log")
            raise ReticentError(f"the endpoint {self._url} answered with status {response.status_code}. {hint}")
        try:
            value = response.json()
            for key in path:
                value = value[key]
        except (ValueError, LookupError, TypeError):
            raise ReticentError(f"the endpoint {self._url} did not answer in the form of OpenAI's API") from None
        return value


def _steering(request: Request) -> dict[str, Any]:
    """llama-server's penalty on repeated sequences, the nearest that an endpoint offers to `Steering`."""
    if request.pressure <= 0:
        return {}
    return {
        "dry_multiplier": request.pressure / 2,
        "dry_allowed_length": 2,
        "dry_penalty_last_n": 2 * request.max_tokens,
        "dry_sequence_breakers": ["\n", "[", "]", "_", *"0123456789"],
    }


def _is_this_machine(host: str) -> bool:
    """Judged by spelling alone: what a name resolves to can change between the check and the request."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
