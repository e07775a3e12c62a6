"""The shipped rewriter and checker."""

import shutil
from dataclasses import replace

import pytest

from reticent import InputError, Rewriter
from reticent.rewrite.checker import Checker
from reticent.rewrite.draft import Order
from reticent.rewrite.engines import DEFAULT_MODEL, load_local_engine
from reticent.rewrite.engines.base import generate_all
from reticent.rewrite.networks.bart import DECODER, find_bart
from reticent.rewrite.prompt import BARE_VOICE, CHAT_VOICE
from reticent.rewrite.search import least_sureness, make_request

pytestmark = pytest.mark.slow

BRIDGE = "The old bridge was closed because the engineers found several large cracks."
SOURCES = [BRIDGE, "Cannot believe they are still dumping solvent behind the warehouse.", "Great soup, awful bread."]


@pytest.fixture(scope="module")
def engine():
    return load_local_engine(None, None, threads=1)


@pytest.fixture(scope="module")
def checker():
    return Checker(threads=1)


def asking(source, **options):
    return make_request(BARE_VOICE, source, seed=0, **options)


@pytest.mark.parametrize(
    ("source", "candidate", "is_same"),
    [
        pytest.param(
            BRIDGE, "The engineers found several large cracks, so the old bridge was closed.", True, id="same"
        ),
        pytest.param(
            BRIDGE, "The old bridge was closed, so the engineers found several large cracks.", False, id="cause"
        ),
        pytest.param(BRIDGE, "The old bridge was closed by the engineers.", False, id="dropped"),
        pytest.param("The bridge was closed today.", "The bridge was closed today after a crash.", False, id="added"),
        pytest.param(
            "[NAME_1] stole the money from [NAME_2].", "[NAME_2] stole money from [NAME_1].", False, id="roles"
        ),
        pytest.param("She probably took the money.", "She took the money.", False, id="hedge"),
        pytest.param("We somehow lost to the worst team.", "We defeated the worst team.", False, id="flipped"),
    ],
)
def test_the_checker_passes_only_the_same_claims(checker, source, candidate, is_same):
    assert (checker.sureness(source, candidate) >= least_sureness(CHAT_VOICE)) == is_same


def test_the_engine_writes_what_the_adapter_finds_likeliest_in_transformers(engine):
    import torch
    from peft import PeftModel

    from reticent.rewrite.networks.weights import base_of
    from reticent.stamp.train.student import load_network, prompt_tokens

    base, tokenizer = load_network(base_of(DEFAULT_MODEL), four_bit=False)
    network, agreed = PeftModel.from_pretrained(base.float(), DEFAULT_MODEL), []
    for request in (*map(asking, SOURCES), asking(SOURCES[2], neighbour=BRIDGE)):
        written = torch.tensor([tokenizer.encode(engine.generate(request))])
        logits = network(input_ids=torch.tensor([prompt_tokens(tokenizer, request.chat())]), labels=written).logits
        agreed += (logits.argmax(-1) == written)[0, 1:].tolist()
    assert sum(agreed) > 0.9 * len(agreed)


def test_an_answer_does_not_depend_on_the_others_in_its_round(engine):
    requests = [asking(source, attempt=1) for source in SOURCES]
    assert generate_all(engine, requests) == [engine.generate(request) for request in requests]


def test_what_does_not_fit_gets_no_answer_and_costs_the_others_nothing(engine):
    answers = generate_all(engine, [asking("word " * 400), replace(asking(BRIDGE), max_tokens=3), asking(BRIDGE)])
    assert answers[:2] == [None, None]
    assert "bridge" in answers[2]


def test_the_default_rewrites_rows_together_as_it_does_alone_and_keeps_their_terms(guard):
    rewriter = Rewriter(guard=guard, seed=0, threads=1)
    texts = [
        "honestly i reckon the dog was kinda sick, so we took it to the vet",
        "cant believe theyre STILL dumping solvent!!",
    ]
    together = rewriter.rewrite_together([Order(text, guard.minimize(text)) for text in texts])
    assert [one.text for one in together] == [rewriter.rewrite(text).text for text in texts]
    assert ("dog" in together[0].text, "dumping solvent" in together[1].text) == (True, True)
    assert together[0].scores.fallbacks == 0


@pytest.mark.parametrize("name", ["llama.cpp", "transformers"])
def test_an_engine_for_chat_models_refuses_the_adapter(name):
    with pytest.raises(InputError, match="only the onnx engine"):
        load_local_engine(name, DEFAULT_MODEL)


def test_a_damaged_conversion_is_named(tmp_path, monkeypatch):
    shutil.copy(find_bart(DEFAULT_MODEL) / DECODER, tmp_path)
    monkeypatch.setattr("reticent.rewrite.engines.find_bart", lambda _: tmp_path)
    with pytest.raises(InputError, match="Delete it and it will be made again"):
        load_local_engine(None, None)
