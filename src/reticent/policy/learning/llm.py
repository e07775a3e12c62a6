"""A language model as a baseline. It is sent the names of types and contexts, never a text."""

import os
import re

import httpx
import numpy as np
from tqdm import tqdm

from ...errors import ReticentError
from ..layers import Floats

_QUESTION = (
    "A person is dealing with this recipient: {context}. Their message holds these types of personal data: {types}. "
    "Which of them does the recipient need? Answer with a comma-separated list of those types and nothing else, or "
    "NONE."
)


class LanguageModel:
    """A `Sharer` behind an OpenAI-compatible endpoint. RETICENT_ENDPOINT_KEY, if set, is its key."""

    def __init__(self, endpoint: str, model: str, types: list[str]) -> None:
        base = endpoint.rstrip("/")
        self._url = f"{base if re.search(r'://[^/]+/', base) else base + '/v1'}/chat/completions"
        self._model, self._types = model, types
        self._answers: dict[str, str] = {}

    def _ask(self, question: str) -> str:
        key = os.environ.get("RETICENT_ENDPOINT_KEY")
        request = {
            "model": self._model,
            "messages": [{"role": "user", "content": question}],
            "temperature": 0,
            "max_tokens": 200,
        }
        try:
            reply = httpx.post(
                self._url, json=request, headers={"Authorization": f"Bearer {key}"} if key else {}, timeout=120
            )
            return str(reply.raise_for_status().json()["choices"][0]["message"]["content"])
        except httpx.HTTPStatusError as error:
            raise ReticentError(f"the endpoint answered with status {error.response.status_code}") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ReticentError(f"cannot reach the endpoint ({type(error).__name__})") from None
        except (ValueError, LookupError, TypeError):
            raise ReticentError("the endpoint's answer is not a chat completion") from None

    def __call__(self, present: Floats, context: str) -> Floats:
        shared = []
        for mask in tqdm(present, desc=f"Asking the LLM about {context}", leave=False, disable=None):
            question = _QUESTION.format(context=context, types=", ".join(np.compress(mask > 0, self._types)))
            if question not in self._answers:
                self._answers[question] = self._ask(question).upper()
            shared.append(
                [bool(re.search(rf"\b{kind.replace('_', '.')}\b", self._answers[question])) for kind in self._types]
            )
        result: Floats = np.array(shared, np.float32) * present
        return result
