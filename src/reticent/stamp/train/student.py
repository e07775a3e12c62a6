"""Checks for, loads and saves the student and its LoRA adapter."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...errors import InputError, require_extra
from ...models import downloads as hub
from ...rewrite.card import MEMORY, Card, read_card
from ...rewrite.style.memory import StyleMemory
from .. import runtime
from ..config import EVERY_LAYER, Config
from ..entities import require_pipeline
from .vllm_engine import require_vllm

_ADAPTER_SEED = 3407
# Gives a model that knows no chat the turns as BART takes a pair of texts.
_BARE_TEMPLATE = "{{ bos_token }}{{ messages | map(attribute='content') | join(eos_token + eos_token) }}{{ eos_token }}"
_HALF_PRECISION_BYTES = 2
_TRAINING_SPARE = 4 * runtime.GIB  # for activations, the optimizer and the reward's models
_VLLM_SPARE = runtime.GIB  # for its activations and its cache of keys and values


def check_student(config: Config, *, grpo: bool) -> None:
    """Raise what would stop the training, before anything large is fetched."""
    runtime.prepare("peft", "trl", "datasets", "nltk", "bert_score")
    with_vllm = grpo and config.grpo.vllm
    if config.four_bit or with_vllm:
        runtime.require_gpus(1, "4-bit training" if config.four_bit else "grpo.vllm")
    if runtime.is_seq2seq(config.student):
        _require_plain_setting(config)
    if with_vllm:
        require_vllm("--set grpo.vllm=false")
        _require_unquantized(config.student)
        vllm_share(config)
    if config.entities != "reticent":
        require_pipeline(config.entities)
    if config.four_bit:
        require_extra("gpu", "bitsandbytes")
        runtime.require_memory(runtime.count_parameters(config.student) + _TRAINING_SPARE, config.student, gpus=1)
    else:  # Activations take about twice the room of the weights, and the reward's models the spare.
        runtime.require_room_for(config.student, copies=3, spare=(1 + grpo) * runtime.GIB)


def _require_plain_setting(config: Config) -> None:
    if config.form != "pieces" or config.four_bit or int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise InputError(
            f"{config.student} trains only with form=pieces, without four_bit, and in one process. "
            "Name a chat model, as in --set student=HuggingFaceTB/SmolLM2-135M-Instruct"
        )


def _require_unquantized(model: str) -> None:
    """TRL has vLLM load the student's own checkpoint, and then sends it 16-bit weights after each step."""
    from transformers import AutoConfig

    if getattr(runtime.load(AutoConfig, model), "quantization_config", None):
        raise InputError(
            f"grpo.vllm needs an unquantized student, and {model} is quantized. Name its original, which "
            "four_bit=true quantizes for training, or add --set grpo.vllm=false"
        )


def vllm_share(config: Config) -> float:
    """The share of the GPU for vLLM's own 16-bit copy of the student, which must leave room for the one in training."""
    import torch

    total = int(torch.cuda.get_device_properties(0).total_memory)
    parameters = runtime.count_parameters(config.student)
    for_vllm = parameters * _HALF_PRECISION_BYTES + _VLLM_SPARE
    for_training = parameters * (1 if config.four_bit else _HALF_PRECISION_BYTES) + _TRAINING_SPARE
    if for_vllm + for_training > total:
        raise InputError(
            f"with vLLM, {config.student} needs about {(for_vllm + for_training) / runtime.GIB:.1f} GiB of GPU memory, "
            f"and the GPU has {total / runtime.GIB:.1f}. Add --set grpo.vllm=false, which is slower"
        )
    if for_vllm > config.gpu_memory_utilization * total:
        raise InputError(
            f"gpu_memory_utilization must give vLLM {for_vllm / runtime.GIB:.1f} of the GPU's "
            f"{total / runtime.GIB:.1f} GiB, so raise it"
        )
    return min(config.gpu_memory_utilization, 1 - for_training / total)


def full_precision(model: str) -> str:
    """The name that an adapter gives for its base, so that it also runs where 4-bit kernels do not."""
    return (
        str(Path(model).expanduser().resolve())
        if Path(model).expanduser().is_dir()
        else model.removesuffix("-bnb-4bit")
    )


def check_start(start: Path, config: Config, targets: Sequence[str]) -> None:
    card = read_card(start)
    if card is None:
        raise InputError(f"there is no trained adapter in {start}. Make one with: reticent style sft")
    from peft import LoraConfig

    old = LoraConfig.from_pretrained(str(start))
    before = (card.form, old.base_model_name_or_path, old.r, old.lora_alpha)
    now = (config.form, full_precision(config.student), config.lora_rank, config.lora_alpha)
    layers = {name.rpartition(".")[2] for name in old.target_modules or ()}
    if before != now or not (targets == EVERY_LAYER or layers <= set(targets)):
        raise InputError(f"the adapter in {start} has another form, student or LoRA shape; use the settings of its run")


def load_network(model: str, *, four_bit: bool) -> tuple[Any, Any]:
    """A language model and its tokenizer, on this process's device."""
    from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer, BitsAndBytesConfig

    tokenizer = runtime.load(AutoTokenizer, model, padding_side="left")
    options: dict[str, Any] = {"dtype": runtime.half_precision(), "use_safetensors": True}
    if runtime.is_seq2seq(model):
        tokenizer.chat_template = _BARE_TEMPLATE
        # GRPO must score the very network that it sampled from.
        without_dropout = dict.fromkeys(("dropout", "attention_dropout", "activation_dropout"), 0.0)
        return runtime.load(AutoModelForSeq2SeqLM, model, **options, **without_dropout), tokenizer
    if not tokenizer.chat_template:
        raise InputError(f"the model {model} has no chat template. Use an instruction-tuned model")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    if four_bit:
        options["device_map"] = {"": int(os.environ.get("LOCAL_RANK", 0))}
        if not getattr(runtime.load(AutoConfig, model), "quantization_config", None):
            options["quantization_config"] = BitsAndBytesConfig(
                load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=options["dtype"]
            )
    return runtime.load(AutoModelForCausalLM, model, **options), tokenizer


def load_student(config: Config, targets: Sequence[str], start: Path | None = None) -> tuple[Any, Any]:
    """The student under one adapter. `start` fills the part that SFT trained, so the result needs only the base."""
    import torch
    from peft import LoraConfig, get_peft_model, set_peft_model_state_dict
    from safetensors.torch import load_file

    network, tokenizer = load_network(config.student, four_bit=config.four_bit)
    if targets == EVERY_LAYER:
        targets = _linear_layers(network)
    if unknown := set(targets) - {name.rpartition(".")[2] for name, _ in network.named_modules()}:
        raise InputError(f"{config.student} has no layer named {min(unknown)}; set sft.targets and grpo.targets")
    torch.manual_seed(_ADAPTER_SEED)
    task = "SEQ_2_SEQ_LM" if network.config.is_encoder_decoder else "CAUSAL_LM"
    lora = LoraConfig(r=config.lora_rank, lora_alpha=config.lora_alpha, target_modules=[*targets], task_type=task)
    network = get_peft_model(network, lora)
    # Given a hub id, PEFT would ask the hub about it at every checkpoint.
    network.peft_config["default"].base_model_name_or_path = str(hub.fetch(config.student, ["config.json"]))
    if start:
        set_peft_model_state_dict(network, load_file(start / "adapter_model.safetensors"))
    return network, tokenizer


def _linear_layers(network: Any) -> list[str]:
    """Their short names, but for the head's: its weights are the word table's too."""
    import torch

    head = network.get_output_embeddings()
    layers = (name for name, one in network.named_modules() if isinstance(one, torch.nn.Linear) and one is not head)
    return sorted({name.rpartition(".")[2] for name in layers})


def precision_arguments() -> dict[str, Any]:
    import torch

    kind = runtime.half_precision()
    # Recomputing activations saves a GPU's memory, and would cost a CPU a third more time.
    return {
        "bf16": kind == torch.bfloat16,
        "fp16": kind == torch.float16,
        "activation_checkpointing": torch.cuda.is_available(),
    }


def save_adapter(
    network: Any, tokenizer: Any, folder: Path, config: Config, card: Card, memory: StyleMemory | None
) -> None:
    network.peft_config["default"].base_model_name_or_path = full_precision(config.student)
    network.save_pretrained(str(folder), selected_adapters=["default"], save_embedding_layers=False)
    tokenizer.save_pretrained(str(folder))
    (folder / "README.md").unlink(missing_ok=True)  # PEFT's empty template
    if memory:
        memory.save(folder / MEMORY)
    card.save(folder)


def prompt_tokens(tokenizer: Any, chat: list[dict[str, str]]) -> tuple[int, ...]:
    return tuple(tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_dict=False))


def end_tokens(network: Any, tokenizer: Any) -> set[int]:
    ends = network.generation_config.eos_token_id
    return {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {None}
