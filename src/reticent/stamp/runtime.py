"""What every stage needs around its work: no telemetry, progress, loading, and checks of the machine."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..errors import InputError, require_extra
from ..machine import x86_features
from ..models import downloads as hub

GIB = 2**30


def prepare(*modules: str) -> None:
    """Check for the libraries, and keep them from reporting to anyone or filling the terminal."""
    require_extra("train", "torch", "transformers", "accelerate", *modules)
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", VLLM_NO_USAGE_STATS="1", TRL_EXPERIMENTAL_SILENCE="1")
    from huggingface_hub import constants
    from transformers.utils import logging

    constants.HF_HUB_DISABLE_TELEMETRY = True  # The variable is too late if the hub's client is already imported.
    logging.set_verbosity_error()
    logging.set_tqdm_hook(lambda bar, args, options: bar(*args, **options | {"disable": True}))


def progress(label: str, items: Iterable[Any] | None = None, *, total: int | None = None, done: int = 0) -> Any:
    """A bar on a terminal, and a line a minute in a log."""
    interval = 0.2 if sys.stderr.isatty() else 60
    return tqdm(items, label, total, initial=done, mininterval=interval, maxinterval=interval, file=sys.stderr)


def load(kind: Any, model: str | os.PathLike[str], **options: Any) -> Any:
    """`kind.from_pretrained`, from the cache where possible, and without running a model's own code."""
    from huggingface_hub import try_to_load_from_cache

    name, revision = hub.locate(os.fspath(model))
    if Path(name).is_dir():
        folder = name
    else:
        # Given a hub id, Transformers asks the hub about adapters even when told to use only local files.
        cached = try_to_load_from_cache(name, "config.json", revision=revision)
        folder = str(Path(cached).parent) if isinstance(cached, str) else ""

    def attempt(offline: bool) -> Any:
        if offline and not folder:
            raise FileNotFoundError(name)
        loaded = kind.from_pretrained(
            folder if offline else name, revision=revision, local_files_only=offline, trust_remote_code=False, **options
        )
        if hasattr(loaded, "all_special_ids"):
            hub.require_vocabulary(loaded)
        return loaded

    return hub.load_cached_first(name, attempt)


def is_seq2seq(model: str) -> bool:
    """Whether it is BART. Another model with an encoder and a decoder is refused: no engine could run it."""
    from transformers import AutoConfig

    config = load(AutoConfig, model)
    if config.is_encoder_decoder and config.model_type != "bart":
        raise InputError(f"{model} is a {config.model_type} model, and a student must be BART or a chat model")
    return bool(config.is_encoder_decoder)


def device() -> Any:
    import torch

    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def half_precision() -> Any:
    """16 bits on a GPU, and on a CPU that has instructions for them. Other CPUs only emulate them."""
    import torch

    if not torch.cuda.is_available():
        return torch.bfloat16 if "avx512_bf16" in (x86_features() or ()) and device().type == "cpu" else torch.float32
    return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16


def require_gpus(count: int, what: str) -> None:
    import torch

    if (found := torch.cuda.device_count()) < count:
        gpus = "GPU" if count == 1 else "GPUs"
        raise InputError(
            f"{what} needs {count} CUDA {gpus}, and this machine has {found or 'none'}. On a CPU, use --preset laptop"
        )


def count_parameters(model: str) -> int:
    """From the model's configuration alone, so before its weights are fetched."""
    import torch
    from transformers import AutoConfig, AutoModel

    config = load(AutoConfig, model)
    with torch.device("meta"):
        return int(AutoModel.from_config(config).num_parameters())


def free_memory() -> int:
    import psutil

    free = int(psutil.virtual_memory().available)
    with suppress(OSError, ValueError):  # a container's share
        free = min(free, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return free


def require_memory(needed: float, what: str, *, gpus: int = 0) -> None:
    """`needed` is in bytes: of main memory, or of the first `gpus` GPUs together."""
    import torch

    free = sum(torch.cuda.get_device_properties(gpu).total_memory for gpu in range(gpus)) if gpus else free_memory()
    if needed > free:
        kind = "GPU memory" if gpus else "memory"
        raise InputError(
            f"{what} needs about {needed / GIB:.1f} GiB of {kind}, and {free / GIB:.1f} GiB is "
            "available. Choose a smaller model or preset"
        )


def require_room_for(model: str, *, copies: float = 1.0, spare: float = GIB) -> None:
    """Check that `copies` of the model's weights fit where they will run."""
    import torch

    weights = count_parameters(model) * half_precision().itemsize
    require_memory(copies * weights + spare, model, gpus=torch.cuda.device_count())
