"""The language models that write candidates, behind the one method of `Engine`."""

from reticent.errors import InputError, require_extra
from reticent.style.engines.base import Engine, Request

__all__ = ["DEFAULT_MODEL", "ENGINES", "Engine", "Request", "load_local_engine"]

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
ENGINES = ("llama.cpp", "transformers")


def load_local_engine(name: str | None, model: str | None, threads: int | None = None) -> Engine:
    """Load a model in this process. Without `name`, an adapter runs in Transformers and all else in llama.cpp."""
    from reticent.style.engines.transformers import TransformersEngine, is_adapter

    model = model or DEFAULT_MODEL
    if name == "transformers" or (name is None and is_adapter(model)):
        return TransformersEngine(model, threads)
    if is_adapter(model):
        raise InputError("an adapter needs the transformers engine")
    require_extra("rewrite", "cyllama", "gguf")
    from reticent.style.engines.gguf_files import find_gguf
    from reticent.style.engines.llama_cpp import LlamaCppEngine

    return LlamaCppEngine(find_gguf(model), threads)
