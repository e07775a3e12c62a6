"""Turns a model's name into a GGUF file, converting a Llama-family safetensors model once."""

import hashlib
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from reticent.errors import InputError, ReticentError, require_extra
from reticent.storage import cache_dir, write_atomic
from reticent.style import hub
from reticent.style.engines.adapters import Adapter, is_adapter

_FORMAT = 1  # Part of a converted file's name: raise it when `convert` changes what it writes.
_FAMILIES = ("llama", "mistral", "granite")
_PREFERRED = ("q4_0", "q4_k_m", "q8_0")  # Q4_0 has llama.cpp's fastest CPU kernels.
_SMALL_MODEL = 2e9  # bytes of weights below which 4 bits cost too much quality


def find_gguf(model: str) -> Path:
    """The GGUF file for a path, `owner/name` or `owner/name/file.gguf`. After the first call it is offline."""
    local = Path(model).expanduser()
    if local.is_file():
        return local
    if model.endswith(".gguf") and model.count("/") >= 2 and not model.startswith(("/", ".", "~")):
        owner, name, file = model.split("/", 2)
        return hub.fetch(f"{owner}/{name}", [file]) / file

    target = cache_dir() / "models" / f"{_cache_name(model)}.v{_FORMAT}.gguf"
    choice = target.with_suffix(".choice")  # names the file that was picked from a repository of GGUF files
    if target.is_file():
        return target
    adapter = Adapter(model) if is_adapter(model) else None
    model = adapter.base if adapter else model
    files = [choice.read_text(encoding="utf-8")] if choice.is_file() else hub.list_files(model)
    target.parent.mkdir(parents=True, exist_ok=True)
    ready = [name for name in files if name.endswith(".gguf") and "mmproj" not in name and "-of-" not in name]
    if ready and not adapter:
        file = next((name for kind in _PREFERRED for name in ready if kind in name.lower()), ready[0])
        path = hub.fetch(model, [file]) / file
        write_atomic(choice, file.encode())
        return path

    weights = [name for name in files if name.startswith("model") and name.endswith(".safetensors")]
    if not weights:
        raise InputError(f"the model {model} has neither a GGUF file nor safetensors weights")
    _read_config(hub.fetch(model, ["config.json"]))  # Refuse another family before gigabytes are fetched.
    extras = [name for name in files if name == "chat_template.jinja"]
    folder = hub.fetch(model, ["config.json", "tokenizer.json", "tokenizer_config.json", *extras, *weights])
    with FileLock(target.with_suffix(".lock")):
        if not target.is_file():
            convert(folder, target, adapter)
    return target


def _cache_name(model: str) -> str:
    folder = Path(model).expanduser()
    if not folder.is_dir():
        return model.replace("/", "--")
    state = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in sorted(folder.glob("*.*"))]
    return f"{folder.resolve().name}-{hashlib.sha256(f'{folder.resolve()} {state}'.encode()).hexdigest()[:16]}"


def convert(folder: Path, target: Path, adapter: Adapter | None = None) -> None:
    """Write the model in `folder` as a quantised GGUF file, with the adapter merged in."""
    require_extra("rewrite", "gguf", "ml_dtypes")
    import gguf

    config = _read_config(folder)
    partial = target.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, "granite" if config["model_type"] == "granite" else "llama")
    try:
        _write_shape(writer, config)
        _write_tokenizer(writer, folder, config)
        for name, data, kind in _tensors(folder, config, adapter):
            writer.add_tensor(name, data, raw_dtype=kind)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        partial.replace(target)
    except (SafetensorError, KeyError, IndexError, TypeError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"the model in {folder} is damaged ({type(error).__name__}). Fetch it again") from error
    except OSError as error:
        raise ReticentError(f"could not convert the model to {target}: {error.strerror or error}") from error
    finally:
        writer.close()
        partial.unlink(missing_ok=True)


def _read_config(folder: Path) -> dict[str, Any]:
    try:
        config = dict(json.loads((folder / "config.json").read_bytes()))
    except (ValueError, TypeError) as error:
        raise InputError(f"the model in {folder} has a damaged config.json") from error
    rope = {"rope_theta": config.get("rope_theta", 10000.0)}
    config["rope"] = rope | (config.get("rope_parameters") or config.get("rope_scaling") or {})
    scaling = config["rope"].get("rope_type", config["rope"].get("type", "default"))
    if config.get("model_type") not in _FAMILIES or scaling not in ("default", "llama3"):
        raise InputError(
            f"only Llama-family models are converted, and this one is {config.get('model_type')} with {scaling} "
            "positions. Give a GGUF file of it, or use the transformers engine"
        )
    config["head_dim"] = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
    return config


def _write_shape(writer: Any, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config.get("num_key_value_heads", config["num_attention_heads"]))
    writer.add_key_length(config["head_dim"])
    writer.add_value_length(config["head_dim"])
    writer.add_rope_dimension_count(config["head_dim"])
    writer.add_rope_freq_base(config["rope"]["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])
    if config["model_type"] == "granite":  # Llama, with four constants
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def _write_tokenizer(writer: Any, folder: Path, config: dict[str, Any]) -> None:
    import gguf

    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    settings = json.loads((folder / "tokenizer_config.json").read_bytes())
    tokens = [f"[UNUSED{index}]" for index in range(config["vocab_size"])]
    kinds = [gguf.TokenType.UNUSED] * len(tokens)
    sentencepiece = tokenizer["model"].get("byte_fallback", False)
    for text, index in tokenizer["model"]["vocab"].items():
        is_byte = sentencepiece and len(text) == 6 and text.startswith("<0x")
        tokens[index], kinds[index] = text, gguf.TokenType.BYTE if is_byte else gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        tokens[added["id"]] = added["content"]
        kinds[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    if sentencepiece:
        writer.add_tokenizer_model("llama")
        writer.add_token_scores([-float(index) for index in range(len(tokens))])  # Earlier tokens merge first.
    else:
        writer.add_tokenizer_model("gpt2")
        splitting = json.dumps(tokenizer["pre_tokenizer"])
        writer.add_tokenizer_pre(
            "smollm" if "Digits" in splitting else "llama-bpe" if "{1,3}" in splitting else "gpt-2"
        )
        merges = tokenizer["model"]["merges"]
        writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])

    template_file = folder / "chat_template.jinja"
    template = template_file.read_text(encoding="utf-8") if template_file.is_file() else settings.get("chat_template")
    if not template:
        raise InputError(f"the model in {folder} has no chat template. Use an instruction-tuned model")
    writer.add_chat_template(template)
    end = settings["eos_token"]
    writer.add_eos_token_id(tokens.index(end if isinstance(end, str) else end["content"]))
    if config.get("bos_token_id") is not None:
        writer.add_bos_token_id(config["bos_token_id"])
    writer.add_add_bos_token("bos_token" in template)


def _tensors(folder: Path, config: dict[str, Any], adapter: Adapter | None) -> Iterator[tuple[str, NDArray[Any], Any]]:
    import gguf
    import ml_dtypes  # noqa: F401  (teaches numpy to read bfloat16)
    from tqdm import tqdm

    kinds = gguf.GGMLQuantizationType
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    files = sorted(folder.glob("model*.safetensors"))
    small = sum(file.stat().st_size for file in files) < _SMALL_MODEL
    for file in files:
        with safe_open(file, "np") as weights:
            for key in tqdm(weights.keys(), desc="Converting the model (once)", unit="tensor", disable=None):
                if key.endswith("inv_freq"):
                    continue
                name = names.get_name(key, try_suffixes=(".weight", ".bias"))
                if name is None:
                    raise InputError(f"the model in {folder} has a tensor that Llama models lack: {key}")
                data = weights.get_tensor(key).astype(np.float32)
                if adapter:
                    data = adapter.merge(key, data)
                if ".q_proj." in key or ".k_proj." in key:
                    # Transformers rotates the two halves of a head against each other, llama.cpp adjacent pairs.
                    heads = data.reshape(-1, 2, config["head_dim"] // 2, *data.shape[1:])
                    data = heads.swapaxes(1, 2).reshape(data.shape)
                if data.ndim == 1 or data.shape[1] % 32:
                    kind = kinds.F32
                else:
                    kind = kinds.Q4_0 if name.startswith("blk.") and not small else kinds.Q8_0
                yield name, gguf.quantize(data, kind), kind
    if adapter:
        adapter.require_merged()
    if config["rope"].get("rope_type") == "llama3":
        yield "rope_freqs.weight", _llama3_stretch(config), kinds.F32


def _llama3_stretch(config: dict[str, Any]) -> NDArray[np.float32]:
    """How much Llama 3 slows each rotary frequency: the low ones fully, the high ones not at all."""
    rope = config["rope"]
    wavelengths = 2 * math.pi * rope["rope_theta"] ** (np.arange(0, config["head_dim"], 2) / config["head_dim"])
    turns = rope["original_max_position_embeddings"] / wavelengths
    kept = np.clip((turns - rope["low_freq_factor"]) / (rope["high_freq_factor"] - rope["low_freq_factor"]), 0, 1)
    return np.asarray(1 / ((1 - kept) / rope["factor"] + kept), dtype=np.float32)
