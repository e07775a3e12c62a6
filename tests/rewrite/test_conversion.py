"""Converted models give what Transformers gives."""

import shutil

import numpy as np
import pytest

from reticent import InputError
from reticent.models import downloads as hub
from reticent.rewrite.engines import load_local_engine
from reticent.rewrite.engines.batching import Reading
from reticent.rewrite.networks.graph import quantised
from reticent.rewrite.nli import Nli

pytestmark = pytest.mark.slow

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SENTENCE = "The old bridge was closed because the engineers found several large cracks."


LLAMA3 = {"rope_type": "llama3", "rope_theta": 100.0, "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0}
GRANITE = {"attention_multiplier": 0.1, "embedding_multiplier": 3.0, "residual_multiplier": 0.4, "logits_scaling": 2.0}


def tiny_model(folder, family="llama", **options):
    """A width that is no multiple of 32 is not quantised, so even random weights must give the same tokens."""
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

    torch.manual_seed(0)
    shape = {"hidden_size": 48, "intermediate_size": 40, "num_attention_heads": 4, "num_key_value_heads": 2}
    config = AutoConfig.for_model(
        family, vocab_size=49152, num_hidden_layers=2, initializer_range=0.3, **shape | options
    )
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    AutoTokenizer.from_pretrained(MODEL).save_pretrained(folder)
    return AutoModelForCausalLM.from_pretrained(folder)


def agreement(engine, network):
    """The share of a text's positions at which an engine and Transformers would write the same next token."""
    import torch

    tokens, chosen = engine._tokenize(SENTENCE * 2), []
    engine._clear()
    engine._begin(0, ())
    for position, token in enumerate(tokens):
        engine._read([Reading(0, position, [token])])
        chosen.append(engine._sample(0, {}, 1e-4, 0))
    return np.mean(np.array(chosen) == network(torch.tensor([tokens])).logits[0].argmax(-1).numpy())


@pytest.mark.parametrize(
    ("family", "options"),
    [
        ("llama", {"rope_parameters": LLAMA3 | {"original_max_position_embeddings": 32}}),
        ("mistral", {"head_dim": 20}),
        ("granite", GRANITE),
    ],
    ids=["llama3", "mistral", "granite"],
)
def test_each_family_converts_exactly(tmp_path, own_cache, kind, family, options):
    network = tiny_model(tmp_path / "model", family, **options)
    assert agreement(load_local_engine(kind, str(tmp_path / "model"), threads=1), network) > 0.9


@pytest.mark.parametrize("bits", [4, 8])
def test_both_engines_get_the_same_weights(bits):
    import gguf

    weight = np.random.default_rng(0).normal(size=(8, 64)).astype(np.float32)
    weight[0] = 0
    levels, scales = quantised(weight, bits)
    if bits == 4:
        levels = np.stack([levels & 15, levels >> 4], axis=-1)
    ours = (levels.reshape(-1, 32) - 2.0 ** (bits - 1)) * scales[:, None]
    kind = gguf.GGMLQuantizationType[f"Q{bits}_0"]
    assert ours.reshape(8, 64) == pytest.approx(gguf.dequantize(gguf.quantize(weight, kind), kind), rel=1e-3)


def test_four_bit_weights_run_as_transformers_runs_them(tmp_path, own_cache, kind, monkeypatch):
    import gguf
    import torch

    monkeypatch.setattr("reticent.rewrite.engines.checkpoints._SMALL_MODEL", 0)
    network = tiny_model(tmp_path / "model", hidden_size=64, intermediate_size=96)
    engine, q4 = load_local_engine(kind, str(tmp_path / "model"), threads=1), gguf.GGMLQuantizationType.Q4_0
    unrounded = agreement(engine, network)
    for weight in (weight for weight in network.model.layers.parameters() if weight.ndim == 2):
        weight.data = torch.from_numpy(gguf.dequantize(gguf.quantize(weight.detach().numpy(), q4), q4))
    assert agreement(engine, network) > 0.6 > unrounded


def save_adapter(network, folder, **options):
    from peft import LoraConfig, get_peft_model

    lora = LoraConfig(r=4, lora_alpha=16, target_modules="all-linear", init_lora_weights=False, **options)
    network = get_peft_model(network, lora)
    network.save_pretrained(folder)
    return network


def test_a_lora_adapter_is_merged_for_the_embedded_engine(tmp_path, own_cache, kind):
    network = save_adapter(tiny_model(tmp_path / "model"), tmp_path / "adapter", use_rslora=True)
    engine = load_local_engine(kind, str(tmp_path / "adapter"), threads=1)
    assert agreement(engine, network) > 0.9
    assert agreement(engine, network.unload()) < 0.5


def test_another_kind_of_adapter_runs_in_transformers(tmp_path, own_cache):
    import torch

    network = save_adapter(tiny_model(tmp_path / "model"), tmp_path / "adapter", use_dora=True)
    tokens = torch.tensor([[5, 60, 700]])
    engine = load_local_engine(None, str(tmp_path / "adapter"))
    assert torch.allclose(engine._network(tokens).logits, network(tokens).logits, atol=1e-3)
    with pytest.raises(InputError, match="--engine transformers"):
        load_local_engine("llama.cpp", str(tmp_path / "adapter"))


def test_damaged_models_are_named(tmp_path, own_cache, kind):
    (tmp_path / "cut.gguf").write_bytes(b"GGUF" + bytes(5000))
    with pytest.raises(InputError, match="damaged"):
        load_local_engine(None, str(tmp_path / "cut.gguf"))
    folder = tmp_path / "model"
    folder.mkdir()
    for name in ("config.json", "tokenizer.json", "tokenizer_config.json"):
        shutil.copy(hub.fetch(MODEL, [name]) / name, folder)
    (folder / "model.safetensors").write_bytes(b"not weights")
    with pytest.raises(InputError, match="damaged"):
        load_local_engine(kind, str(folder))
    with pytest.raises(InputError, match="not DeBERTa"):
        Nli(str(folder))
    with pytest.raises(InputError, match="damaged"):
        load_local_engine("transformers", str(folder))
    assert {path.suffix for path in (own_cache / "models").iterdir()} <= {".lock"}
    (folder / "config.json").write_text('{"model_type": "gpt2"}')
    with pytest.raises(InputError, match="only Llama-family"):
        load_local_engine(kind, str(folder))
