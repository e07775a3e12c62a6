"""Where our files live, and writing them so that a crash leaves the old or the new, never a mix."""

import os
import tempfile
from pathlib import Path

import platformdirs


def config_dir() -> Path:
    return Path(os.environ.get("RETICENT_CONFIG_DIR") or platformdirs.user_config_path("reticent", appauthor=False))


def cache_dir() -> Path:
    return platformdirs.user_cache_path("reticent", appauthor=False)


def write_atomic(path: str | os.PathLike[str], data: bytes) -> None:
    """Replace the file with one that only its owner can read."""
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.", suffix=".tmp")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        Path(name).replace(target)
    finally:
        Path(name).unlink(missing_ok=True)
    if os.name == "posix":  # the rename itself lasts only once its folder is on disk
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
