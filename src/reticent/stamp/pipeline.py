"""STAMP from end to end: `run_pipeline` runs the five stages, and each stage can also be called alone.

A stage writes to its `output`, goes on where an interrupted call stopped, and returns a summary of JSON values.
The stages import their modules when they start, because torch takes seconds to load.
"""

import gc
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..rewrite.engines import Engine
from ..rewrite.style.memory import StyleMemory
from ..rewrite.wording import without_subject
from ..settings import load_settings
from .config import Config
from .corpus import Corpus
from .data_files import read_pairs
from .results import result_path, rewrite_all, short_name
from .runs import model_state

Summary = dict[str, Any]
STAGES = ("author", "teach", "sft", "grpo", "generate")


def run_pipeline(
    config: Config,
    corpus: Corpus,
    test: Corpus,
    folder: Path,
    *,
    on_start: Callable[[str], None] = lambda stage: None,
    on_finish: Callable[[str, Summary], None] = lambda stage, summary: None,
) -> dict[str, Summary]:
    """Train a student on `corpus`, rewrite `test` with it, and return each stage's summary. `folder` gets all files."""
    from .train.student import check_student
    from .train.teacher import check_teacher

    # Whatever would stop a later stage should stop the run before its first hour.
    corpus.require_labels()
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise InputError("under Accelerate, run the sft and grpo stages on their own")
    check_student(config, grpo=True)
    check_teacher(config)

    classifier, pairs = folder / "author", folder / "teacher.csv"
    sft_adapter, final_adapter = folder / "sft", folder / "stamp"
    stages: dict[str, Callable[[], Summary]] = {
        "author": lambda: author_stage(config, corpus, classifier),
        "teach": lambda: teach_stage(config, corpus, pairs),
        "sft": lambda: sft_stage(config, pairs, sft_adapter),
        "grpo": lambda: grpo_stage(config, corpus, classifier, sft_adapter, final_adapter),
        "generate": lambda: generate_stage(config, str(final_adapter), test, folder / "results"),
    }
    summaries = {}
    for stage in STAGES:
        on_start(stage)
        summaries[stage] = stages[stage]()
        gc.collect()  # A trainer's reference cycles would keep its model in memory.
        on_finish(stage, summaries[stage])
    return summaries


def author_stage(config: Config, corpus: Corpus, output: Path) -> Summary:
    """Train the classifier that names a text's author. The reward pays for confusing it."""
    from .rewards.classifier import train_classifier

    texts = [*map(without_subject, corpus.texts)] if config.reward.style_only else corpus.texts
    return train_classifier(texts, corpus.labels, output, config.author, config.seed) | {"output": str(output)}


def teach_stage(config: Config, corpus: Corpus, output: Path, engine: Engine | None = None) -> Summary:
    """Have the teacher write a table of example rewrites. An `engine` takes the place of the configured teacher."""
    from .train.teacher import teach

    return teach(corpus, output, config, engine) | {"output": str(output)}


def sft_stage(config: Config, pairs: Path, output: Path, start: Path | None = None) -> Summary:
    """Fine-tune the student on the teacher's table, from the adapter in `start` if there is one."""
    from .train.sft import train_sft
    from .train.teacher import memory_path

    examples = read_pairs(pairs, config.form)
    memory = StyleMemory.load(memory_path(pairs)) if memory_path(pairs).is_file() else None
    return train_sft(examples, output, config, memory, start) | {"output": str(output)}


def grpo_stage(config: Config, corpus: Corpus, classifier: Path, start: Path | None, output: Path) -> Summary:
    """Train the student on the reward, from the adapter in `start` if there is one."""
    from .train.grpo import train_grpo

    return train_grpo(corpus, classifier, start, output, config) | {"output": str(output)}


def generate_stage(
    config: Config,
    model: str,
    corpus: Corpus,
    folder: Path,
    *,
    name: str | None = None,
    effort: str = "quick",
    engine: str | None = None,
    as_pickle: bool = False,
) -> Summary:
    """Rewrite every text with an adapter or a model, into a result file in `folder`."""
    from .train.generate import as_trained, load_system

    config = as_trained(model, config)
    what_to_hide = load_settings(None)
    return rewrite_all(
        corpus.texts,
        lambda: load_system(model, config, effort, engine),
        [model_state(model), effort, engine, config, what_to_hide],
        config.seed,
        result_path(folder, name or model, corpus.name),
        as_pickle=as_pickle,
    )


def run_baseline(
    config: Config,
    name: str,
    corpus: Corpus,
    folder: Path,
    options: dict[str, Any],
    *,
    model: str | None = None,
    as_pickle: bool = False,
) -> Summary:
    """Rewrite every text with one of the systems that STAMP is compared with. `options` go to its constructor."""
    from .evaluate.baselines import BASELINES, load_baseline

    published = BASELINES[name].published_model
    model = model or published
    # A local copy has the published model's name. Another model's figures must not pass for the baseline's.
    system = name if short_name(model) == short_name(published) else f"stand-in-{short_name(model)}"
    return rewrite_all(
        corpus.texts,
        lambda: load_baseline(name, model, **options),
        [name, model_state(model), options],
        config.seed,
        result_path(folder, system, corpus.name),
        as_pickle=as_pickle,
    )
