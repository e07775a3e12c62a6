import json
import os
import shutil
import subprocess
import threading
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import httpx
import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from reticent import Guard, Rewriter
from reticent.server.app import create_app, listen, web_server
from reticent.server.common import Common
from reticent.server.service import Service
from reticent.settings import ServerOptions, Settings

from .provider import Provider


@dataclass
class Running:
    url: str
    service: Service
    http: httpx.Client

    @cached_property
    def openai(self):
        import openai

        return openai.OpenAI(base_url=f"{self.url}/v1", api_key="sk-first", max_retries=0)

    @cached_property
    def anthropic(self):
        import anthropic

        return anthropic.Anthropic(base_url=self.url, api_key="sk-first", max_retries=0)

    def count(self, metric, **labels):
        return self.service.metrics.registry.get_sample_value(metric, labels) or 0


@contextmanager
def _running(folder, detectors=(), rewriter=None, **choices):
    """A real server on loopback. `choices` are its options and the core's settings."""
    choices.setdefault("placeholder_note", False)  # Most tests compare what went up with what was asked.
    options = {field.name: choices.pop(field.name) for field in fields(ServerOptions) if field.name in choices}
    settings = Settings(personal_policy=str(folder / "personal.safetensors"), **choices)
    guard = Guard(settings, detectors=detectors)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RETICENT_VAULT_KEY", "a key for the tests")
        patch.setenv("RETICENT_CONFIG_DIR", str(folder))
        service = Service.open(guard, settings, ServerOptions(port=0, **options), Common())
        app = create_app(service, lambda: rewriter or Rewriter(effort="rules", guard=service.guard))
    with listen(service.options) as listener:
        server, url = web_server(app), f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            with httpx.Client(base_url=url, timeout=60, trust_env=False, verify=False) as http:
                http.get("/health")
                yield Running(url, service, http)
        finally:
            server.should_exit = True
            thread.join(20)


@pytest.fixture(scope="session")
def _provider():
    provider = Provider()
    yield provider
    provider.close()


@pytest.fixture
def provider(_provider):
    _provider.seen.clear()
    _provider.will()
    return _provider


@pytest.fixture(scope="session")
def server(_provider, tmp_path_factory):
    with _running(tmp_path_factory.mktemp("server"), upstream=_provider.url, trusted_tools=["pay"]) as running:
        yield running


@pytest.fixture
def start(provider, tmp_path):
    """Starts a server of the test's own."""
    with ExitStack() as stack:
        yield lambda **choices: stack.enter_context(_running(tmp_path, **{"upstream": provider.url, **choices}))


def _missing(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@pytest.fixture(scope="session")
def program():
    def find(*names):
        if path := next(filter(None, map(shutil.which, names)), None):
            return path
        return _missing(f"{names[0]} is not on PATH")

    return find


@pytest.fixture(scope="session")
def peer():
    """Runs a program of peers/. LiteLLM and Presidio pin old libraries, so they have an environment of their own."""
    if not (python := os.environ.get("PEERS_PYTHON")):
        _missing("PEERS_PYTHON does not name a Python that has litellm and presidio-anonymizer")

    def run(name, given):
        command = [python, Path(__file__).with_name("peers") / f"{name}.py"]
        done = subprocess.run(command, input=json.dumps(given), capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout.splitlines()[-1])

    return run


class _Paraphraser:
    """An engine that waits for `go`, and then changes one word."""

    def __init__(self):
        self.started, self.go, self.sources = threading.Event(), threading.Event(), []
        self.go.set()

    def generate(self, request):
        self.sources.append(request.source)
        self.started.set()
        assert self.go.wait(60)
        return request.source.replace("honestly reckon", "think").replace("super duper", "very")


class _AgreeableNli:
    def probabilities(self, premise, hypothesis):
        return np.array([0.01, 0.98, 0.01])


@pytest.fixture
def slow_rewriter(guard, monkeypatch):
    """The real rewriter around a model that the test can hold up."""
    monkeypatch.setattr("reticent.rewrite.rewriter.Nli", _AgreeableNli)
    monkeypatch.setattr("reticent.rewrite.checker.Checker.__init__", lambda *_, **__: None)
    monkeypatch.setattr("reticent.rewrite.checker.Checker.sureness", lambda *_: 0.98)
    engine = _Paraphraser()
    yield Rewriter(engine=engine, guard=guard, seed=0), engine
    engine.go.set()


@pytest.fixture(scope="module")
def browser(program):
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture
def visit(browser):
    """Opens a page, which may neither ask another site for anything nor raise an error."""
    contexts, faults = [], []

    def open_page(server, path="/", **options):
        contexts.append(browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda asked: asked.url.startswith((server.url, "data:", "blob:")) or faults.append(asked))
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.goto(server.url + path)
        if "docs" not in path:
            expect(page.locator("option[value=bank]")).to_be_attached()
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
