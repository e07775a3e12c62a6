"""A short, seeded run of every fuzz target, without coverage to guide it."""

import random

import pytest

from .targets import TARGETS

_PARTS = [bytes([byte]) for byte in b"[]{}<>\\\"',;:|=&%_-@. \n\r\t\x000"] + ["é".encode(), "\u200b".encode(), b"\xff"]


def variations(examples, count):
    dice = random.Random(0)
    yield from examples
    for _ in range(count):
        data = dice.choice(examples)
        for _ in range(dice.randint(1, 5)):
            at, other = dice.randint(1, len(data)), dice.randrange(len(data))
            new = dice.choice([b"", dice.choice(_PARTS), data[other : other + dice.randrange(12)], dice.randbytes(1)])
            data = data[:at] + new + data[at + dice.randrange(3) :]
        yield data


@pytest.mark.parametrize("target", TARGETS)
def test_a_parser_keeps_its_promise_on_damaged_input(target, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("RETICENT_VAULT_KEY", "only for fuzzing")
    for data in variations(TARGETS[target], 100):
        target(data, tmp_path_factory.mktemp("fuzz"))
