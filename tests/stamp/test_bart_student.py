"""Training a student with an encoder and a decoder, on a random BART that is small enough to run many times."""

import json

import pytest

from reticent.rewrite.card import read_card
from reticent.stamp import runtime
from reticent.stamp.config import EVERY_LAYER, PRESETS
from reticent.stamp.train import student

pytestmark = pytest.mark.slow

PROMPTS, ANSWERS = [[0, 50, 60, 70, 2], [0, 50, 60, 70, 2], [0, 90, 2]], [[10, 11, 2], [12, 2], [13, 14, 15, 16]]


@pytest.fixture(scope="module")
def little_bart(tmp_path_factory):
    runtime.prepare()
    import torch
    from transformers import AutoTokenizer, BartConfig, BartForConditionalGeneration

    torch.manual_seed(0)
    shape = {"layers": 2, "attention_heads": 2, "ffn_dim": 64}
    sides = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in shape.items()}
    folder = tmp_path_factory.mktemp("little-bart")
    # Large weights make it sure of a few tokens, as a trained model is.
    BartForConditionalGeneration(BartConfig(d_model=32, init_std=2.0, **sides)).save_pretrained(folder)
    runtime.load(AutoTokenizer, PRESETS["laptop"].student).save_pretrained(folder)
    return folder


@pytest.fixture
def network(little_bart):
    return student.load_student(PRESETS["laptop"].changed([f"student={little_bart}"]), EVERY_LAYER)[0].float().eval()


def logits_after(network, prompt, answer):
    import torch

    return network(input_ids=torch.tensor([prompt]), decoder_input_ids=torch.tensor([[2, 0, *answer]])).logits[0, 1:]


def test_a_padded_batch_gives_the_probabilities_of_separate_pairs(network):
    import torch

    from reticent.stamp.train.seq2seq_student import Seq2SeqStudent

    batched = Seq2SeqStudent(network, 0.7).log_probabilities(network, PROMPTS, ANSWERS)
    for found, prompt, answer in zip(batched, PROMPTS, ANSWERS, strict=True):
        expected = (logits_after(network, prompt, answer) / 0.7).log_softmax(-1)[range(len(answer)), answer]
        assert torch.allclose(found, expected, atol=0.05)


def test_sampling_follows_the_model(network):
    from reticent.stamp.train.seq2seq_student import Seq2SeqStudent

    for prompt, answer in zip(PROMPTS, Seq2SeqStudent(network, 1e-6).sample(PROMPTS, 5), strict=True):
        assert logits_after(network, prompt, answer)[:-1].argmax(-1).tolist() == answer


def test_sft_and_grpo_give_an_adapter_that_rewrite_runs(cli, posts, table, little_bart, tmp_path):
    def style(command):
        settings = ["--set", f"student={little_bart}", "--set", "grpo.max_completion_tokens=6"]
        status, out, err = cli("style", *command.split(), "--preset", "tiny", "--json", *settings)
        assert status == 0, err
        return json.loads(out)

    table("pairs.csv", ["review", "answer", "neighbour"], [["Cold soup.", "The soup was cold.", "We ate."]] * 4)
    style("author --dataset posts")
    style("sft --data pairs.csv -o sft")
    assert style("grpo --dataset posts --start sft -o stamp")["steps"] == 2
    assert not read_card(tmp_path / "stamp").is_chat
    status, out, err = cli("rewrite", "the soup was sooo cold!!", "--model", "stamp", "--effort", "quick")
    assert (status, out, "could not be rewritten" in err) == (0, "The soup was so cold.\n", True)


def test_the_published_form_names_the_student_that_it_needs(cli, table, little_bart):
    table("pairs.csv", ["review", "answer"], [["Cold soup.", "The soup was cold."]])
    found = cli("style", "sft", "--data", "pairs.csv", "--set", f"student={little_bart}", "--set", "form=passage")
    assert (found.status, "Name a chat model" in found.err) == (2, True)
