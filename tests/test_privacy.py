"""What a whole process does beside its output."""

import os
import subprocess
import sys

TEXT = "I'm Dana Reyes, a diabetic nurse in Tucson. Call 303-555-0147, password: hunter22"
PERSONAL = (b"Reyes", b"diabetic", b"Tucson", b"555-0147", b"hunter22")
PROGRAM = """
import logging, os, sys

sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo", "socket.sendto") and os._exit(9))
logging.basicConfig(level=logging.DEBUG)
from reticent.cli import main

text = sys.stdin.read()
with open("../in.csv", "w") as file:
    file.write(f'note\\n"{text}"\\n')
good = [
    ["detect", text],
    ["minimize", "--task", "auto", "--vault", "v", "--redaction", "surrogate", text],
    ["minimize", "--request", "Which table would you like?", text],
    ["restore", "--vault", "v", text],
    ["policy", "teach", "--task", "find a recipe", "--hide", "diabetic", text],
    ["rewrite", "--effort", "rules", text],
    ["batch", "../in.csv", "-o", "out.csv", "--context", "public", "--vault", "v", "--workers", "1"],
]
bad = [
    ["minimize", "--hide", text, text],
    ["minimize", *text.split()],
    [text],
    ["restore", "--vault", "../in.csv", text],
    ["policy", "teach", "--context", "bank", "--needed", "hunter22", text],
    ["policy", "train", "--dataset", "../in.csv"],
]


def status(command):
    try:
        return main(command)
    except SystemExit as stop:
        return stop.code


assert [status(command) for command in good + bad] == [0] * len(good) + [2] * len(bad)
"""


def test_nothing_connects_and_no_text_reaches_a_log_an_error_or_a_file(tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    places = {"TMPDIR": str(home), "HOME": str(home), "RETICENT_CONFIG_DIR": str(home / "config")}
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM], input=TEXT.encode(), cwd=home, env=os.environ | places, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    files = [path for path in home.rglob("*") if path.is_file()]
    assert {"v", "out.csv", "personal.safetensors"} <= {path.name for path in files}
    written = done.stderr + b"".join(path.read_bytes() for path in files)
    assert [value for value in PERSONAL if value in written] == []
