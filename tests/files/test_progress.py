"""What a log is told of a job's progress."""

import time

import pytest

from reticent.cli.batch_report import Progress


@pytest.mark.parametrize(("rewriting", "seconds", "is_said"), [(False, 6, True), (True, 6, False), (True, 31, True)])
def test_a_rewrite_is_estimated_only_after_its_slow_start(monkeypatch, capsys, rewriting, seconds, is_said):
    progress = Progress(rewriting, quiet=False)
    progress.start(0, 100)
    later = time.monotonic() + seconds
    monkeypatch.setattr(time, "monotonic", lambda: later)
    progress.advance(50)
    assert ("50% done" in capsys.readouterr().err) == is_said
