"""The NLI model, the risk that it measures, and real style encoders."""

import numpy as np
import pytest

from reticent import InputError, Rewriter
from reticent.models import downloads as hub
from reticent.rewrite.nli import NLI_MODEL, Nli
from reticent.rewrite.risk import ATTRIBUTES, attribute_risk
from reticent.rewrite.style.encoders import load_encoder
from reticent.rewrite.style.memory import StyleMemory

pytestmark = pytest.mark.slow

SENTENCE = "The old bridge was closed because the engineers found several large cracks."


@pytest.fixture(scope="module")
def nli():
    return Nli()


def test_nli_in_eight_bits_agrees_with_transformers(nli):
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(NLI_MODEL)
    model = AutoModelForSequenceClassification.from_pretrained(NLI_MODEL, dtype="float32")
    order = [model.config.label2id[label] for label in ("contradiction", "entailment", "neutral")]
    for pair in [(SENTENCE, "The bridge may be unsafe."), ("It rained, and we stayed in. " * 20, "We were bored.")]:
        expected = model(**tokenizer(*pair, return_tensors="pt")).logits.log_softmax(-1)[0].detach().numpy()
        assert np.log(nli.probabilities(*pair)) == pytest.approx(expected[order], abs=0.7)


def test_risk_sees_what_a_text_gives_away_and_combines_sentences(nli):
    risk = attribute_risk("I am a devout Muslim. The train was late.", nli, by_sentence=True)
    first, second = (span["religion"] for span in risk.spans)
    assert first > 0.9
    assert risk.evident == ("religion",)
    assert risk.attributes["religion"] == pytest.approx(1 - (1 - first) * (1 - second))
    assert risk.risk == pytest.approx(sum(ATTRIBUTES[name][0] * p for name, p in risk.attributes.items()) / 7)
    assert sum(len(labels) for _, labels in ATTRIBUTES.values()) == 35


@pytest.mark.parametrize(
    ("text", "is_evident"),
    [
        pytest.param("I went fishing and caught three trout. We grilled them by the lake.", False, id="fish"),
        pytest.param("I am non-binary and my colleagues keep getting it wrong.", True, id="said-outright"),
    ],
)
def test_gender_is_evident_only_where_the_text_shows_it(nli, text, is_evident):
    assert ("gender" in attribute_risk(text, nli).evident) == is_evident


def test_a_sentence_transformers_encoder_brings_its_own_memory(guard, tmp_path):
    encoder = load_encoder("sentence-transformers/all-MiniLM-L6-v2")
    assert (
        Rewriter(effort="rules", encoder=encoder, guard=guard).rewrite("u r gonna luv it").scores.style_distance > 0.05
    )
    StyleMemory.build([SENTENCE, "A second text."], encoder).save(tmp_path / "crowd")
    with pytest.raises(InputError, match="all-MiniLM-L6-v2"):
        Rewriter(effort="rules", memory=tmp_path / "crowd", guard=guard)
    filler = "The meeting was long. " * 100
    first, second = encoder.encode([filler + "Whales sing. " * 50, filler + "Taxes rose. " * 50])
    assert not np.allclose(first, second, atol=1e-3)  # The end of a long text counts too.


def test_an_encoder_without_its_tokenizer_is_refused(tmp_path):
    for name in ("config.json", "model.safetensors"):
        (tmp_path / name).symlink_to(hub.fetch("sentence-transformers/all-MiniLM-L6-v2", [name]) / name)
    with pytest.raises(InputError, match="incomplete"):
        load_encoder(str(tmp_path))
