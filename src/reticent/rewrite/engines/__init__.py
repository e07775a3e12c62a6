"""The language models that write candidates, behind the one method of `Engine`."""

from importlib.util import find_spec

from ...errors import InputError, require_extra
from ...machine import x86_features
from ...models import WEIGHTS
from ..card import read_card
from ..networks.adapters import Adapter, is_adapter
from ..networks.bart import find_bart
from ..networks.weights import cached_as
from .base import Engine, Request

__all__ = ["CHAT_MODEL", "DEFAULT_MODEL", "ENGINES", "Engine", "Request", "check_engine", "load_local_engine"]

DEFAULT_MODEL = str(WEIGHTS / "rewriter")
CHAT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"  # for the engines that run chat models only
ENGINES = ("auto", "onnx", "llama.cpp", "transformers")
_FOR_CHAT_ONLY = ("llama.cpp", "transformers")


def default_model(engine: str | None) -> str:
    return CHAT_MODEL if engine in _FOR_CHAT_ONLY else DEFAULT_MODEL


def check_engine(name: str) -> None:
    if name not in ENGINES:
        raise InputError(f"unknown engine '{name}'; choose from {', '.join(ENGINES)}")


def load_local_engine(name: str | None, model: str | None, threads: int | None = None) -> Engine:
    """Load a model in this process. Without a name, or with "auto", it gets the fastest engine that can run it."""
    check_engine(name or "auto")
    model = model or default_model(name)
    if (card := read_card(model)) and not card.is_chat:
        if name in _FOR_CHAT_ONLY:
            raise InputError(f"the adapter in {model} is for BART, which only the onnx engine runs")
        require_extra("rewrite", "huggingface_hub")
        from .bart import BartEngine

        return BartEngine(find_bart(model), threads)
    name = _fastest_for(model) if name in (None, "auto") else name
    if name == "transformers":
        from .transformers import TransformersEngine

        return TransformersEngine(model, threads)
    require_extra("rewrite", "gguf")
    if name == "onnx":
        from .onnx_files import find_onnx
        from .onnx_runtime import OnnxEngine

        return OnnxEngine(find_onnx(model), threads)
    from .gguf_files import find_gguf
    from .llama_cpp import LlamaCppEngine, require_llama_cpp

    require_llama_cpp()  # before gigabytes are fetched and converted for it
    return LlamaCppEngine(find_gguf(model), threads)


def _fastest_for(model: str) -> str:
    if is_adapter(model) and not Adapter(model).is_plain_lora:
        return "transformers"
    require_extra("rewrite", "gguf")
    from .gguf_files import published_gguf
    from .onnx_files import ENDING

    # llama.cpp's x86 wheel has kernels for AVX2 alone: it cannot run without, and is half as fast as VNNI allows.
    features = x86_features()
    is_faster = features is None or ("avx2" in features and "avx512_vnni" not in features)
    if is_faster and find_spec("cyllama"):
        return "llama.cpp"
    return "onnx" if cached_as(model, ENDING).is_dir() or not published_gguf(model) else "llama.cpp"
