"""The revision of every default model, so that a change on the hub cannot change what runs on a user's machine."""

from typing import NamedTuple

# To move a model on, put in the hash of its new commit and run the slow tests.
REVISIONS: dict[str, str | None] = {
    # Rewriting
    "facebook/bart-base": "aadd2ab0ae0c8268c7c9693540e9904811f36177",
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": "31b70e2e869a7173562077fd711b654946d38674",
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    # STAMP's presets and baselines
    "HuggingFaceTB/SmolLM2-135M-Instruct": "12fd25f77366fa6b3b4b768ec3050bf629380bac",
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "FacebookAI/roberta-large": "722cf37b1afa9454edce342e7895e588b6ff1d59",
    "cross-encoder/nli-deberta-v3-small": "fa2804872c3b4bd748f38c0185cc85775361e735",
    "distilbert/distilgpt2": "2290a62682d06624634c1f46a6ad5be0f47f38aa",
    "distilbert/distilroberta-base": "fb53ab8802853c8e4fbdbcd0529f21fc6f459b2b",
    "google-bert/bert-base-cased": "cd5ef92a9fb2f889e972770a36d4ed042daf221e",
    "google/bert_uncased_L-2_H-128_A-2": "30b0a37ccaaa32f332884b96992754e246e48c5f",
    "openai-community/gpt2-large": "32b71b12589c2f8d625668d2335a01cac3249519",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    # The `paper` preset and three baselines name these. None has been run with reticent, so no commit is known to
    # work, and they follow their main branch.
    "AnnaWegmann/Style-Embedding": None,
    "NousResearch/Meta-Llama-3-8B-Instruct": None,
    "gabrielloiseau/TAROT-DPO": None,
    "google/t5-v1_1-xxl": None,
    "hallisky/lora-formality-formal-llama-3-8b": None,
    "hallisky/lora-formality-informal-llama-3-8b": None,
    "kalpeshk2011/dipper-paraphraser-xxl": None,
    "meta-llama/Llama-3.3-70B-Instruct": None,
    "unsloth/Llama-3.2-3B-Instruct": None,
}


class Location(NamedTuple):
    name: str  # a hub id or a folder
    revision: str | None = None  # None for a folder, and for the hub's main branch


def on_hub(model: str) -> Location:
    """A revision that is written as in `owner/name@revision` goes before the table's."""
    name, _, revision = model.partition("@")
    return Location(name, revision or REVISIONS.get(name))
