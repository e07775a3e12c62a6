"""A model's weights as Transformers saves them, with an adapter merged in, and the cache of what is made from them."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from ...errors import InputError, ReticentError, require_extra
from ...models import downloads as hub
from ...models.revisions import on_hub
from ...storage import cache_dir
from .adapters import Adapter, is_adapter

TOKENIZER = "tokenizer.json"


def cached_as(model: str, ending: str) -> Path:
    """Where something made from this model is kept. The name follows a folder's files, or the hub's revision."""
    folder = Path(model).expanduser()
    if is_adapter(model):  # By content, so that every installation shares one conversion of the shipped adapters.
        name = f"{folder.resolve().name}-{Adapter(model).digest()}"
    elif folder.is_dir():
        state = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in sorted(folder.glob("*.*"))]
        name = f"{folder.resolve().name}-{hashlib.sha256(f'{folder.resolve()} {state}'.encode()).hexdigest()[:16]}"
    else:
        name, revision = on_hub(model)
        name = (f"{name}@{revision}" if revision else name).replace("/", "--")
    return cache_dir() / "models" / f"{name}.{ending}"


@contextmanager
def whole_or_nothing(target: Path) -> Iterator[Path]:
    """A folder to fill, which becomes `target` if no error comes."""
    partial = target.with_name(target.name + ".partial")
    partial.mkdir(exist_ok=True)
    try:
        yield partial
        partial.replace(target)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def base_of(model: str) -> str:
    return Adapter(model).base if is_adapter(model) else model


def read_config(model: str) -> dict[str, Any]:
    folder = hub.fetch(base_of(model), ["config.json"])
    try:
        return dict(json.loads((folder / "config.json").read_bytes()))
    except (ValueError, TypeError) as error:
        raise InputError(f"the model in {folder} has a damaged config.json") from error


class Weights:
    """`model` is a folder, a hub id or a LoRA adapter's folder. What is missing is downloaded."""

    def __init__(self, model: str, files: Sequence[str] = (TOKENIZER, "model.safetensors"), prefix: str = "") -> None:
        """`prefix` is put before the name of each tensor that was saved without it."""
        self._adapter, self._prefix = Adapter(model) if is_adapter(model) else None, prefix
        self.config = read_config(model)
        self.folder = hub.fetch(base_of(model), ["config.json", *files])
        self._files = [self.folder / name for name in files if name.endswith(".safetensors")]

    def convert_once(self, convert: Callable[[Self, Path], None], target: Path) -> None:
        """Processes that start together share one conversion. What goes wrong becomes an error that names the cause."""
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(target.with_suffix(".lock")):
                if not target.exists():
                    convert(self, target)
        except InputError:
            raise
        except (SafetensorError, KeyError, IndexError, TypeError, ValueError) as error:
            raise InputError(
                f"the model in {self.folder} is damaged ({type(error).__name__}). Fetch it again"
            ) from error
        except OSError as error:
            raise ReticentError(f"could not convert the model to {target}: {error.strerror or error}") from error

    def tensors(self) -> Iterator[tuple[str, NDArray[np.float32]]]:
        """Each under its name in Transformers, with the adapter merged in."""
        require_extra("rewrite", "ml_dtypes")
        import ml_dtypes  # noqa: F401  (teaches numpy to read bfloat16)
        from tqdm import tqdm

        for file in self._files:
            with safe_open(file, "np") as weights:
                for key in tqdm(weights.keys(), desc="Converting the model (once)", unit="tensor", disable=None):
                    if not key.endswith("inv_freq"):
                        data, name = (
                            weights.get_tensor(key).astype(np.float32),
                            self._prefix + key.removeprefix(self._prefix),
                        )
                        yield name, self._adapter.merge(name, data) if self._adapter else data
        if self._adapter:
            self._adapter.require_merged()
