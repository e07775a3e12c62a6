"""Presidio's default analyzer, offline. It needs presidio-analyzer and spaCy's en_core_web_lg, and not reticent.

As a program, it reads a JSON list of texts and prints a JSON list of their spans, under our type names.
"""

import json
import sys
from typing import Any

TYPES = {
    "PERSON": "NAME", "PHONE_NUMBER": "PHONE", "EMAIL_ADDRESS": "EMAIL", "DATE_TIME": "DATE", "IP_ADDRESS": "IP",
    "US_SSN": "SSN", "IBAN_CODE": "IBAN",
}  # fmt: skip


def build_analyzer() -> Any:
    import tldextract
    from presidio_analyzer import AnalyzerEngine

    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)  # or it downloads a suffix list
    return AnalyzerEngine()


if __name__ == "__main__":
    analyzer = build_analyzer()
    found = (analyzer.analyze(text, language="en") for text in json.load(sys.stdin))
    print(
        json.dumps([[[r.start, r.end, TYPES.get(r.entity_type, r.entity_type)] for r in results] for results in found])
    )
