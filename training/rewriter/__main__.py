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
from training.rewriter.table import write_lessons

CONFIG = PRESETS["laptop"].changed(["sft.epochs=1"])
# The adapter that each folder of pairs gives. Free rewrites teach the most, and close ones then teach restraint.
STAGES = {"free": "pairs", "sft": "close"}
# A run this short is noisy: one grows bold and careless, and the other timid. Their mean is better than either.
GRPO_RUNS = {"bold": [], "careful": ["reward.wording=6", "reward.style=2", "grpo.steps=30", "grpo.sample=660"]}
_CONFIG_FILE, _WEIGHTS_FILE = "adapter_config.json", "adapter_model.safetensors"
_KEPT_SETTINGS = ("base_model_name_or_path", "peft_type", "task_type", "r", "lora_alpha")


def ship(adapters: list[Path], target: Path) -> None:
    """Their mean in 16 bits. A run's memory stays behind: it holds invented authors, and the default is broader."""
    target.mkdir(exist_ok=True)
    adapter, runs = adapters[0], [load_file(folder / _WEIGHTS_FILE) for folder in adapters]
    means = {name: np.mean([run[name] for run in runs], axis=0).astype(np.float16) for name in runs[0]}
    save_file(means, target / _WEIGHTS_FILE)
    (target / _WEIGHTS_FILE).chmod(0o644)
    settings = json.loads((adapter / _CONFIG_FILE).read_bytes())
    kept = {name: settings[name] for name in _KEPT_SETTINGS} | {"target_modules": sorted(settings["target_modules"])}
    (target / _CONFIG_FILE).write_text(json.dumps(kept, indent=1), encoding="utf-8")
    shutil.copyfile(adapter / CARD, target / CARD)


def main(work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    start = None
    for name, lessons in STAGES.items():
        write_lessons(Path(__file__).parent / lessons, work / f"{lessons}.csv")
        sft_stage(CONFIG, work / f"{lessons}.csv", work / name, start)
        start = work / name
    authors = read_authors()
    author_stage(CONFIG, authors, work / "author")
    for name, settings in GRPO_RUNS.items():
        print(name, grpo_stage(CONFIG.changed(settings), authors, work / "author", work / "sft", work / name))
    ship([work / name for name in GRPO_RUNS], Path(DEFAULT_MODEL))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
