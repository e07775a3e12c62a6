"""Turns a model's name into a GGUF file, converting a Llama-family safetensors model once."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from ...errors import require_extra
from ...models import downloads as hub
from ...storage import write_atomic
from ..networks.adapters import is_adapter
from ..networks.weights import cached_as
from .checkpoints import Checkpoint

_ENDING = "v1.gguf"  # Raise the number when `_convert` changes what it writes.
_PREFERRED = ("q4_0", "q4_k_m", "q8_0")  # Q4_0 has llama.cpp's fastest CPU kernels.


def find_gguf(model: str) -> Path:
    """The GGUF file for a path, `owner/name` or `owner/name/file.gguf`. After the first call it is offline."""
    target = cached_as(model, _ENDING)
    if target.is_file():
        return target
    if published := published_gguf(model):
        return published
    Checkpoint(model).convert_once(_convert, target)
    return target


def published_gguf(model: str) -> Path | None:
    """The file, if the model comes as GGUF already."""
    local = Path(model).expanduser()
    if local.is_file():
        return local
    if is_adapter(model):
        return None
    if model.endswith(".gguf") and model.count("/") >= 2 and not model.startswith(("/", ".", "~")):
        owner, name, file = model.split("/", 2)
        return hub.fetch(f"{owner}/{name}", [file]) / file
    choice = cached_as(model, "choice")  # names the file that was picked from a repository of GGUF files
    files = [choice.read_text(encoding="utf-8")] if choice.is_file() else hub.list_files(model)
    ready = [name for name in files if name.endswith(".gguf") and "mmproj" not in name and "-of-" not in name]
    if not ready:
        return None
    file = next((name for kind in _PREFERRED for name in ready if kind in name.lower()), ready[0])
    path = hub.fetch(model, [file]) / file
    write_atomic(choice, file.encode())
    return path


def _convert(checkpoint: Checkpoint, target: Path) -> None:
    require_extra("rewrite", "gguf")
    import gguf

    partial = target.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, "granite" if checkpoint.config["model_type"] == "granite" else "llama")
    try:
        _write_shape(writer, checkpoint.config)
        _write_tokenizer(writer, checkpoint)
        for name, data, kind in _tensors(checkpoint):
            writer.add_tensor(name, data, raw_dtype=kind)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        partial.replace(target)
    finally:
        writer.close()
        partial.unlink(missing_ok=True)


def _write_shape(writer: Any, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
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


def _write_tokenizer(writer: Any, checkpoint: Checkpoint) -> None:
    import gguf

    config, tokenizer = checkpoint.config, json.loads((checkpoint.folder / "tokenizer.json").read_bytes())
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

    template = checkpoint.chat_template()
    writer.add_chat_template(template)
    writer.add_eos_token_id(tokens.index(checkpoint.special_token("eos_token")))
    if config.get("bos_token_id") is not None:
        writer.add_bos_token_id(config["bos_token_id"])
    writer.add_add_bos_token("bos_token" in template)


def _tensors(checkpoint: Checkpoint) -> Iterator[tuple[str, NDArray[Any], Any]]:
    import gguf

    config, types = checkpoint.config, gguf.GGMLQuantizationType
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for key, data in checkpoint.tensors():
        name = names.get_name(key, try_suffixes=(".weight", ".bias"))
        if name is None:
            raise checkpoint.unknown_tensor(key)
        if ".q_proj." in key or ".k_proj." in key:
            # Transformers rotates the two halves of a head against each other, llama.cpp adjacent pairs.
            heads = data.reshape(-1, 2, config["head_dim"] // 2, *data.shape[1:])
            data = heads.swapaxes(1, 2).reshape(data.shape)
        kind = {4: types.Q4_0, 8: types.Q8_0, 32: types.F32}[checkpoint.bits(key, data.shape)]
        yield name, gguf.quantize(data, kind), kind
    if (stretch := checkpoint.stretch()) is not None:
        yield "rope_freqs.weight", stretch, types.F32
