"""Presidio's batch analyzer on a CSV file's texts: python batch_presidio.py FILE BATCH_SIZE PROCESSES COPY COPIES"""

import csv
import sys
from pathlib import Path

from presidio_analyzer import BatchAnalyzerEngine
from presidio_baseline import build_analyzer

if __name__ == "__main__":
    batch_size, processes, copy, copies = map(int, sys.argv[2:])
    with Path(sys.argv[1]).open(encoding="utf-8", newline="") as file:
        texts = [row["text"] for row in csv.DictReader(file)][copy::copies]
    found = BatchAnalyzerEngine(build_analyzer()).analyze_iterator(texts, "en", batch_size, processes)
    assert len(found) == len(texts)
