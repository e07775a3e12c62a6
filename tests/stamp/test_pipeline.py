"""The tiny preset through every stage, with real models. One test, so that parallel workers do not each train."""

import json
import pickle

import numpy as np
import pytest
from safetensors.numpy import load_file

from reticent.rewrite.style.memory import StyleMemory

TEXT = "I told Mary Johnson that the soup was really awful."


@pytest.mark.slow
def test_every_stage(cli, posts, table, read, tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")
    table("new.csv", ["id", "text"], [[1, TEXT], [2, ""]])
    command = ("style", "train", "--dataset", "posts", "--test", "new.csv", "-o", "run", "--preset", "tiny", "--json")
    command += ("--set", "teacher.sample=1", "--set", "grpo.steps=1")  # Each costs seconds.
    status, out, err = cli(*command)
    assert status == 0, err
    assert not any(word in err for word in ("soup", "Mary", "omg"))
    found, run = json.loads(out), tmp_path / "run"

    assert found["author"]["test"]["accuracy"] > 0.8
    assert [*json.loads((run / "author/config.json").read_bytes())["label2id"]] == ["7", "dots", "formal"]
    pairs = read("run/teacher.csv")
    assert [*pairs[0]] == ["review", "answer", "ref_text", "is_outlier", "neighbour"]
    assert len(pairs) == found["teach"]["pairs"] == found["sft"]["pairs"]
    assert any(pair["answer"] != pair["review"] for pair in pairs)

    sft, stamp = (load_file(run / name / "adapter_model.safetensors") for name in ("sft", "stamp"))
    key = next(key for key in sft if "lora_B" in key)
    assert np.abs(sft[key]).max() > 0
    assert np.corrcoef(sft[key].ravel(), stamp[key].ravel())[0, 1] > 0.5  # GRPO went on from SFT.
    log = [json.loads(line) for line in (run / "stamp/reward_components.jsonl").read_text().splitlines()]
    assert [line["step"] for line in log] == [1]
    assert {"r_entity", "r_gsm", "r_entropy", "r_sem", "r_infer", "r_total", "outlier_frac", "passed_frac"} < {*log[0]}
    assert (run / "stamp/rewards.png").read_bytes().startswith(b"\x89PNG")
    assert [entry.step for entry in StyleMemory.load(run / "stamp/memory.safetensors").history.values()] == [1]

    first, second = read("run/results/stamp_new_syn.csv")
    assert "[NAME_1]" in first["review"]
    assert second == {"review": "", "status": "failed: the text is empty"}
    again = cli("style", "sft", "--data", "run/teacher.csv", "-o", "run/sft", "--preset", "tiny", "--json")
    assert (json.loads(again.out), again.err) == (found["sft"], "")  # It finds its work done.
    generate = ("--model_version", "run/stamp", "--dataset_path", "new.csv", "--results", "run/results", "--pickle")
    assert cli("style", "generate", *generate, "--preset", "tiny").status == 0
    published = pickle.loads((run / "results/stamp_new_syn.p").read_bytes())
    assert published == {"origin": [TEXT, ""], "synth": [first["review"], ""]}

    status, out, err = cli("rewrite", "--model", "run/stamp", "--effort", "quick", "--seed", 42, TEXT)
    assert (status, out) == (0, first["review"] + "\n")
    converted = [path for path in (tmp_path / "cache/models").glob("stamp-*") if path.suffix in (".gguf", ".onnx")]
    assert len(converted) == 1  # so it ran on an embedded engine
