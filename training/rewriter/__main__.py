"""Trains the shipped rewriter with the product's own stages: python -m training.rewriter WORK

It can be stopped, and goes on where it was. WORK keeps the adapters of every stage.
"""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from reticent.rewrite.card import CARD
from reticent.rewrite.engines import DEFAULT_MODEL
from reticent.stamp.config import PRESETS
from reticent.stamp.pipeline import author_stage, grpo_stage, sft_stage
from training.rewriter.authors import read_authors
from training.rewriter.pairs import FOLDERS
from training.rewriter.table import write_lessons

CONFIG = PRESETS["laptop"].changed(["sft.epochs=1", "grpo.sample=2160", "grpo.steps=360"])
# One for each folder of pairs. Free rewrites teach the most, and the close ones then teach restraint.
LEARNING_RATES = (8e-4, 8e-4, 6e-4, 6e-4)
_CONFIG_FILE, _WEIGHTS_FILE = "adapter_config.json", "adapter_model.safetensors"
_KEPT_SETTINGS = ("base_model_name_or_path", "peft_type", "task_type", "r", "lora_alpha")


def ship(adapter: Path, target: Path) -> None:
    """In 16 bits. The run's memory stays behind: it holds invented authors, and the default is broader."""
    target.mkdir(exist_ok=True)
    halved = {name: array.astype(np.float16) for name, array in load_file(adapter / _WEIGHTS_FILE).items()}
    save_file(halved, target / _WEIGHTS_FILE)
    (target / _WEIGHTS_FILE).chmod(0o644)
    settings = json.loads((adapter / _CONFIG_FILE).read_bytes())
    kept = {name: settings[name] for name in _KEPT_SETTINGS} | {"target_modules": sorted(settings["target_modules"])}
    (target / _CONFIG_FILE).write_text(json.dumps(kept, indent=1), encoding="utf-8")
    shutil.copyfile(adapter / CARD, target / CARD)


def main(work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    start = None
    for folder, learning_rate in zip(FOLDERS, LEARNING_RATES, strict=True):
        name = folder.name
        table, config = work / f"{name}.csv", CONFIG.changed([f"sft.learning_rate={learning_rate}"])
        write_lessons(folder, table)
        sft_stage(config, table, work / name, start)
        start = work / name
    authors = read_authors()
    author_stage(CONFIG, authors, work / "author")
    grpo_stage(CONFIG, authors, work / "author", start, work / "grpo")
    ship(work / "grpo", Path(DEFAULT_MODEL))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
