"""Fuzz one parser, guided by coverage: pip install atheris && python -m tests.fuzz.run TARGET SECONDS

An input that fails is saved in the current folder. Mend the fault, and add the case to test_found.py.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris


def main(name, seconds):
    with atheris.instrument_imports(include=["reticent"]):
        from .targets import TARGETS

    target = {target.__name__: target for target in TARGETS}[name]

    def attempt(data):
        with TemporaryDirectory() as folder:
            target(data, Path(folder))

    with TemporaryDirectory() as corpus, TemporaryDirectory() as config:
        os.environ.update(RETICENT_CONFIG_DIR=config, RETICENT_VAULT_KEY="only for fuzzing")
        for number, example in enumerate(TARGETS[target]):
            Path(corpus, str(number)).write_bytes(example)
        limits = [f"-max_total_time={seconds}", "-max_len=1024", "-timeout=60", f"-artifact_prefix={name}-"]
        atheris.Setup([sys.argv[0], corpus, *limits], attempt)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
