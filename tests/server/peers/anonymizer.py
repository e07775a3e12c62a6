"""Answers /anonymize and /deanonymize bodies with Presidio's own library, in an environment that has it."""

import json
import sys

from presidio_anonymizer import AnonymizerEngine, DeanonymizeEngine
from presidio_anonymizer.entities import OperatorConfig, OperatorResult, RecognizerResult


def answer(body):
    given = body.get("anonymizers") or body.get("deanonymizers") or {}
    operators = {entity: OperatorConfig.from_json(operator) for entity, operator in given.items()}
    if "analyzer_results" in body:
        results = list(map(RecognizerResult.from_json, body["analyzer_results"]))
        return AnonymizerEngine().anonymize(body["text"], results, operators)
    results = list(map(OperatorResult.from_json, body["anonymizer_results"]))
    return DeanonymizeEngine().deanonymize(body["text"], results, operators)


print(json.dumps([json.loads(answer(body).to_json()) for body in json.load(sys.stdin)]))
