"""Every choice of a STAMP run. The defaults are the published ones; the presets change them."""

import math
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, TypeVar

from ..errors import InputError
from ..rewrite.card import FORMS
from ..rewrite.engines import ENGINES
from ..rewrite.style.encoders import PUBLISHED_ENCODER

_Section = TypeVar("_Section")
_ALL_PROJECTIONS = ("q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj")
EVERY_LAYER = ("all",)  # as `targets`: whatever linear layers the student has
_KIND_NAMES = {int: "a whole number", float: "a number", bool: "true or false", tuple: 'a list such as ["a", "b"]'}


def _within(default: Any, *, least: float, most: float = math.inf) -> Any:
    return field(default=default, metadata={"range": (least, most)})


def _one_of(default: str, *others: str) -> Any:
    return field(default=default, metadata={"choices": (default, *others)})


@dataclass(frozen=True)
class ClassifierConfig:
    model: str = "google-bert/bert-base-cased"
    epochs: int = _within(5, least=1)
    learning_rate: float = _within(5e-5, least=1e-9)
    batch: int = _within(16, least=1)
    max_tokens: int = _within(512, least=8, most=512)


@dataclass(frozen=True)
class TeacherConfig:
    model: str = "meta-llama/Llama-3.3-70B-Instruct"
    engine: str = _one_of("vllm", *ENGINES)
    tensor_parallel: int = _within(2, least=1)
    sample: int = _within(5000, least=1)  # sources: texts, or pieces
    candidates: int = _within(4, least=1)  # the most for one source
    choices: int = _within(4, least=1)  # Stop when this many have passed.
    least_bertscore: float = _within(0.85, least=0, most=1)
    checked: bool = False  # Candidates must also pass the rewriter's checks.


@dataclass(frozen=True)
class SftConfig:
    epochs: int = _within(3, least=1)
    learning_rate: float = _within(2e-4, least=1e-9)
    warmup: float = _within(0.05, least=0, most=0.99)
    batch: int = _within(2, least=1)
    accumulation: int = _within(4, least=1)
    targets: tuple[str, ...] = ("q_proj", "k_proj", "o_proj")
    save_every: int = _within(500, least=1)


@dataclass(frozen=True)
class GrpoConfig:
    sample: int = _within(4000, least=1)  # sources: texts, or pieces
    epochs: int = _within(1, least=1)  # A history entry acts only when its source comes round again.
    steps: int = _within(0, least=0)  # 0: as many as `epochs` take
    learning_rate: float = _within(5e-5, least=1e-9)
    warmup: float = _within(0.1, least=0, most=0.99)
    batch: int = _within(1, least=1)  # completions
    accumulation: int = _within(4, least=1)
    generations: int = _within(2, least=2)
    targets: tuple[str, ...] = _ALL_PROJECTIONS
    max_prompt_tokens: int = _within(768, least=1)
    max_completion_tokens: int = _within(384, least=1)
    temperature: float = _within(1.0, least=0.01)
    kl_weight: float = _within(0.0, least=0)
    clip: float = _within(0.2, least=0)
    vllm: bool = True  # sample with vLLM on the training GPU
    save_every: int = _within(100, least=1)


@dataclass(frozen=True)
class RewardConfig:
    inference: bool = False  # r_infer
    entropy_only: bool = False  # the ablation
    judge: str = _one_of("proxy", "llm")
    judge_model: str = ""  # empty: the student
    boost: str = _one_of("threshold", "deficit")  # how a low privacy score in the history raises the weight
    # The rest is not in the published reward.
    style: float = _within(0.0, least=0)  # the weight of the distance from the source's style,
    wording: float = _within(0.0, least=0)  # of the share of its small words and marks that changed,
    misattribution: float = _within(0.0, least=0)  # and of the classifier's doubt about the true author
    style_only: bool = False  # The author classifier is not shown the words of the subject.
    meaning: str = _one_of("bertscore", "checker")  # what gives r_sem
    no_copy: bool = False
    no_changed_fact: bool = False
    shortfall: float = _within(0.0, least=0)  # what a rewrite that either rejects loses, the more the worse it is
    loose_entities: bool = False  # An entity survives in any letter case, and in part.


@dataclass(frozen=True)
class EvalConfig:
    attacker: ClassifierConfig = ClassifierConfig()
    folds: int = _within(5, least=2)
    adaptive_epochs: int = _within(3, least=1)
    content_encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    mauve_model: str = "openai-community/gpt2-large"
    nli_model: str = "cross-encoder/nli-deberta-v3-small"  # not the one that checks rewrites; empty: none


@dataclass(frozen=True)
class Config:
    seed: int = _within(42, least=0, most=2**31 - 1)
    form: str = _one_of(*reversed(FORMS))  # whole texts and the published prompt, or what `rewrite` uses
    reasoning: bool = False
    draw_reference: bool = True  # False: the published rule, which gives most texts the same few references
    student: str = "unsloth/Llama-3.2-3B-Instruct"
    four_bit: bool = True  # quantize the student as it is loaded
    gpu_memory_utilization: float = _within(0.7, least=0.05, most=1)  # vLLM's largest share, during GRPO
    lora_rank: int = _within(32, least=1)
    lora_alpha: int = _within(32, least=1)
    context: int = _within(2048, least=64)
    encoder: str = PUBLISHED_ENCODER
    entities: str = "en_core_web_sm"  # a spaCy pipeline, or "reticent" for our detector
    bertscore_model: str = "FacebookAI/roberta-large"
    bertscore_layer: int = _within(17, least=1)
    author: ClassifierConfig = ClassifierConfig()
    teacher: TeacherConfig = TeacherConfig()
    sft: SftConfig = SftConfig()
    grpo: GrpoConfig = GrpoConfig()
    reward: RewardConfig = RewardConfig()
    eval: EvalConfig = EvalConfig()

    def changed(self, settings: Iterable[str]) -> "Config":
        """Apply settings such as "grpo.steps=50", and check the result."""
        config = self
        for setting in settings:
            path, equals, value = setting.partition("=")
            if not equals:
                raise InputError("a setting must look like grpo.steps=50")
            config = _with(config, path.strip().split("."), value.strip(), path.strip())
        config._check()
        return config

    def _check(self) -> None:
        if self.grpo.batch * self.grpo.accumulation % self.grpo.generations:
            raise InputError("grpo.batch times grpo.accumulation must be a multiple of grpo.generations")
        if self.form == "pieces" and (self.reasoning or self.grpo.vllm):
            raise InputError("reasoning and grpo.vllm need form=passage")
        is_included = self.grpo.targets == EVERY_LAYER or set(self.sft.targets) <= set(self.grpo.targets)
        if not self.sft.targets or not is_included:
            raise InputError("GRPO goes on from the SFT adapter, so grpo.targets must include all of sft.targets")


def _with(section: _Section, path: list[str], text: str, whole: str) -> _Section:
    known = {item.name: item for item in fields(section)}  # type: ignore[arg-type]
    name, old = path[0], getattr(section, path[0], None)
    if name not in known or is_dataclass(old) != (len(path) > 1):
        choices = [f"{name}.{item.name}" for item in fields(old)] if is_dataclass(old) else list(known)
        raise InputError(f"unknown setting '{whole}'; choose from {', '.join(choices)}")
    new: Any = _with(old, path[1:], text, whole) if len(path) > 1 else _read(text, type(old), whole)
    limits = known[name].metadata
    if "choices" in limits and new not in limits["choices"]:
        raise InputError(f"{whole} must be one of {', '.join(limits['choices'])}")
    if "range" in limits:
        least, most = limits["range"]
        if not (least <= new <= most and math.isfinite(new)):
            raise InputError(f"{whole} must be at least {least}" + (f" and at most {most}" if most < math.inf else ""))
    return replace(section, **{name: new})  # type: ignore[type-var]


def _read(text: str, kind: type, whole: str) -> Any:
    if kind is str:
        return text
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        value = None
    if type(value) is kind or (type(value), kind) in ((int, float), (list, tuple)):
        return kind(value)
    raise InputError(f"{whole} must be {_KIND_NAMES[kind]}")


_BERT_TINY = "google/bert_uncased_L-2_H-128_A-2"
_SMOL = "HuggingFaceTB/SmolLM2-{}-Instruct"

_LAPTOP = Config(
    form="pieces",
    student="facebook/bart-base",
    four_bit=False,
    lora_rank=16,
    encoder="stylometric",
    entities="reticent",
    bertscore_model="distilbert/distilroberta-base",
    bertscore_layer=5,
    author=ClassifierConfig(_BERT_TINY, epochs=10, learning_rate=5e-4, max_tokens=256),
    teacher=TeacherConfig(
        _SMOL.format("1.7B"), engine="auto", tensor_parallel=1, sample=450, candidates=2, choices=1, checked=True
    ),
    sft=SftConfig(epochs=2, learning_rate=8e-4, batch=12, accumulation=1, targets=EVERY_LAYER, save_every=20),
    grpo=GrpoConfig(
        sample=840,
        steps=140,
        learning_rate=1.5e-4,
        warmup=0.05,
        batch=36,
        accumulation=1,
        generations=6,
        targets=EVERY_LAYER,
        max_completion_tokens=96,
        vllm=False,
        save_every=10,
    ),
    reward=RewardConfig(
        style=2.0,
        wording=10.0,
        misattribution=0.5,
        style_only=True,
        meaning="checker",
        no_copy=True,
        no_changed_fact=True,
        shortfall=1.0,
        loose_entities=True,
    ),
    eval=EvalConfig(
        ClassifierConfig("sentence-transformers/all-MiniLM-L6-v2", epochs=3, learning_rate=2e-4, max_tokens=256),
        folds=3,
        adaptive_epochs=1,
        mauve_model="distilbert/distilgpt2",
    ),
)
_TINY_CLASSIFIER = ClassifierConfig(_BERT_TINY, epochs=3, learning_rate=1e-3, batch=8, max_tokens=128)
_TINY = replace(
    _LAPTOP,
    student=_SMOL.format("135M"),
    lora_rank=4,
    lora_alpha=8,
    bertscore_model=_BERT_TINY,
    bertscore_layer=1,
    author=_TINY_CLASSIFIER,
    teacher=TeacherConfig(
        _SMOL.format("135M"), engine="auto", tensor_parallel=1, sample=4, candidates=2, choices=1, least_bertscore=0.3
    ),
    sft=replace(_LAPTOP.sft, epochs=1, warmup=0.0, batch=4, save_every=1),
    grpo=replace(
        _LAPTOP.grpo, sample=1, steps=2, warmup=0.0, batch=4, generations=4, max_completion_tokens=32, save_every=1
    ),
    eval=EvalConfig(_TINY_CLASSIFIER, folds=2, adaptive_epochs=1, mauve_model=_BERT_TINY, nli_model=""),
)
PRESETS = {"paper": Config(), "laptop": _LAPTOP, "tiny": _TINY}
