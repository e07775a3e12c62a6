"""Supervised fine-tuning of the student on the teacher's pairs, with LoRA."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...rewrite.style.memory import StyleMemory
from .. import passage_prompt
from ..config import Config
from ..forms import Exercise, Form, in_even_batches
from ..runs import RunFolder, model_state
from . import student

_LIKE_LENGTH = 3  # tokens


def train_sft(
    pairs: Sequence[tuple[Exercise, str]],
    output: Path,
    config: Config,
    memory: StyleMemory | None = None,
    start: Path | None = None,
) -> dict[str, Any]:
    """`pairs` are exercises with the teacher's answers. `memory` is saved with the adapter."""
    data = [(one.text, one.reference, one.is_outlier, one.neighbour, answer) for one, answer in pairs]
    shape = [config.form, config.reasoning, config.student, config.four_bit, config.lora_rank, config.lora_alpha]
    if start:
        shape.append(model_state(start))
    run = RunFolder(
        output, data, replace(config.sft, save_every=1), shape, config.context, config.entities, config.seed
    )
    if run.summary is not None:
        return run.summary
    student.check_student(config, grpo=False)
    from ..trainers import arguments, fit

    if start:
        student.check_start(start, config, config.sft.targets)
    form = Form(config)
    run.start()
    network, tokenizer = student.load_student(config, config.sft.targets, start)
    settings = arguments(run, config.seed) | student.precision_arguments()
    settings |= {
        "num_train_epochs": config.sft.epochs,
        "learning_rate": config.sft.learning_rate,
        "warmup_steps": config.sft.warmup,
        "lr_scheduler_type": "cosine",
        "per_device_train_batch_size": config.sft.batch,
        "gradient_accumulation_steps": config.sft.accumulation,
        "logging_steps": 1 if form.in_pieces else 10,
        "logging_first_step": True,
        "save_steps": config.sft.save_every,
    }
    trainer = (_piece_trainer if form.in_pieces else _passage_trainer)(pairs, form, network, tokenizer, settings)
    fit(trainer, run, "SFT")
    losses = [log["loss"] for log in trainer.state.log_history if "loss" in log]
    summary = {"pairs": len(trainer.train_dataset), "steps": trainer.state.global_step, "losses": losses}
    if trainer.is_world_process_zero():
        student.save_adapter(network, tokenizer, output, config, form.card(memory), memory)
        run.finish(summary)
    return summary


def _piece_trainer(
    pairs: Sequence[tuple[Exercise, str]], form: Form, network: Any, tokenizer: Any, settings: dict[str, Any]
) -> Any:
    from transformers import TrainingArguments

    from .student_trainers import PieceSftTrainer, piece_student

    examples = [
        (
            student.prompt_tokens(tokenizer, form.student_request(exercise).chat()),
            (*tokenizer.encode(answer, add_special_tokens=False), tokenizer.eos_token_id),
        )
        for exercise, answer in pairs
    ]
    examples = _fitting(examples, [len(prompt) + len(answer) for prompt, answer in examples], form.config.context)
    lengths = [(len(prompt) // _LIKE_LENGTH, len(answer)) for prompt, answer in examples]
    settings = settings | {"train_sampling_strategy": "sequential", "remove_unused_columns": False}
    return PieceSftTrainer(
        piece_student(network, tokenizer, 1.0),
        model=network,
        args=TrainingArguments(**settings),
        train_dataset=in_even_batches(examples, lengths, form.config.sft.batch, form.config.seed),
    )


def _passage_trainer(
    pairs: Sequence[tuple[Exercise, str]], form: Form, network: Any, tokenizer: Any, settings: dict[str, Any]
) -> Any:
    from datasets import Dataset
    from trl.trainer.sft_config import SFTConfig
    from trl.trainer.sft_trainer import SFTTrainer

    examples = []
    for exercise, answer in pairs:
        if form.config.reasoning:
            answer = passage_prompt.with_reasoning(answer, form.entities(exercise.text))
        chat = [*form.student_request(exercise).chat(), {"role": "assistant", "content": answer}]
        examples.append(tokenizer.apply_chat_template(chat, return_dict=False))
    examples = _fitting(examples, [len(tokens) for tokens in examples], form.config.context)
    return SFTTrainer(
        network,
        SFTConfig(**settings, max_length=form.config.context),
        train_dataset=Dataset.from_dict({"input_ids": examples}),
        processing_class=tokenizer,
    )


def _fitting(examples: list[Any], lengths: list[int], context: int) -> list[Any]:
    """A pair that was cut short would teach the student to stop early, or never."""
    kept = [example for example, length in zip(examples, lengths, strict=True) if length <= context]
    if not kept:
        raise InputError(f"every pair is longer than the context of {context} tokens; raise it with --set context=N")
    if len(kept) < len(examples):
        warnings.warn(f"left out {len(examples) - len(kept)} pairs of more than {context} tokens", stacklevel=2)
    return kept
