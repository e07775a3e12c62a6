"""A language model as a baseline. It is sent the names of types and contexts, never a text."""

import re

import numpy as np
from tqdm import tqdm

from ...chat_client import ChatClient
from ..layers import Floats

_QUESTION = (
    "A person is dealing with this recipient: {context}. Their message holds these types of personal data: {types}. "
    "Which of them does the recipient need? Answer with a comma-separated list of those types and nothing else, or "
    "NONE."
)


class LanguageModel:
    """A `Sharer` behind an OpenAI-compatible endpoint."""

    def __init__(self, endpoint: str, model: str, types: list[str]) -> None:
        self._client = ChatClient(endpoint, allow_remote=True)
        self._model, self._types = model, types
        self._answers: dict[str, str] = {}

    def _ask(self, question: str) -> str:
        messages = [{"role": "user", "content": question}]
        request = {"model": self._model, "messages": messages, "temperature": 0, "max_tokens": 200}
        reply = self._client.send("POST", "/chat/completions", request)
        return str(self._client.read(reply, "choices", 0, "message", "content"))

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
