"""The language models that write candidates, behind the one method of `Engine`."""

from reticent.errors import require_extra
from reticent.style.engines.adapters import Adapter, is_adapter
from reticent.style.engines.base import Engine, Request

__all__ = ["DEFAULT_MODEL", "ENGINES", "Engine", "Request", "load_local_engine"]

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
ENGINES = ("llama.cpp", "transformers")


def load_local_engine(name: str | None, model: str | None, threads: int | None = None) -> Engine:
    """Load a model in this process: in llama.cpp, unless `name` says otherwise or only Transformers can run it."""
    model = model or DEFAULT_MODEL
    if name == "transformers" or (name is None and is_adapter(model) and not Adapter(model).is_plain_lora):
        from reticent.style.engines.transformers import TransformersEngine

        return TransformersEngine(model, threads)
    require_extra("rewrite", "cyllama", "gguf")
    from reticent.style.engines.gguf_files import find_gguf
    from reticent.style.engines.llama_cpp import LlamaCppEngine

    return LlamaCppEngine(find_gguf(model), threads)
