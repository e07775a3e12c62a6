"""The engines for chat models, with the smallest real one."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import httpx
import numpy as np
import pytest

from reticent import InputError
from reticent.rewrite.engines import Request, load_local_engine
from reticent.rewrite.engines.base import generate_all
from reticent.rewrite.engines.gguf_files import find_gguf
from reticent.rewrite.prompt import CHAT_VOICE
from reticent.rewrite.wording import shared_style

pytestmark = pytest.mark.slow

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SENTENCE = "The old bridge was closed because the engineers found several large cracks."
QUESTION = Request(
    (("user", "What is the capital of France?"), ("assistant", "Paris."), ("user", "And of Italy?")),
    temperature=0.01,
    max_tokens=20,
)


@pytest.fixture(scope="module")
def embedded(kind):
    return load_local_engine(kind, MODEL, threads=1)


def paraphrase(engine, pressure, seed=0):
    return engine.generate(Request(CHAT_VOICE.messages(SENTENCE), SENTENCE, pressure, seed=seed))


def test_the_converted_model_answers_as_the_original_does(embedded):
    answer = embedded.generate(QUESTION)
    assert "Rome" in answer
    assert load_local_engine("transformers", MODEL).generate(QUESTION) == answer


@pytest.mark.parametrize(
    ("flags", "expected"),
    [("flags : avx2", "LlamaCpp"), ("flags : avx2 avx512_vnni", "Onnx"), ("flags : sse2", "Onnx"), ("arm", "LlamaCpp")],
)
def test_the_default_engine_suits_the_processor(tmp_path, monkeypatch, flags, expected):
    (tmp_path / "cpuinfo").write_text(flags)
    monkeypatch.setattr("reticent.machine._CPU_INFO", tmp_path / "cpuinfo")
    assert type(load_local_engine(None, MODEL, threads=1)).__name__ == f"{expected}Engine"


def test_a_gguf_file_always_goes_to_llama_cpp():
    assert type(load_local_engine(None, str(find_gguf(MODEL)), threads=1)).__name__ == "LlamaCppEngine"
    with pytest.raises(InputError, match="For a GGUF file"):
        load_local_engine("onnx", str(find_gguf(MODEL)))


def test_requests_side_by_side_get_their_own_answers_and_repeat(embedded):
    capitals = {"Italy": "Rome", "Japan": "Tokyo", "Spain": "Madrid", "China": "Beijing", "Germany": "Berlin"}
    asked = [("user", f"What is the capital of {country}?") for country in capitals]
    requests = [replace(QUESTION, messages=(*QUESTION.messages[:-1], question)) for question in asked]
    too_long = replace(QUESTION, max_tokens=5000)
    sampled = [Request(CHAT_VOICE.messages(SENTENCE), SENTENCE, 3, seed=seed) for seed in range(3)]
    first = generate_all(embedded, [too_long, *requests, *sampled])
    assert first[0] is None
    for city, answer in zip(capitals.values(), first[1:], strict=False):
        assert [name for name in capitals.values() if name in answer] == [city]
    again = generate_all(embedded, sampled)
    embedded.generate(QUESTION)
    assert generate_all(embedded, sampled) == again


def test_the_instructions_are_read_once_and_no_text_is_saved(embedded, own_cache, monkeypatch):
    embedded._state_after.cache_clear()
    first = paraphrase(embedded, 3)
    embedded._state_after.cache_clear()
    saved, read, decode = set(own_cache.rglob("*")), [], embedded._read
    monkeypatch.setattr(embedded, "_read", lambda runs: read.append(len(runs[0].tokens)) or decode(runs))
    monkeypatch.setattr(embedded, "_compute_state", None)
    assert paraphrase(embedded, 3) == first
    assert max(read) < 30
    embedded.generate(Request(CHAT_VOICE.messages("Some other words."), "Some other words.", max_tokens=1))
    assert set(own_cache.rglob("*")) == saved

    for path in (own_cache / "prompts").iterdir():
        path.write_bytes(b"damaged")
    monkeypatch.setattr(embedded, "_compute_state", type(embedded)._compute_state.__get__(embedded))
    embedded._state_after.cache_clear()
    assert paraphrase(embedded, 3) == first


def test_pressure_stops_the_copying(embedded):
    def copied(pressure):
        return np.mean([shared_style(SENTENCE, paraphrase(embedded, pressure, seed) or "") for seed in range(3)])

    assert copied(6) < copied(0) - 0.1


def test_a_seed_repeats_an_answer_whatever_came_between(embedded):
    first = paraphrase(embedded, 3, seed=5)
    with ThreadPoolExecutor(2) as pool:
        other, again = pool.submit(embedded.generate, QUESTION), pool.submit(paraphrase, embedded, 3, 5)
    assert (again.result(), "Rome" in other.result()) == (first, True)
    assert len({paraphrase(embedded, 3, seed) for seed in range(4)}) > 1


def test_an_answer_that_does_not_fit_is_not_returned_in_part(embedded):
    assert embedded.generate(Request(QUESTION.messages, max_tokens=2)) is None
    assert embedded.generate(Request((("user", "word " * 2000),))) is None


def test_after_the_first_run_the_command_needs_neither_a_socket_nor_torch(embedded, kind):
    program = f"""
import glob, os, sys
sys.modules["torch"] = None
used = []
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and used.append(event))
from reticent import Rewriter
rewriter = Rewriter({MODEL!r}, engine={kind!r}, effort="quick", threads=1)
result = rewriter.rewrite("pls write to ada@example.org about the broken door!!")
sockets = [path for path in glob.glob("/proc/self/fd/*") if "socket" in os.path.realpath(path) and int(path[14:]) > 2]
print(used, sockets, "[EMAIL_1]" in result.text)
"""
    variables = {name: value for name, value in os.environ.items() if name != "HF_HUB_OFFLINE"}
    finished = subprocess.run(
        [sys.executable, "-c", program], env=variables, capture_output=True, text=True, check=True
    )
    assert (finished.stdout, finished.stderr) == ("[] [] True\n", "")


@pytest.fixture
def llama_server():
    if not shutil.which("llama-server") and not os.environ.get("CI"):
        pytest.skip("llama-server is not installed")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [
        "llama-server",
        "-m",
        find_gguf(MODEL),
        "--host",
        "127.0.0.1",
        "--port",
        port,
        "-c",
        1024,
        "-t",
        1,
        "-np",
        1,
    ]
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            for _ in range(300):
                with suppress(httpx.HTTPError):
                    if httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success:
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def test_a_real_llama_server(llama_server, cli):
    from reticent.rewrite.engines.endpoint import EndpointEngine

    assert "Rome" in EndpointEngine(llama_server).generate(QUESTION)
    status, out, _ = cli("rewrite", SENTENCE, "--endpoint", llama_server, "--effort", "quick", "--seed", 1, "--json")
    report = json.loads(out)
    assert status == 0
    assert (report["text"] == SENTENCE) == bool(report["warnings"])
