"""The training code, on a random Llama that is small enough to run many times."""

import json
import socket
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from safetensors.numpy import load_file

from reticent.errors import InputError
from reticent.rewrite.card import read_card
from reticent.rewrite.engines import Request
from reticent.rewrite.style.memory import StyleMemory
from reticent.stamp import runtime
from reticent.stamp.config import PRESETS
from reticent.stamp.corpus import Corpus
from reticent.stamp.forms import Exercise, Form, in_even_batches
from reticent.stamp.rewards.scoring import Scorer
from reticent.stamp.train import student, teacher
from reticent.stamp.train.generate import passage_fault
from reticent.stamp.train.vllm_engine import VllmEngine

PASSAGES = PRESETS["tiny"].changed(["form=passage"])
UNGATED = ["reward.no_copy=false", "reward.no_changed_fact=false", "grpo.max_completion_tokens=6", "grpo.sample=2"]


@pytest.fixture
def style(cli, posts, little_llama):
    """Runs a stage with the random student, and returns its summary."""

    def run(command, *settings):
        flags = [word for setting in (f"student={little_llama}", *UNGATED, *settings) for word in ("--set", setting)]
        status, out, err = cli("style", *command.split(), "--preset", "tiny", "--json", *flags)
        return json.loads(out) if status == 0 else err

    return run


@pytest.fixture
def chat_student(little_llama):
    from reticent.stamp.train.chat_student import ChatStudent

    network, tokenizer = student.load_network(str(little_llama), four_bit=False)
    network.float()  # Some machines load 16 bits, whose rounding would hide an error.
    for weight in network.model.layers.parameters():
        weight.data *= 8  # so that context matters
    return ChatStudent(network, {tokenizer.eos_token_id}, 0.7), network, tokenizer


@pytest.mark.slow
def test_a_packed_tree_gives_the_values_and_gradients_of_separate_sequences(chat_student):
    import torch

    chat_student, network, _ = chat_student
    prompts, answers = [[5, 6, 7, 8], [5, 6, 7, 8], [5, 6, 9], [40]], [[10, 11, 2], [10, 12], [10], [5, 6, 7]]
    packed = torch.cat(chat_student.log_probabilities(network, prompts, answers))
    separate = torch.cat(
        [
            (network(torch.tensor([p + a])).logits[0, len(p) - 1 : -1] / 0.7).log_softmax(-1)[range(len(a)), a]
            for p, a in zip(prompts, answers, strict=True)
        ]
    )
    weight = network.model.layers[0].self_attn.k_proj.weight
    assert torch.allclose(packed, separate, atol=1e-4)
    assert torch.allclose(*(torch.autograd.grad(values.sum(), weight)[0] for values in (packed, separate)), atol=1e-4)


@pytest.mark.slow
def test_sampling_from_a_tree_follows_the_model(chat_student):
    import torch

    from reticent.stamp.train.chat_student import ChatStudent

    _, network, tokenizer = chat_student
    greedy, prompts = ChatStudent(network, (), 1e-6), [[5, 6, 7, 8], [5, 6, 9], [5, 6, 9], [5, 6]]
    network.lm_head.weight.data[tokenizer.eos_token_id] = 0
    expected = [network.generate(torch.tensor([p]), do_sample=False, max_new_tokens=5)[0, len(p) :] for p in prompts]
    assert greedy.sample(prompts, 5) == [tokens.tolist() for tokens in expected]


@pytest.mark.slow
def test_merged_layers_give_the_adapters_values_and_leave_it_trainable(chat_student):
    import torch
    from peft import LoraConfig, get_peft_model

    from reticent.stamp.train.merging import merged

    tokens, base = torch.tensor([[5, 6, 7]]), chat_student[1].float()
    without_adapter = base(tokens).logits
    lora = LoraConfig(r=2, lora_alpha=6, target_modules=["k_proj", "up_proj"], init_lora_weights=False)
    network = get_peft_model(base, lora)
    before = network(tokens).logits
    with merged(network):
        during = network(tokens).logits
    after = network(tokens).logits
    after.sum().backward()
    assert not torch.allclose(before, without_adapter, atol=1e-2)
    assert torch.allclose(before, during, atol=1e-4)
    assert torch.allclose(before, after, atol=1e-4)
    assert all(weight.grad.any() for weight in network.parameters() if weight.requires_grad)


@pytest.mark.slow
def test_an_interrupted_grpo_run_ends_as_an_unbroken_one_and_stays_offline(style, tmp_path, monkeypatch):
    style("author --dataset posts", "author.epochs=1")
    command = "grpo --dataset posts --steps 4 -o"
    whole = style(f"{command} whole", "grpo.save_every=2")
    attempts, score = [], Scorer.score
    monkeypatch.delenv("CI", raising=False)  # TRL's usage ping is off in CI anyway.
    monkeypatch.setattr(socket, "getaddrinfo", lambda *where, **_: attempts.append(where) or pytest.fail("went online"))

    def interrupt(self, sources, completions, finished, step):
        if step == 3:
            raise KeyboardInterrupt
        return score(self, sources, completions, finished, step)

    with monkeypatch.context() as patch:
        patch.setattr(Scorer, "score", interrupt)
        assert style(f"{command} broken", "grpo.save_every=2").endswith("interrupted\n")
    assert "other data or settings" in style(f"{command} broken --entropy_only")
    steps = []
    monkeypatch.setattr(Scorer, "score", lambda *args: steps.append(args[-1]) or score(*args))
    assert style(f"{command} broken", "grpo.save_every=2")["last"] == pytest.approx(whole["last"])
    assert (steps, attempts) == ([2, 3], [])

    folders = tmp_path / "whole", tmp_path / "broken"
    weights = [
        np.concatenate([v.ravel() for k, v in load_file(f / "adapter_model.safetensors").items() if "_B" in k])
        for f in folders
    ]
    assert np.abs(weights[0]).max() > 1e-5
    assert np.allclose(*weights, atol=1e-7)
    memories = [StyleMemory.load(folder / "memory.safetensors") for folder in folders]
    assert memories[0].updates == memories[1].updates > 0
    assert memories[0].history == memories[1].history
    assert len((folders[1] / "reward_components.jsonl").read_text().splitlines()) == 4


@pytest.mark.slow
@pytest.mark.filterwarnings("default:the judge's answer")
def test_the_published_form(style, table, read, tmp_path):
    text = "Mary Johnson said that the soup was cold."
    table("pairs.csv", ["review", "answer", "ref_text", "is_outlier"], [[text, "Chilly broth.", "Indeed.", 1]] * 2)
    table("new.csv", ["review"], [[text]])
    settings = ("form=passage", 'sft.targets=["q_proj"]', "sft.epochs=4", "sft.learning_rate=0.01")
    style("author --dataset posts", "author.epochs=1")
    assert style("sft --data pairs.csv -o sft", *settings)["steps"] == 4
    assert "another form" in style("grpo --dataset posts --start sft")
    found = style("grpo --dataset posts --start sft --entropy_only --judge llm --steps 1", *settings, "reasoning=true")
    assert found["output"] == "final_lora_posts_entropy_only"
    assert found["last"]["r_total"] == found["last"]["r_entropy"] > 0
    assert found["last"]["r_format"] == -4
    folder = tmp_path / found["output"]
    assert (read_card(folder).form, read_card(folder).reasoning) == ("passage", True)
    assert [(e.privacy, e.utility) for e in StyleMemory.load(folder / "memory.safetensors").history.values()] == [
        (0.5, 0.5)
    ]
    style("generate --model_version final_lora_posts_entropy_only --dataset_path new.csv")
    (row,) = read("results/final_lora_posts_entropy_only_new_syn.csv")
    assert (row["review"], row["status"][:20]) == ("", "failed: the rewrite ")  # A random model gives no answer block.


def test_the_published_prompt():
    source = Exercise("Write to ada@example.org soon.", is_outlier=True, reference="r" * 200)
    (_, system), (_, user) = Form(PASSAGES).student_request(source).messages
    parts = ["Paraphrase", "Replace these: ada@example.org", "conspicuous", f" {'r' * 150}\n", source.text, "Rewrite:"]
    assert [user.index(part) for part in parts] == sorted(user.index(part) for part in parts)
    assert "invented" in system
    plain = Form(PASSAGES).student_request(Exercise("It rained.")).messages[1][1]
    assert ("no named entities" in plain, "conspicuous" in plain, "sample" in plain) == (True, False, False)


@pytest.mark.parametrize(
    ("rewrite", "fault"),
    [
        pytest.param("Please contact the office before long.", None, id="good"),
        pytest.param("", "was empty", id="empty"),
        pytest.param("write to ada@example.org soon!", "copied the text", id="copy"),
        pytest.param("Please contact ADA@example.org before long.", "kept a direct identifier", id="leak"),
        pytest.param("Please call, for my dog is very ill.", "quoted the reference text", id="reference"),
    ],
)
def test_generation_checks_a_passage(rewrite, fault):
    source = Exercise("Write to ada@example.org soon.", reference="Sadly my dog is very ill today.")
    assert passage_fault(Form(PASSAGES), source, rewrite) == fault


def test_sources_hide_personal_data_where_others_would_see_it():
    corpus = Corpus("posts", [f"Please write to ada{n}@example.org about the cold soup." for n in range(6)])
    memory, pieces = Form(PRESETS["tiny"]).exercises(corpus, 4)
    assert {source.text for source in pieces} == {"Please write to [EMAIL_1] about the cold soup."}
    memory, passages = Form(PASSAGES).exercises(corpus, 4)
    assert all("@" in source.text and "@" not in source.reference for source in passages)
    assert not any("@" in text for text in memory.texts)


def test_a_batch_holds_examples_of_like_length():
    examples = [((0,) * length, (at,)) for at, length in enumerate([5, 40] * 6)]
    order = in_even_batches(examples, [len(prompt) for prompt, _ in examples], 3, 0)
    assert sorted(order) == sorted(examples)
    assert all(len({len(prompt) for prompt, _ in order[start : start + 3]}) == 1 for start in range(0, 12, 3))


def test_the_teacher_sees_all_filters_by_meaning_and_chooses_by_style(tmp_path, read, monkeypatch):
    text = "It must be noted that the soup was cold; nevertheless, we shall return. " * 6 + "That is the end."
    answers = iter(["omg cold soup lol!!!", "It must be said that the broth was cool; however, we will.", text, None])
    requests = []
    engine = SimpleNamespace(generate=lambda request: requests.append(request) or next(answers))
    monkeypatch.setattr(teacher, "BertScore", lambda *_: lambda rewrites, _: [0.84 if rewrites[0] == text else 0.85])
    config = PRESETS["paper"].changed(["encoder=stylometric"])
    for _ in range(2):  # The second time, nothing is asked.
        summary = teacher.teach(Corpus("posts", [text]), tmp_path / "pairs.csv", config, engine)
    assert summary["candidates"] == {"passed": 2, "had too low a BERTScore": 1, "did not finish": 1}
    (row,) = read("pairs.csv")
    assert [*row] == ["review", "answer", "ref_text", "is_outlier"]
    assert (row["review"], row["answer"][:15]) == (text, "It must be said")
    assert all(request.messages[0][1].endswith(text) and request.temperature == 0.8 for request in requests)
    assert len({request.seed for request in requests}) == 4


def test_vllm_gets_tensor_parallelism_and_the_chat_template(monkeypatch):
    class LLM:
        def __init__(self, **options):
            LLM.options = options

        def get_tokenizer(self):
            return SimpleNamespace(apply_chat_template=lambda chat, **_: [0, *chat[0]["content"]])

        def generate(self, prompts, settings, use_tqdm):
            ends = ["stop" if item["max_tokens"] > 1 else "length" for item in settings]
            texts = [str(prompt["prompt_token_ids"]) for prompt in prompts]
            return [
                SimpleNamespace(outputs=[SimpleNamespace(text=t, finish_reason=e)])
                for t, e in zip(texts, ends, strict=True)
            ]

    monkeypatch.setitem(sys.modules, "vllm", SimpleNamespace(LLM=LLM, SamplingParams=dict))
    engine = VllmEngine("big/model", 2, 5, 42)
    requests = [Request((("user", text),), max_tokens=most) for text, most in (("too long", 9), ("a", 9), ("b", 1))]
    assert engine.generate_many(requests) == [None, "[0, 'a']", None]
    assert LLM.options["tensor_parallel_size"] == 2


@pytest.mark.slow
def test_counting_parameters_needs_no_weights():
    runtime.prepare()
    assert runtime.count_parameters("HuggingFaceTB/SmolLM2-135M-Instruct") == 134_515_008


@pytest.mark.slow
def test_a_tokenizer_without_its_files_is_refused(tmp_path):
    from transformers import AutoTokenizer, BertConfig, LlamaConfig, RobertaConfig, T5Config

    for config in (BertConfig(), LlamaConfig(), RobertaConfig(), T5Config()):
        config.save_pretrained(tmp_path)
        with pytest.raises(InputError, match="damaged or incomplete"):
            runtime.load(AutoTokenizer, tmp_path)
