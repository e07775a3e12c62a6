"""GRPO (Shao et al., 2024) through TRL, with a style memory that learns as the student does."""

import json
import shutil
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...rewrite.card import MEMORY
from ...rewrite.style.memory import StyleMemory
from .. import runtime
from ..config import Config
from ..corpus import Corpus
from ..forms import Exercise, Form, in_even_batches
from ..rewards.bertscore import BertScore
from ..rewards.classifier import Classifier
from ..rewards.judges import LlmJudge
from ..rewards.scoring import Scored, Scorer
from ..runs import RunFolder, model_state
from . import student
from .curves import LOG, PLOT, plot_rewards, summarise


def train_grpo(corpus: Corpus, classifier: Path, start: Path | None, output: Path, config: Config) -> dict[str, Any]:
    """`classifier` is the author classifier's folder, and `start` the SFT adapter's."""
    blank = Config()
    bearing = replace(config, grpo=replace(config.grpo, save_every=1), gpu_memory_utilization=1.0)
    bearing = replace(bearing, author=blank.author, teacher=blank.teacher, sft=blank.sft, eval=blank.eval)
    run = RunFolder(
        output, list(corpus.texts), list(corpus.labels), model_state(classifier), model_state(start), bearing
    )
    if run.summary is not None:
        return run.summary
    student.check_student(config, grpo=True)
    from ..trainers import fit

    if start:
        student.check_start(start, config, config.grpo.targets)
    authors = Classifier(classifier)
    if corpus.labels and not set(corpus.labels) <= set(authors.labels):
        raise InputError(f"the classifier in {classifier} was trained on other authors than those of {corpus.name}")
    if config.reward.misattribution and not corpus.labels:
        raise InputError(f"{corpus.name} has no author column, which reward.misattribution needs")
    judge = None
    if config.reward.judge == "llm":
        name = config.reward.judge_model or student.full_precision(config.student)
        runtime.require_room_for(name)
        judge = LlmJudge(name)

    form = Form(config)
    memory, exercises = form.exercises(corpus, config.grpo.sample)
    run.start()
    if checkpoint := run.latest_checkpoint():
        memory = StyleMemory.load(checkpoint / MEMORY)
    bertscore = (
        BertScore(config.bertscore_model, config.bertscore_layer) if config.reward.meaning == "bertscore" else None
    )
    scorer = Scorer(form, memory, authors, bertscore, judge)
    network, tokenizer = student.load_student(config, config.grpo.targets, start)
    trainer = _trainer(form, exercises, scorer, network, tokenizer, run)
    if trainer.is_world_process_zero():  # Steps after the checkpoint are taken again.
        (output / LOG).write_bytes((checkpoint / LOG).read_bytes() if checkpoint else b"")

    def add_to_checkpoint(folder: Path) -> None:
        memory.save(folder / MEMORY)
        shutil.copy(output / LOG, folder / LOG)
        plot_rewards(output / LOG, output / PLOT)

    fit(trainer, run, "GRPO", add_to_checkpoint)
    summary = summarise(output / LOG)
    if trainer.is_world_process_zero():
        student.save_adapter(network, tokenizer, output, config, form.card(memory), memory)
        plot_rewards(output / LOG, output / PLOT)
        run.finish(summary)
    return summary


def _trainer(
    form: Form, exercises: list[Exercise], scorer: Scorer, network: Any, tokenizer: Any, run: RunFolder
) -> Any:
    from accelerate.utils import gather_object
    from datasets import Dataset
    from transformers import TrainerCallback
    from trl.trainer.grpo_trainer import GRPOTrainer

    from .student_trainers import PieceGrpoTrainer, piece_student

    config, ends = form.config, student.end_tokens(network, tokenizer)
    settings = _settings(config, run)
    per_step = settings.generation_batch_size // config.grpo.generations
    rows: list[dict[str, Any]] = []
    for at, one in enumerate(exercises):
        chat = form.student_request(one).chat()
        if len(student.prompt_tokens(tokenizer, chat)) <= config.grpo.max_prompt_tokens:
            rows.append({"prompt": chat, "exercise": at})
    if len(rows) < per_step:
        raise InputError(f"a GRPO step takes {per_step} sources, and {len(rows)} fit in grpo.max_prompt_tokens")
    if len(rows) < len(exercises):
        warnings.warn(f"left out {len(exercises) - len(rows)} texts beyond grpo.max_prompt_tokens", stacklevel=2)
    if form.in_pieces:  # A step lasts as long as its longest answer.
        rows = in_even_batches(rows, [len(row["prompt"][-1]["content"]) for row in rows], per_step, config.seed)
    pending: list[Scored] = []

    def stamp(
        completions: list[Any], completion_ids: list[Any], exercise: list[int], trainer_state: Any, **_: Any
    ) -> Any:
        texts = [chat[0].get("content") or "" for chat in completions]
        finished = [tokens[-1] in ends for tokens in completion_ids]
        scored = scorer.score([exercises[at] for at in exercise], texts, finished, trainer_state.global_step)
        pending.extend(scored)
        return [item.total for item in scored]

    class Remember(TrainerCallback):
        def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
            scored = list(gather_object(pending))  # Every process makes the same update, so their memories agree.
            pending.clear()
            scorer.learn(scored, state.global_step)
            if state.is_world_process_zero:
                with (run.folder / LOG).open("a", encoding="utf-8") as log:
                    print(json.dumps(scorer.log_line(scored, state.global_step)), file=log)

    options = {"model": network, "reward_funcs": stamp, "args": settings, "processing_class": tokenizer}
    options |= {"train_dataset": Dataset.from_list(rows), "callbacks": [Remember()]}
    if not form.in_pieces:
        return GRPOTrainer(**options)
    return PieceGrpoTrainer(piece_student(network, tokenizer, config.grpo.temperature), **options)


def _settings(config: Config, run: RunFolder) -> Any:
    from trl.trainer.grpo_config import GRPOConfig

    from ..trainers import arguments

    grpo = config.grpo
    return GRPOConfig(
        **arguments(run, config.seed),
        **student.precision_arguments(),
        num_train_epochs=grpo.epochs,
        max_steps=grpo.steps or -1,
        learning_rate=grpo.learning_rate,
        warmup_steps=grpo.warmup,
        lr_scheduler_type="cosine",
        optim="adamw_torch_fused",
        adam_beta2=0.99,
        weight_decay=0.1,
        max_grad_norm=0.1,
        per_device_train_batch_size=grpo.batch,
        gradient_accumulation_steps=grpo.accumulation,
        num_generations=grpo.generations,
        max_completion_length=grpo.max_completion_tokens,
        # TRL's defaults for these have changed between its versions.
        temperature=grpo.temperature,
        beta=grpo.kl_weight,
        epsilon=grpo.clip,
        loss_type="grpo",
        scale_rewards="group",
        shuffle_dataset=False,  # The sources come shuffled.
        use_vllm=grpo.vllm,
        vllm_mode="colocate",
        vllm_gpu_memory_utilization=student.vllm_share(config) if grpo.vllm else config.gpu_memory_utilization,
        vllm_max_model_length=config.context,
        log_completions=False,  # It would write the texts to disk.
        logging_steps=1,
        save_steps=grpo.save_every,
    )
