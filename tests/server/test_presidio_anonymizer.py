"""Presidio's anonymizer routes."""

import hashlib
import random

import pytest

TEXT, SALT, KEY = "🎉 Ask Renée now", "sixteen bytes ok", "a 16-byte secret"
NAME = {"start": 6, "end": 11, "score": 0.8, "entity_type": "PERSON"}


def result(start, end, entity="A", score=0.5):
    return {"start": start, "end": end, "entity_type": entity, "score": score}


def asked(operator, text=TEXT, results=(NAME,)):
    return {"text": text, "analyzer_results": list(results), "anonymizers": {"DEFAULT": operator}}


def to_decrypt(encrypted, key=KEY):
    operators = {"DEFAULT": {"type": "decrypt", "key": key}}
    return {"text": encrypted["text"], "anonymizer_results": encrypted["items"], "deanonymizers": operators}


@pytest.mark.parametrize(
    ("operator", "expected"),
    [
        ({"type": "replace"}, "<PERSON>"),
        ({"type": "replace", "new_value": "Kim"}, "Kim"),
        ({"type": "redact"}, ""),
        ({"type": "keep"}, "Renée"),
        ({"type": "mask", "masking_char": "*", "chars_to_mask": 2, "from_end": True}, "Ren**"),
        ({"type": "mask", "masking_char": "*", "chars_to_mask": 99, "from_end": False}, "*****"),
        ({"type": "hash", "salt": SALT}, hashlib.sha256(f"Renée{SALT}".encode()).hexdigest()),
        ({"type": "hash", "hash_type": "sha512", "salt": SALT}, hashlib.sha512(f"Renée{SALT}".encode()).hexdigest()),
    ],
    ids=lambda value: value["type"] if isinstance(value, dict) else "",
)
def test_each_operator(server, operator, expected):
    item = {**NAME, "end": 6 + len(expected), "text": expected, "operator": operator["type"]}
    reply = server.http.post("/anonymize", json=asked(operator))
    assert reply.json() == {"text": f"🎉 Ask {expected} now", "items": [item]}


def test_without_a_salt_equal_values_hash_differently(server):
    reply = server.http.post("/anonymize", json=asked({"type": "hash"}, "ab,ab", [result(0, 2), result(3, 5)]))
    assert len(set(reply.json()["text"].split(","))) == 2


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        pytest.param([], "one two\ue000six", id="nothing"),
        pytest.param([result(0, 5), result(2, 7)], "<A>\ue000six", id="one-type-overlaps"),
        pytest.param([result(0, 7), result(4, 7, "B", 1)], "<A>\ue000six", id="inside"),
        pytest.param([result(0, 3, "B", 1), result(0, 3)], "<B> two\ue000six", id="same-range"),
        pytest.param([result(0, 3), result(4, 7), result(8, 11)], "<A>\ue000<A>", id="only-spaces-join"),
        pytest.param([result(0, 5), result(2, 7, "B")], "<A><B>\ue000six", id="two-types-overlap"),
    ],
)
def test_conflicts(server, results, expected):
    reply = server.http.post("/anonymize", json={"text": "one two\ue000six", "analyzer_results": results})
    assert reply.json()["text"] == expected


def test_only_the_right_key_decrypts(server):
    encrypted = server.http.post("/anonymize", json=asked({"type": "encrypt", "key": KEY})).json()
    assert "Ren" not in encrypted["text"]
    assert server.http.post("/deanonymize", json=to_decrypt(encrypted)).json()["text"] == TEXT
    assert server.http.post("/deanonymize", json=to_decrypt(encrypted, KEY.upper())).status_code == 500


@pytest.mark.parametrize(
    ("body", "status"),
    [
        pytest.param({}, 400, id="empty"),
        pytest.param(asked({"type": "custom"}), 400, id="custom"),
        pytest.param({"text": TEXT}, 422, id="no-results"),
        pytest.param(asked({"type": "redact"}, results=[result(6, 99)]), 422, id="past-the-end"),
        pytest.param(asked({"type": "redact"}, results=[result(6, 2)]), 422, id="backwards"),
        pytest.param(asked({"type": "redact"}, results=[{"start": 1, "end": 2}]), 422, id="no-type"),
        pytest.param(asked({"type": "shred"}), 422, id="operator"),
        pytest.param(asked({"type": "mask", "masking_char": "**", "chars_to_mask": 1}), 422, id="mask"),
        pytest.param(asked({"type": "hash", "salt": "short"}), 422, id="salt"),
        pytest.param(asked({"type": "encrypt", "key": "Renée"}), 422, id="key"),
    ],
)
def test_errors_have_presidios_status_and_quote_nothing(server, body, status):
    reply = server.http.post("/anonymize", json=body)
    assert (reply.status_code, list(reply.json())) == (status, ["error"])
    assert "Ren" not in reply.text


@pytest.mark.slow
def test_presidios_library_decrypts_ours_and_we_decrypt_its(server, peer):
    keys = [KEY, "é" * 12, KEY * 2]
    bodies = [asked({"type": "encrypt", "key": key}, results=[result(0, 1), NAME]) for key in keys]
    ours = [server.http.post("/anonymize", json=body).json() for body in bodies]
    answers = peer("anonymizer", [*map(to_decrypt, ours, keys), *bodies])
    assert [answer["text"] for answer in answers[:3]] == [TEXT] * 3
    for body in map(to_decrypt, answers[3:], keys):
        assert server.http.post("/deanonymize", json=body).json()["text"] == TEXT


@pytest.mark.slow
def test_random_requests_get_the_answer_of_presidios_library(server, peer):
    draw, bodies = random.Random(0), []
    operators = [{"type": "replace"}, {"type": "redact"}, {"type": "keep"}, {"type": "hash", "salt": SALT}]
    operators.append({"type": "mask", "masking_char": "#", "chars_to_mask": 2, "from_end": True})
    for _ in range(300):
        places = [(start, start + draw.randint(1, 6)) for start in draw.choices(range(18), k=draw.randint(1, 4))]
        results = [result(*place, draw.choice("AB"), draw.choice([0.4, 0.9])) for place in places]
        bodies.append(asked(draw.choice(operators), "".join(draw.choices("ab é ", k=24)), results))
    for body, expected in zip(bodies, peer("anonymizer", bodies), strict=True):
        assert server.http.post("/anonymize", json=body).json() == expected, body
