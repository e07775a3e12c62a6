import numpy as np
import pytest

from reticent import Rewriter
from reticent.rewrite import rewriter as rewriter_module


class Script:
    """An engine that gives these answers in turn, and then the last one for ever. An answer may be a function."""

    def __init__(self, *answers):
        self.answers, self.requests = answers, []

    def generate(self, request):
        answer = self.answers[min(len(self.requests), len(self.answers) - 1)]
        self.requests.append(request)
        return answer(request) if callable(answer) else answer


class AgreeableNli:
    def probabilities(self, premise, hypothesis):
        return np.array([0.01, 0.98, 0.01])


class AgreeableChecker:
    """It doubts only a candidate about milk."""

    def __init__(self, threads=None):
        self.asked = []

    def sureness(self, source, candidate):
        self.asked.append(candidate)
        return 0.1 if "milk" in candidate else 0.98


@pytest.fixture
def script():
    return Script


@pytest.fixture
def scripted(guard, monkeypatch):
    """Makes (rewriter, engine) without a download. The real models have their own, slow tests."""
    monkeypatch.setattr(rewriter_module, "Nli", AgreeableNli)
    monkeypatch.setattr(rewriter_module, "Checker", AgreeableChecker)

    def make(*answers, **options):
        engine = Script(*answers)
        return Rewriter(engine=engine, guard=guard, **{"seed": 0} | options), engine

    return make


@pytest.fixture(scope="session")
def rules(guard):
    return Rewriter(effort="rules", guard=guard)


@pytest.fixture(scope="module", params=["llama.cpp", "onnx"])
def kind(request):
    return request.param


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    for module in ("networks.weights", "engines.batching"):
        monkeypatch.setattr(f"reticent.rewrite.{module}.cache_dir", lambda: tmp_path / "cache")
    return tmp_path / "cache"
