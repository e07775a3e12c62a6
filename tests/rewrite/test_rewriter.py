"""The rewriter's own logic, with scripted answers in place of a model."""

import json
import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from packaging.requirements import Requirement

from reticent import InputError, ReticentError
from reticent.rewrite.card import SLOT, Card, Voice
from reticent.rewrite.draft import Order
from reticent.rewrite.engines import DEFAULT_MODEL, load_local_engine
from reticent.rewrite.style.encoders import load_encoder
from reticent.rewrite.style.memory import StyleMemory

TEXT = "i cant find the cheap tickets that we bought for the show!!"
BY_RULES = "I cannot find the cheap tickets that we bought for the show."
GOOD = "Our low-cost concert tickets are nowhere to be found by me."
TIMID = "I cannot find the cheap tickets we bought for the show."
SYNONYMS = "I cannot locate the inexpensive passes that we purchased for the concert."
UNFAITHFUL = "Our cat and I do not like warm milk and fish."


def test_a_faithful_candidate_is_used(scripted):
    result = scripted(GOOD)[0].rewrite(TEXT)
    assert (result.text, result.warnings, result.pairs) == (GOOD, (), ((TEXT, GOOD),))
    assert (result.scores.pieces, result.scores.fallbacks) == (1, 0)
    assert result.scores.style_distance > 0
    assert "tickets" not in repr(result)


@pytest.mark.parametrize("answers", [(TIMID, GOOD), (GOOD, TIMID)])
def test_the_candidate_farther_from_the_source_wins(scripted, answers):
    assert scripted(*answers, effort="thorough")[0].rewrite(TEXT).text == GOOD


def test_effort_sets_how_long_it_looks(scripted):
    (quick, quick_engine), (balanced, balanced_engine) = scripted(TIMID, GOOD, effort="quick"), scripted(TIMID, GOOD)
    assert (quick.rewrite(TEXT).text, len(quick_engine.requests)) == (TIMID, 1)
    assert (balanced.rewrite(TEXT).text, len(balanced_engine.requests)) == (GOOD, 4)


def test_the_checker_sees_the_boldest_candidate_first_and_none_after_one_passes(scripted):
    rewriter, _ = scripted(TIMID, UNFAITHFUL, GOOD)
    assert rewriter.rewrite(TEXT).text == GOOD
    assert TIMID not in rewriter._checker.asked


def test_a_timid_candidate_is_used_where_the_bold_one_is_doubted(scripted):
    assert scripted(UNFAITHFUL, TIMID)[0].rewrite(TEXT).text == TIMID


def test_pressure_rises_after_a_copy_and_falls_after_a_changed_fact(scripted):
    rewriter, engine = scripted(BY_RULES, GOOD.replace("Our", "Our 2"), GOOD, effort="quick")
    assert rewriter.rewrite(TEXT).text == GOOD
    first, second, third = (request.pressure for request in engine.requests)
    assert first < second > third


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (BY_RULES, "kept the style"),
        (SYNONYMS, "kept the style"),
        (None, "did not finish"),
        ("", "speaking"),
        (UNFAITHFUL, "changed the meaning"),
    ],
)
def test_without_a_good_candidate_the_rules_are_used_and_it_says_so(scripted, answer, fault):
    result = scripted(answer)[0].rewrite(TEXT)
    assert (result.text, result.scores.fallbacks) == (BY_RULES, 1)
    assert fault in result.warnings[0]
    with pytest.raises(ReticentError, match=fault):
        scripted(answer, strict=True)[0].rewrite(TEXT)


def test_an_unchanged_text_is_never_passed_off_as_rewritten(scripted, rules):
    assert "exactly as you wrote it" in scripted(BY_RULES)[0].rewrite(BY_RULES).warnings[0]
    assert "changed nothing" in rules.rewrite(BY_RULES).warnings[0]
    with pytest.raises(ReticentError, match="nothing to change"):
        scripted(effort="rules", strict=True)[0].rewrite(BY_RULES)


REPORT = "Send the bill from 2024-03-05 for project Bluebird to ada@example.org right away."


def reword_report(request):
    tags = [word.strip(".") for word in request.source.split() if word.startswith("[")]
    return f"Immediately mail this project invoice: {', '.join(tags)}."


@pytest.mark.parametrize("redaction", ["placeholder", "keyed", "surrogate"])
def test_the_model_sees_neither_hidden_nor_kept_values(scripted, redaction):
    rewriter, engine = scripted(reword_report)
    result = rewriter.rewrite(REPORT, keep=["DATE", "bluebird"], redaction=redaction)
    seen = str([request.messages for request in engine.requests])
    assert not any(value in seen for value in ("@", "2024", "Bluebird"))
    assert "ada@example.org" not in result.text
    assert ("[EMAIL_" in result.text) == (redaction != "surrogate")
    expected = "Immediately mail this project invoice: 2024-03-05, Bluebird, ada@example.org."
    assert result.vault.restore(result.text) == expected


def test_what_a_context_shared_stays_letter_for_letter(guard, rules):
    text = "pls call me on (415) 555-0198!! my card is 4111 1111 1111 1111"
    result = rules.rewrite_minimized(text, guard.minimize(text, context="restaurant"))
    assert result.text == "Please call me on (415) 555-0198. My card is [CREDIT_CARD_1]"


def test_keep_takes_a_list_of_types_and_a_value_with_a_comma(rules):
    text = "It was sent to ada@example.org on 2024-03-05."
    assert rules.rewrite(text, keep=["DATE, EMAIL"]).text == text
    assert rules.rewrite("i said no, dont", keep=["no, dont"]).text == "I said no, dont"


def test_a_mistyped_keep_is_reported(rules):
    assert "Kept value 1" in rules.rewrite(REPORT, keep=["DAET"]).warnings[0]


def test_marks_cannot_smuggle_data_past_the_guard_or_come_from_the_model(scripted, rules):
    assert rules.rewrite("Mail аdа@exаmple\u200b.org").text == "Mail [EMAIL_1]"
    assert scripted(GOOD.replace("concert", "cоn\u200bcert"))[0].rewrite(TEXT).text == GOOD


def test_layout_keeps_its_shape(rules):
    layout = "# {0}\n\n{0}\n\n- {0}\n  - [x] {0}\n1. {0}\n\n> i dont\n\n| {0} | 12 |\n|---|---|\n\n{1}\n\nEnd\n\n{2}\n"
    code = "```python\nif dont:  \n\n    i = 1 !!\n```", "    cant = u"
    result = rules.rewrite(layout.format("i dont mind", *code))
    assert result.text == layout.format("I do not mind", *code).replace("  \n", "\n")
    assert "Code blocks" in result.warnings[-1]


@pytest.mark.parametrize(
    "text",
    ["(i) First\n(ii) Second", "Item\tCount\nApples\t3", "Use --force here", "Take $$u...i$$", "See [NAME_١] here"],
    ids=["roman-list", "tab-columns", "flag", "formula", "nearly-a-placeholder"],
)
def test_what_is_not_prose_is_left_alone(rules, text):
    assert rules.rewrite(text).text == text


def test_a_long_text_is_rewritten_to_its_end_with_progress(scripted):
    steps = []
    result = scripted(GOOD)[0].rewrite(" ".join([TEXT] * 60), progress=lambda *step: steps.append(step))
    assert result.text == " ".join([GOOD] * 60)
    assert steps == [(done, 60) for done in range(61)]


@settings(max_examples=60)
@given(st.text(st.sampled_from("ai .!?,\n-*#>|`\"'[]_1\u200bа😀"), max_size=60))
def test_any_text_comes_back_without_marks(rules, text):
    assert not set(rules.rewrite(text).text) & {"\u200b", "а"}


def test_another_language_is_refused(rules):
    with pytest.raises(InputError, match="English"):
        rules.rewrite("Ich bin nicht sicher, und das ist ein Problem für meine Arbeit im Büro.")


def test_a_seed_repeats_the_requests_in_any_thread(scripted):
    def seeds(seed):
        rewriter, engine = scripted(BY_RULES, seed=seed)
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(rewriter.rewrite, [TEXT] * 4))
        return sorted(request.seed for request in engine.requests)

    assert seeds(1) == seeds(1) != seeds(2)
    assert seeds(None) != seeds(None)


FORMAL = "It must be noted, however, that the committee was unable to reach a decision; nevertheless, it will return."
CHATTY = "omg i sooo dont know... its like, whatever lol!!! u know?"


@pytest.mark.parametrize("crowd", [FORMAL, CHATTY], ids=["formal", "chatty"])
def test_the_memory_picks_among_an_adapters_voices_and_none_of_its_words_are_shown(scripted, tmp_path, crowd):
    voices = {text: Voice((("user", f"{len(text)}: {SLOT}"),), (text,)) for text in (FORMAL, CHATTY)}
    Card("pieces", tuple(voices.values()), "stylometric", "reticent").save(tmp_path)
    rewriter, engine = scripted(GOOD, model=tmp_path, memory=StyleMemory.build([crowd + " Zanzibar"], load_encoder()))
    rewriter.rewrite(BY_RULES)
    assert engine.requests[0].messages == voices[crowd].messages(BY_RULES)


@pytest.mark.parametrize(("model", "expected"), [(None, GOOD), (DEFAULT_MODEL, BY_RULES)], ids=["chat", "bart"])
def test_bart_must_meet_a_higher_bar_than_a_chat_model(scripted, model, expected):
    rewriter, _ = scripted(GOOD, model=model)
    rewriter._checker.sureness = lambda source, candidate: 0.8
    assert rewriter.rewrite(TEXT).text == expected


def test_the_shipped_model_gets_the_sentence_before_a_short_piece_in_its_first_try(scripted):
    long = (
        "we had been waiting at the gate for the whole of the afternoon, and not one of the staff came to tell us why."
    )
    rewriter, engine = scripted(None, model=DEFAULT_MODEL, effort="quick")
    rewriter.rewrite(f"{long} Stuck there like that until very late.")
    turns = [[content[:5] for _, content in request.messages] for request in engine.requests]
    assert turns == [["We ha"]] * 4 + [["We ha", "Stuck"]] + [["Stuck"]] * 3


def test_own_writing_turns_the_choice_away_from_its_habits(scripted):
    honest = "Honestly, our low-cost concert tickets are nowhere to be found by me."
    frank = "Frankly, our low-cost concert tickets are nowhere to be found by me."
    for habit, expected in (("Honestly", frank), ("Frankly", honest)):
        mine = [f"{habit}, it rained. {habit}, it was cold."]
        rewriter, engine = scripted(honest, frank, effort="thorough", mine=mine)
        assert rewriter.rewrite(TEXT).text == expected
        assert engine.requests[0].habits == {habit.lower()}


def test_a_frequent_term_is_no_pet_word(scripted):
    rewriter, engine = scripted(GOOD, mine=["The tickets were really dear. The tickets were really lost."])
    rewriter.rewrite(TEXT)
    assert engine.requests[0].habits == {"really"}


def test_command_prints_the_text_and_keeps_the_rest_on_standard_error(cli):
    status, out, err = cli("rewrite", "--effort", "rules", "--explain", stdin=TEXT + "\n")
    assert (status, out) == (0, BY_RULES + "\n")
    assert all(part in err for part in ("- i cant find", "+ I cannot find", "Style distance", "outlier", "own words"))


def test_command_explains_the_risk_before_and_after(cli, scripted, script, monkeypatch):
    monkeypatch.setattr("reticent.rewrite.rewriter.load_local_engine", lambda *_: script(GOOD))
    status, out, err = cli("rewrite", TEXT, "--explain", "--json")
    assert (status, json.loads(out)["text"]) == (0, GOOD)
    assert json.loads(out)["risk"]["after"]["risk"] == pytest.approx(0.98 / 0.99)
    assert "Attribute-inference risk     0.99 -> 0.99" in err


def test_flags_outrank_variables_which_outrank_the_file(cli, monkeypatch):
    Path("own.toml").write_text('[rewrite]\neffort = "rules"\nmemory = "from-file"\n')
    monkeypatch.setenv("RETICENT_CONFIG", "own.toml")
    assert "from-file" in cli("rewrite", TEXT).err
    monkeypatch.setenv("RETICENT_REWRITE_MEMORY", "from-variable")
    assert "from-variable" in cli("rewrite", TEXT).err
    assert "from-flag" in cli("rewrite", TEXT, "--memory", "from-flag").err


@pytest.mark.parametrize(
    ("arguments", "settings_file", "message"),
    [
        (["--memory", "missing"], "", "does not exist"),
        (["--memory", "reticent.toml"], "", "damaged"),
        (["--model", "reticent.toml"], "", "damaged"),
        (["--model", "missing.gguf"], "", "not an existing file"),
        (["--model", "."], "", "no safetensors weights"),
        (["--mine", "missing.txt"], "", "cannot read"),
        (["--mine", TEXT * 9], "", "before --mine"),
        (["--mine", "reticent.toml", os.devnull], "", "is empty"),
        (["--engine", "other"], "", "unknown engine"),
        (["--endpoint", "localhost:80"], "", "must be a URL"),
        (["--endpoint", "https://llm.invalid/v1"], "", "--allow-remote"),
        (["--endpoint", "http://localhost.invalid"], "", "--allow-remote"),
        ([], "allow_remote = true", "unknown setting"),
        ([], 'seed = "one"', "whole number"),
    ],
)
def test_command_names_bad_input_and_prints_no_text(cli, arguments, settings_file, message):
    Path("reticent.toml").write_text(f"[rewrite]\n{settings_file}\n")
    status, out, err = cli("rewrite", TEXT, *arguments)
    assert (status, out) == (2, "")
    assert message in err
    assert "tickets" not in err


def test_a_cpu_without_avx2_gets_an_error_instead_of_a_crash(cli, monkeypatch):
    Path("cpuinfo").write_text("processor\t: 0\nflags\t\t: fpu sse2 avx\n")
    monkeypatch.setattr("reticent.machine._CPU_INFO", Path("cpuinfo"))
    status, out, err = cli("rewrite", TEXT, "--model", "cpuinfo")
    assert (status, out, "AVX2" in err) == (1, "", True)


def test_rules_work_in_the_base_install_and_more_effort_names_the_extra():
    absent = ["torch", "cyllama", "gguf", "huggingface_hub", "httpx", "matplotlib", "tqdm", "ml_dtypes"]
    program = (
        f"import sys; sys.modules.update(dict.fromkeys({absent})); from reticent.cli import main;"
        f"main(['rewrite', {TEXT!r}, '--effort', 'rules']); main(['rewrite', {TEXT!r}])"
    )
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert finished.stdout == BY_RULES + "\n"
    assert "[rewrite]" in finished.stderr


def test_an_article_fits_the_word_that_sampling_put_after_it(scripted):
    rewriter, _ = scripted("The owner sends an request for a easement within an hour, as a useful step.")
    text = rewriter.rewrite("The landowner submits an application for a right of way inside an hour, to help.").text
    assert text == "The owner sends a request for an easement within an hour, as a useful step."


def test_on_linux_for_arm_models_run_in_onnx_runtime_and_gguf_names_the_way_out(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "cyllama", None)
    monkeypatch.setattr("reticent.rewrite.engines.x86_features", lambda: None)
    monkeypatch.setattr("reticent.rewrite.engines.onnx_files.find_onnx", Path)
    monkeypatch.setattr("reticent.rewrite.engines.onnx_runtime.OnnxEngine", lambda folder, threads: f"onnx {folder}")
    Path("model").mkdir()
    assert load_local_engine(None, "model") == "onnx model"
    Path("own.gguf").touch()
    status, out, err = cli("rewrite", TEXT, "--model", "own.gguf")
    assert (status, out, "--endpoint" in err) == (1, "", True)


@pytest.mark.parametrize(
    ("system", "machine", "has_wheel"),
    [("linux", "x86_64", True), ("darwin", "arm64", True), ("win32", "AMD64", True), ("linux", "aarch64", False)],
)
def test_the_extra_asks_for_llama_cpp_only_where_it_has_a_wheel(system, machine, has_wheel):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    (llama,) = (Requirement(line) for line in project["optional-dependencies"]["rewrite"] if "cyllama" in line)
    assert llama.marker.evaluate({"sys_platform": system, "platform_machine": machine}) == has_wheel


def test_a_piece_is_tried_again_with_new_seeds_and_never_gets_a_rejected_wording(scripted, guard):
    rewriter, engine = scripted(GOOD, GOOD, TIMID, effort="quick")
    order = Order(TEXT, guard.minimize(TEXT))
    assert rewriter.rewrite(TEXT).text == GOOD
    assert rewriter.reword_piece(order, TEXT, [GOOD], attempt=1) == (TIMID, pytest.approx(0.98))
    assert rewriter.reword_piece(order, TEXT, [GOOD, TIMID], attempt=2) is None
    assert len({request.seed for request in engine.requests}) == len(engine.requests)
    with pytest.raises(InputError, match="has changed"):
        rewriter.reword_piece(order, "Another sentence.", [], attempt=1)
