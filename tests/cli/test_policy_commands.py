import csv
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import openpyxl
import pytest

ROWS = [
    ["conversation", "ground_truth", "allowed_vet"],
    ["a", "[NAME, PHONE]", "[NAME]"],
    ["b", "[PHONE, location]", "[location]"],
    ["c", "[NAME, location, age]", "[NAME, location]"],
]


def write_csv(rows=ROWS, encoding="utf-8", **dialect):
    with Path("rows.csv").open("w", newline="", encoding=encoding) as file:
        csv.writer(file, **dialect).writerows(rows)
    return "rows.csv"


def write_excel():
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.save("rows.xlsx")
    return "rows.xlsx"


def write_untidy():
    return write_csv(
        [["Sharing rules"], [], [" Conversation", "Ground Truth ", "ALLOWED_VET"], *ROWS[1:], []],
        "utf-16",
        delimiter=";",
    )


@pytest.mark.parametrize("write", [write_csv, write_excel, write_untidy])
def test_train_test_and_minimize(cli, write):
    assert (
        cli(
            "policy", "train", "--algorithm", "groupedppo", "--dataset", write(), "--num_iters", 60, "--batch-size", 32
        ).status
        == 0
    )
    assert cli("policy", "test", "--algorithm", "groupedppo", "--get-regex").out.startswith("vet: LOCATION|NAME\n")
    for model in ("models/groupedppo_model.safetensors", "models/groupedppo_model.pt"):
        sent = cli(
            "minimize", "--model", model, "--context", "vet", "I'm Priya Menon of 9 Larch Road, on 415-555-0198."
        ).out
        assert sent == "I'm Priya Menon of 9 Larch Road, on [PHONE_1].\n"


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1])
def test_training_without_a_dataset_learns_the_contexts(cli, seed):
    assert cli("policy", "train", "--seed", seed).status == 0
    trained, shipped = (
        json.loads(cli("contexts", "--json", *model).out)
        for model in (["--model", "models/grpo_model.safetensors"], [])
    )
    assert trained == shipped


@pytest.mark.parametrize(
    ("rows", "flags", "message"),
    [
        ([["text", "allowed_vet"], ["a", "[]"]], [], "ground_truth"),
        ([row[:2] for row in ROWS], [], "no allowed_<context> column"),
        ([*ROWS, ["d", "[NAME", "[]"]], [], "row 5, column ground_truth"),
        ([*ROWS, ["d", "[NAME]", "[NAEM]"]], [], "row 5 allows"),
        (ROWS[:1], [], "no row"),
        (ROWS, ["--actions", "group"], "only groupedppo and vanillarl"),
        (ROWS, ["--num_iters", "0"], "above 0"),
        (ROWS, ["--weights", "vet"], "bank=0.7,0.3"),
    ],
)
def test_bad_training_input(cli, rows, flags, message):
    status, out, err = cli("policy", "train", "--dataset", write_csv(rows), *flags)
    assert (status, out, message in err) == (2, "", True)


@pytest.fixture
def endpoint():
    """Answers NAME to every question."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200 if self.path == "/v1/chat/completions" else 404)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": "Only the name."}}]}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_compare(cli, endpoint):
    finished = cli(
        "policy", "compare", "--dataset", write_csv(), "--seeds", 2, "--num-iters", 5, "--endpoint", endpoint, "--json"
    )
    systems = {system["name"]: system for system in json.loads(finished.out)}
    assert len(systems) == 8
    assert (systems["share-all"]["utility"], systems["share-all"]["privacy"]) == ([1, 1], [0, 0])
    assert (systems["LLM"]["utility"], systems["LLM"]["privacy"]) == ([(1 + 0 + 0.5) / 3] * 2, [1, 1])
    assert len(systems["grpo"]["curves"]) == 2
    assert Path("results/learning_curves.png").read_bytes().startswith(b"\x89PNG")


def test_compare_names_a_failing_endpoint(cli, endpoint):
    status, out, err = cli("policy", "compare", "--dataset", write_csv(), "--endpoint", f"{endpoint}/elsewhere")
    assert (status, out, "status 404" in err) == (1, "", True)
