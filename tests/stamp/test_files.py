import json
import pickle
import shutil
from pathlib import Path

import pytest

from reticent.errors import InputError
from reticent.rewrite.card import CARD, Card, read_card
from reticent.rewrite.prompt import BARE_VOICE, CHAT_VOICE
from reticent.settings import load_settings
from reticent.stamp.results import RewrittenText, read_pickle, rewrite_all
from reticent.stamp.runs import RunFolder, SavedResults, fingerprint

FIXTURES = Path(__file__).parent / "fixtures"


class Shouting:
    batch = 1

    def __init__(self, stop_at=None):
        self.seen, self.stop_at = [], stop_at

    def __call__(self, texts, seed):
        if texts[0] == self.stop_at:
            raise KeyboardInterrupt
        self.seen += texts
        return [RewrittenText(" " if text == "lost" else text.upper()) for text in texts]


def test_one_output_row_for_each_input_row(tmp_path, read):
    texts = ['a, "b"\nc', "", "lost", "é"]
    summary = rewrite_all(texts, Shouting, None, 0, tmp_path / "out.csv", as_pickle=True)
    assert read("out.csv") == [
        {"review": 'A, "B"\nC', "status": "ok"},
        {"review": "", "status": "failed: the text is empty"},
        {"review": "", "status": "failed: the rewrite was empty"},
        {"review": "É", "status": "ok"},
    ]
    assert (summary["rows"], summary["failed"]) == (4, 2)
    assert pickle.loads((tmp_path / "out.p").read_bytes()) == {"origin": texts, "synth": ['A, "B"\nC', "", "", "É"]}


@pytest.mark.parametrize(("settings", "redone"), [("old", ["c"]), ("new", ["a", "b", "c"])])
def test_generation_resumes_unless_the_settings_changed(tmp_path, read, settings, redone):
    output, texts, system = tmp_path / "out.csv", ["a", "b", "c"], Shouting()
    with pytest.raises(KeyboardInterrupt):
        rewrite_all(texts, lambda: Shouting(stop_at="c"), "old", 0, output)
    assert not output.exists()
    with SavedResults(output).path.open("a") as saved:
        saved.write('\n[1, "cut sh')
    rewrite_all(texts, lambda: system, settings, 0, output)
    assert (system.seen, [row["review"] for row in read("out.csv")]) == (redone, ["A", "B", "C"])
    assert list(tmp_path.iterdir()) == [output]


def test_every_setting_of_the_guard_can_be_fingerprinted(tmp_path):
    path, found = tmp_path / "reticent.toml", set()
    for line in ("", 'always_hide = ["Ada"]', '[contexts.club]\nshare = ["NAME"]', "[patterns]\nBADGE = ['B-1']"):
        path.write_text(line)
        found.add(fingerprint(load_settings(path)))
    assert len(found) == 4


def test_a_pickle_is_matched_by_text_so_that_omitted_rows_count_as_failed(tmp_path):
    path = tmp_path / "x.p"
    path.write_bytes(pickle.dumps({"origin": ["a\nb", "d", "d"], "synth": ["AB", "D1", "D2"]}))
    assert read_pickle(path, ["a\n\nb", "c", "d", "d"]) == ["AB", "", "D1", "D2"]
    with pytest.raises(InputError, match="2 originals that are not in the data set"):
        read_pickle(path, ["a b"])


def test_reading_a_pickle_runs_no_code(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return Path.mkdir, (tmp_path / "ran",)

    path = tmp_path / "x.p"
    for content in (pickle.dumps({"origin": [MakesFolder()], "synth": [""]}), pickle.dumps([1]), b"", b"junk"):
        path.write_bytes(content)
        with pytest.raises(InputError, match="Nothing in it was run"):
            read_pickle(path, ["a"])
    assert not (tmp_path / "ran").exists()


def test_a_run_resumes_from_its_newest_whole_checkpoint(tmp_path):
    run = RunFolder(tmp_path / "run", "data")
    run.start()
    for step in (9, 10, 11):
        (run.checkpoints / f"checkpoint-{step}").mkdir(parents=True)
    run.seal_checkpoint(9)
    run.seal_checkpoint(10)
    assert RunFolder(run.folder, "data").latest_checkpoint().name == "checkpoint-10"
    with pytest.raises(InputError, match="other data or settings"):
        RunFolder(run.folder, "other data")
    run.finish({"steps": 11})
    assert RunFolder(run.folder, "data").summary == {"steps": 11}
    assert not run.checkpoints.exists()


def test_a_run_does_not_take_over_a_folder(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(InputError, match="is not a training run"):
        RunFolder(tmp_path)


@pytest.mark.parametrize("voice", [CHAT_VOICE, BARE_VOICE], ids=["chat", "bare"])
def test_a_card_carries_the_rewriters_prompt(tmp_path, voice):
    Card("pieces", (voice,), "stylometric", "reticent").save(tmp_path)
    text = "Braces {stay} and so do {text} and {neighbour}."
    card = read_card(tmp_path)
    assert card.voices[0].messages(text, "Before {text}.") == voice.messages(text, "Before {text}.")
    assert card.voices[0].messages(text)[-1][1].endswith(text)
    assert card.is_chat == (voice is CHAT_VOICE)


def test_version_1_files_still_open(tmp_path):
    folder = Path(shutil.copytree(FIXTURES / "v1", tmp_path / "v1"))
    card = read_card(folder)
    assert (card.form, card.voices[0].messages("Hi.")) == ("pieces", (("system", "Reword."), ("user", "Text: Hi.")))
    assert RunFolder(folder, "data").summary == {"steps": 2}
    assert SavedResults(folder / "out.csv")["key"] == ["Hello.", "ok", 2, 1]


@pytest.mark.parametrize(
    ("change", "message"), [({"version": 2}, "newer reticent"), ({"voices": []}, "damaged"), ({"form": 3}, "damaged")]
)
def test_a_card_that_cannot_be_read(tmp_path, change, message):
    (tmp_path / CARD).write_text(json.dumps(json.loads((FIXTURES / "v1" / CARD).read_bytes()) | change))
    with pytest.raises(InputError, match=message):
        read_card(tmp_path)
