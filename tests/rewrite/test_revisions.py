"""Downloads name a revision."""

import re
from dataclasses import asdict

import pytest

from reticent.errors import InputError
from reticent.models import downloads as hub
from reticent.models.revisions import REVISIONS
from reticent.rewrite.engines import CHAT_MODEL, DEFAULT_MODEL
from reticent.rewrite.networks.weights import base_of, cached_as
from reticent.rewrite.nli import NLI_MODEL
from reticent.stamp.config import PRESETS
from reticent.stamp.evaluate.baselines import BASELINES


def hub_ids(settings):
    for value in settings.values():
        if isinstance(value, dict):
            yield from hub_ids(value)
        elif isinstance(value, str) and "/" in value:
            yield value


@pytest.mark.parametrize(
    "model",
    sorted(
        {
            base_of(DEFAULT_MODEL),
            CHAT_MODEL,
            NLI_MODEL,
            *hub_ids(asdict(PRESETS["laptop"])),
            *hub_ids(asdict(PRESETS["tiny"])),
        }
    ),
)
def test_a_default_model_is_pinned_to_a_commit(model):
    assert re.fullmatch("[0-9a-f]{40}", hub.locate(model).revision)


def test_the_table_lists_the_published_models():
    published = {name: baseline.published_model for name, baseline in BASELINES.items()}
    assert {*hub_ids(asdict(PRESETS["paper"])), *hub_ids(published)} <= set(REVISIONS)


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        pytest.param(NLI_MODEL, (NLI_MODEL, REVISIONS[NLI_MODEL]), id="pinned"),
        pytest.param(f"{NLI_MODEL}@main", (NLI_MODEL, "main"), id="the-user-overrules-the-table"),
        pytest.param("owner/name@v1.2", ("owner/name", "v1.2"), id="the-users-own"),
        pytest.param("owner/name", ("owner/name", None), id="no-revision"),
    ],
)
def test_the_hub_is_asked_for_the_revision(model, expected, monkeypatch):
    asked = []

    def answer(result):
        return lambda repository, *_, revision: asked.append((repository, revision)) or result

    monkeypatch.setattr("huggingface_hub.list_repo_files", answer([]))
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", answer(None))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", answer("snapshot/config.json"))
    hub.list_files(model)
    hub.fetch(model, ["config.json"])
    assert asked == [expected] * 3


def test_a_folder_may_have_an_at_sign_in_its_name(tmp_path):
    (tmp_path / "model@2").mkdir()
    assert hub.locate(str(tmp_path / "model@2")) == (str(tmp_path / "model@2"), None)


@pytest.mark.parametrize("model", ["owner/name@", "owner/name@../other", "owner/name@a@b"])
def test_a_malformed_revision_is_refused(model):
    with pytest.raises(InputError, match="nor a hub id"):
        hub.locate(model)


def test_each_revision_is_converted_apart():
    assert len({cached_as(model, "gguf") for model in (CHAT_MODEL, f"{CHAT_MODEL}@main")}) == 2


@pytest.mark.slow
@pytest.mark.parametrize("model", [model for model, revision in REVISIONS.items() if revision])
def test_the_hub_has_the_pinned_commit(model):
    assert hub.fetch(model, ["config.json"]).name == REVISIONS[model]
