"""The endpoint engine against a stub that misbehaves. A real llama-server is in test_engines.py."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from reticent import InputError, ReticentError
from reticent.rewrite.engines import Request
from reticent.rewrite.engines.endpoint import EndpointEngine

REQUEST = Request((("user", "private words"),), "private words", pressure=2)


def answer(content="new words", finish_reason="stop"):
    return 200, {"choices": [{"message": {"content": content}, "finish_reason": finish_reason}]}


@pytest.fixture
def serve():
    """Starts a server whose `respond(handler, body)` gives (status, JSON), and returns its URL."""
    servers = []

    def start(respond):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                status, reply = respond(self, json.loads(body) if body else None)
                self.send_response(status)
                self.send_header("Location", "/elsewhere")
                self.end_headers()
                self.wfile.write(json.dumps(reply).encode())

            do_GET = do_POST

            def log_message(self, *_):
                pass

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,), daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def test_it_finds_the_model_sends_the_key_and_ignores_a_proxy(serve, monkeypatch):
    def respond(handler, body):
        if handler.path == "/v1/models":
            return 200, {"data": [{"id": "only"}]}
        return answer(f"{handler.path} {body['model']} {handler.headers['Authorization']}")

    monkeypatch.setenv("RETICENT_ENDPOINT_KEY", "key")
    monkeypatch.setenv("http_proxy", serve(lambda *_: answer("from the proxy")))
    monkeypatch.delenv("no_proxy", raising=False)
    monkeypatch.delenv("NO_PROXY", raising=False)
    assert EndpointEngine(serve(respond)).generate(REQUEST) == "/v1/chat/completions only Bearer key"


def test_several_models_need_a_choice(serve):
    url = serve(lambda *_: (200, {"data": [{"id": "a"}, {"id": "b"}]}))
    with pytest.raises(InputError, match="--model"):
        EndpointEngine(url).generate(REQUEST)


def test_an_answer_that_was_cut_off_is_not_used(serve):
    assert EndpointEngine(serve(lambda *_: answer(finish_reason="length")), "model").generate(REQUEST) is None


@pytest.mark.parametrize(
    ("respond", "message"),
    [
        pytest.param(lambda _, body: (500, body), "status 500", id="error-that-echoes-the-text"),
        pytest.param(lambda *_: (401, {}), "RETICENT_ENDPOINT_KEY", id="no-key"),
        pytest.param(lambda *_: (307, {}), "status 307", id="redirect-is-not-followed"),
        pytest.param(lambda _, body: (200, body), "form of OpenAI's API", id="other-json"),
        pytest.param(lambda *_: time.sleep(0.6) or answer(), "within 0.3 seconds", id="slow"),
    ],
)
def test_a_failure_is_named_and_quotes_nothing(serve, respond, message):
    with pytest.raises(ReticentError, match=message) as failure:
        EndpointEngine(serve(respond), "model", timeout=0.3 if "within" in message else 10).generate(REQUEST)
    assert "private" not in str(failure.value)


def test_a_server_that_is_down_gives_an_error_and_no_text(cli, scripted):
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unserved.getsockname()[1]}"
        status, out, err = cli("rewrite", "We met in the park and talked.", "--endpoint", url)
    assert (status, out) == (1, "")
    assert "Is it running?" in err


def test_a_failed_download_gives_an_error_and_no_text(serve, tmp_path):
    url = serve(lambda *_: (403, {}))
    variables = os.environ | {"HF_ENDPOINT": url, "HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "0", "no_proxy": "*"}
    command = [sys.executable, "-c", "from reticent.cli import main; exit(main())", "rewrite", "Hi", "--model", "a/b"]
    finished = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
    assert (finished.returncode, finished.stdout) == (1, "")
    assert "could not download the model a/b (the hub answered 403)" in finished.stderr
