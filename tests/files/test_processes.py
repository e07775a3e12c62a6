"""Real workers, signals and clusters."""

import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")]
JOURNAL = Path(".out.csv.reticent-partial/journal")
# A user's detector runs inside the workers, so it can tell who they are, and kill one in the middle of its chunk.
WITNESS = """
import os, signal, sys, time

class Witness:
    def __init__(self):
        if "ray" in sys.modules and sys.modules["ray"].is_initialized():
            with open({log!r}, "a") as log:
                print(os.getpid(), sys.modules["ray"].get_runtime_context().get_node_id(), file=log)
            # A job this small would be over before the other node's worker has started.
            for _ in range(3000):
                if len({{line.split()[1] for line in open({log!r})}}) >= len(sys.modules["ray"].nodes()):
                    break
                time.sleep(0.1)

    def detect(self, text):
        if "user600@" in text and os.path.exists({fuse!r}):
            os.remove({fuse!r})
            os.kill(os.getpid(), signal.SIGKILL)
        return []
"""
# Holds each worker at its very start, until the test has sent its signal.
SLOW_START = """
import os, sys, time

if "--multiprocessing-fork" in sys.orig_argv:
    open({starting!r}, "w").close()
    while not os.path.exists({sent!r}):
        time.sleep(0.01)
"""


@pytest.fixture
def unbroken(cleaned, tmp_path, monkeypatch):
    """What one process writes for in.csv."""
    Path("witness.py").write_text(WITNESS.format(log=str(tmp_path / "log"), fuse=str(tmp_path / "fuse")))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    noise = random.Random(0).randbytes  # so that the rows fill several of Ray's blocks
    rows = "".join(
        f"{n:05},5550{n % 700},Mail user{n}@example.org,{noise(30).hex()},{noise(30).hex()}\n" for n in range(900)
    )
    return cleaned("in.csv", "id,phone,text,code,key\n" + rows)


def start(*options, **more):
    command = [sys.executable, "-m", "reticent", "batch", "in.csv", "-o", "out.csv", *options]
    environment = os.environ | {"RETICENT_DETECTORS": "witness:Witness"}
    environment["PYTHONDONTWRITEBYTECODE"] = "1"  # On a full disk, Python would leave cut-off bytecode behind.
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=environment, **more)


def finish(job, status=0):
    try:
        _, error = job.communicate(timeout=500)  # also waits for any worker that still holds the pipes
    finally:
        job.terminate()
    assert job.returncode == status, error
    assert "Traceback" not in error
    return error


def wait_for_progress(job):
    size = JOURNAL.stat().st_size if JOURNAL.exists() else 100
    while not JOURNAL.exists() or JOURNAL.stat().st_size <= size:
        assert job.poll() is None, job.stderr.read()
        time.sleep(0.01)


def test_a_job_survives_a_full_disk_ctrl_c_a_kill_and_a_dead_worker(unbroken):
    import resource

    job = start("--workers", "2", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000)))
    assert "disk is full" in finish(job, 1)
    job = start("--workers", "2", start_new_session=True)
    wait_for_progress(job)
    os.killpg(job.pid, signal.SIGINT)
    assert "interrupted" in finish(job, 1)
    job = start("--workers", "2")
    wait_for_progress(job)
    job.kill()
    finish(job, -signal.SIGKILL)
    Path("fuse").touch()
    assert "a worker was killed" in finish(start("--workers", "2"), 1)
    assert not Path("out.csv").exists()
    assert "going on from" in finish(start("--workers", "2"))
    assert Path("out.csv").read_text() == unbroken


def test_ctrl_c_is_quiet_while_a_worker_starts(unbroken, tmp_path):
    starting, sent = tmp_path / "starting", tmp_path / "sent"
    Path("sitecustomize.py").write_text(SLOW_START.format(starting=str(starting), sent=str(sent)))
    job = start("--workers", "2", start_new_session=True)
    while not starting.exists():
        assert job.poll() is None, job.stderr.read()
        time.sleep(0.01)
    os.killpg(job.pid, signal.SIGINT)
    sent.touch()
    assert "interrupted" in finish(job, 1)


def test_ray_local_writes_the_same(unbroken):
    finish(start("--ray", "local", "--workers", "1"))
    assert Path("out.csv").read_text() == unbroken
    assert len(Path("log").read_text().splitlines()) == 1  # the models were loaded once


def test_two_nodes_write_the_same_though_a_worker_is_killed(unbroken):
    command = [sys.executable, Path(__file__).with_name("ray_cluster.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as cluster:
        address = cluster.stdout.readline().strip()
        assert address.startswith("127.0.0.1:")
        Path("fuse").touch()
        finish(start("--ray", address))
    assert not Path("fuse").exists()
    assert Path("out.csv").read_text() == unbroken
    processes, nodes = zip(*map(str.split, Path("log").read_text().splitlines()), strict=True)
    assert (len(set(nodes)), set(Counter(processes).values())) == (2, {1})


@pytest.mark.parametrize("workers", ["--workers 2", "--workers 1 --ray local"])
def test_no_code_from_the_current_folder_runs(workers, cli, tmp_path):
    Path("in.csv").write_text("id,email\n1,ana@example.org\n")
    for module in ("signal", "argparse", "multiprocessing", "regex", "numpy", "onnxruntime"):
        Path(f"{module}.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'a').write({module!r})")
    command = [sys.executable, "-m", "reticent", "batch", "in.csv", "-o", "out.csv", *workers.split()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert not Path("ran").exists(), Path("ran").read_text()
    assert done.returncode == 0, done.stderr
    assert "[EMAIL_" in Path("out.csv").read_text()
