"""A client for any server with OpenAI's chat completions API: Ollama, vLLM, llama-server."""

import os
from typing import Any
from urllib.parse import urlsplit

from .errors import InputError, ReticentError, require_extra
from .machine import is_loopback


class ChatClient:
    def __init__(self, url: str, *, allow_remote: bool, timeout: float = 120) -> None:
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
        local = is_loopback(host)
        if not local and not allow_remote:
            raise InputError(
                f"the endpoint on {host} is not on this machine, and would see your text in your own style. "
                "If you trust it, pass --allow-remote"
            )
        path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self.url = f"{parts.scheme}://{parts.netloc}{path}"
        key = os.environ.get("RETICENT_ENDPOINT_KEY")
        # A proxy from the environment would carry a local request off the machine.
        self._client = httpx.Client(
            timeout=timeout, trust_env=not local, headers={"Authorization": f"Bearer {key}"} if key else None
        )
        self._timeout = timeout

    def send(self, method: str, path: str, body: dict[str, Any] | None) -> Any:
        import httpx

        try:
            return self._client.request(method, self.url + path, json=body)
        except httpx.TimeoutException:
            raise ReticentError(
                f"the endpoint {self.url} did not answer within {self._timeout:g} seconds. Try a longer --timeout"
            ) from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ReticentError(
                f"could not reach the endpoint {self.url} ({type(error).__name__}). Is it running?"
            ) from None

    def read(self, response: Any, *path: str | int) -> Any:
        # The body is never quoted: servers echo the request in their errors.
        if not response.is_success:
            hints = {401: "Set RETICENT_ENDPOINT_KEY", 404: "Check the URL and the model's name"}
            hint = hints.get(response.status_code, "See its log")
            raise ReticentError(f"the endpoint {self.url} answered with status {response.status_code}. {hint}")
        try:
            value = response.json()
            for key in path:
                value = value[key]
        except (ValueError, LookupError, TypeError):
            raise ReticentError(f"the endpoint {self.url} did not answer in the form of OpenAI's API") from None
        return value
