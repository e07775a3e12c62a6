import math
from dataclasses import replace

import numpy as np
import pytest

from reticent.errors import ReticentError
from reticent.rewrite.style.memory import HistoryEntry, Standing, StyleMemory
from reticent.stamp import passage_prompt
from reticent.stamp.config import PRESETS, RewardConfig
from reticent.stamp.entities import load_recogniser, surviving
from reticent.stamp.forms import Exercise, Form
from reticent.stamp.rewards import arithmetic as rewards
from reticent.stamp.rewards.arithmetic import Parts
from reticent.stamp.rewards.judges import proxy_verdict, read_verdict
from reticent.stamp.rewards.scoring import Scorer

PUBLISHED = RewardConfig()
EXAMPLE = Parts(r_entity=-0.25, r_gsm=0.1, r_entropy=0.6, r_sem=rewards.semantic_reward(0.90))
ENTRY = HistoryEntry(step=0, privacy=0.2, utility=0.9, rewrite="")


def test_the_specifications_worked_example():
    assert ENTRY.staleness(200) == pytest.approx(0.6321, abs=1e-4)
    assert rewards.history_factors(ENTRY, 200, "threshold") == pytest.approx((1.3161, 0.8104), abs=1e-4)
    assert EXAMPLE.r_sem == pytest.approx(0.5)
    assert rewards.total_reward(EXAMPLE, True, ENTRY, 200, PUBLISHED) == pytest.approx(1.2125, abs=1e-4)


def test_the_paper_preset_has_only_the_published_terms():
    extras = replace(EXAMPLE, r_style=1, r_wording=1, r_misattribution=1, copied=True, changed_fact=True)
    assert rewards.total_reward(extras, True, ENTRY, 200, PRESETS["paper"].reward) == pytest.approx(1.2125, abs=1e-4)


@pytest.mark.parametrize(
    ("entry", "boost", "expected"),
    [
        pytest.param(None, "threshold", (1, 1), id="no-entry"),
        pytest.param(replace(ENTRY, step=200), "threshold", (1, 1), id="fresh"),
        pytest.param(replace(ENTRY, privacy=0.4, utility=0.7), "threshold", (1, 1), id="on-both-thresholds"),
        pytest.param(ENTRY, "deficit", (1 + 0.5 * 0.6321 * 0.5, 0.8104), id="half-the-deficit"),
    ],
)
def test_history_factors(entry, boost, expected):
    assert rewards.history_factors(entry, 200, boost) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("changes", "config", "expected"),
    [
        pytest.param({}, PUBLISHED, 0.45 + 0.5, id="ordinary-source"),
        pytest.param({"r_infer": -0.3}, PUBLISHED, 0.15 + 0.5, id="inference"),
        pytest.param({"copied": True}, RewardConfig(entropy_only=True, no_copy=True), 0.6, id="ablation"),
        pytest.param(
            {"r_style": 0.2, "r_wording": 0.5, "r_misattribution": 0.1},
            RewardConfig(style=1, wording=2, misattribution=3),
            0.95 + 0.2 + 1.0 + 0.3,
            id="added-terms",
        ),
        pytest.param({"copied": True}, RewardConfig(no_copy=True), 0, id="copy"),
        pytest.param({"copied": True}, RewardConfig(no_changed_fact=True), 0.95, id="copy-allowed"),
        pytest.param({"changed_fact": True}, RewardConfig(no_changed_fact=True), 0, id="changed-fact"),
        pytest.param({"copied": True, "r_wording": 0.2}, RewardConfig(no_copy=True, shortfall=2), -1.6, id="near-copy"),
        pytest.param({"changed_fact": True}, RewardConfig(no_changed_fact=True, shortfall=2), -1.5, id="far-off"),
        pytest.param({"copied": True, "r_gsm": -1.9}, RewardConfig(no_copy=True), -1.05, id="a-loss-stays"),
    ],
)
def test_total(changes, config, expected):
    assert rewards.total_reward(replace(EXAMPLE, **changes), False, None, 0, config) == pytest.approx(expected)


def test_single_terms():
    assert rewards.entity_reward({"a", "b", "c", "d"}, 1) == pytest.approx(-0.25)
    assert rewards.entity_reward(set(), 0) == 0
    assert rewards.semantic_reward(0.7) == 0
    assert rewards.entropy_reward(np.array([0.5, 0.5, 0, 0])) == pytest.approx(0.5)  # ln 2 / ln 4
    standing = Standing(distance=0.3, closeness=0.25, is_outlier=False)
    assert rewards.memory_reward(standing, False, 0.5) == pytest.approx(0.7 + 0.25 - 0.5)
    assert rewards.memory_reward(standing, True, 0.5) == pytest.approx(0.7 - 0.5)


def test_sameness():
    # 3 of 4 words, 2 of 3 pairs and 1 of 2 triples match; the 4-gram's count of 0 becomes 0.1.
    bleu = (3 / 4 * 2 / 3 * 1 / 2 * 0.1) ** 0.25
    vectors = np.array([[1, 0], [1, 1], [0, 1]], dtype=np.float32)
    half = math.sqrt(0.5)
    found = rewards.sameness(["a b c d", "a b c e", "w x y z"], vectors)
    assert found == pytest.approx([half / 2 + bleu, half + bleu, half / 2], abs=1e-6)
    assert rewards.sameness(["a b c d"], vectors[:1]) == [0]


@pytest.mark.parametrize(
    ("rewrite", "expected"),
    [
        pytest.param("I met ada lovelace.", 1, id="lower-case"),
        pytest.param("I met Ms Lovelace in Paris.", 2, id="shortened"),
        pytest.param("I met the Canadian, a Parisian.", 0, id="inside-other-words"),
    ],
)
def test_surviving_entities(rewrite, expected):
    assert surviving({"Ada Lovelace", "Paris", "The Hague"}, rewrite) == expected


def test_a_placeholder_is_no_entity():
    assert load_recogniser("reticent")("Write to [NAME_1] at ada@example.org.") == {"ada@example.org"}


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        pytest.param("Privacy: 0.8, Utility: .25", (0.8, 0.25), id="plain"),
        pytest.param("PRIVACY score = 7\n**utility**: -1", (1, 0), id="clipped"),
    ],
)
def test_a_judges_answer(answer, expected):
    assert read_verdict(answer) == expected


def test_an_unreadable_verdict_warns():
    with pytest.warns(UserWarning, match="could not be read"):
        assert read_verdict("Utility: 1, Privacy: 0") == (0.5, 0.5)


def test_the_proxy_judge():
    parts = replace(EXAMPLE, r_wording=0.1, changed_fact=True)
    assert proxy_verdict(parts, PUBLISHED) == pytest.approx((0.75, 0.5))
    assert proxy_verdict(parts, PRESETS["laptop"].reward) == pytest.approx((0.1, 0))


@pytest.mark.parametrize(
    ("completion", "reward", "rewrite"),
    [
        pytest.param("<reasoning>Ada</reasoning>\n<rewrite> Fine. </rewrite>", 5, "Fine.", id="exact"),
        pytest.param("<reasoning>Ada</reasoning> Fine.", -1, "", id="no-answer"),
        pytest.param("<reasoning>a</reasoning><rewrite>b<reasoning>Ada</rewrite>", 3.5, "", id="more-reasoning"),
        pytest.param("Fine.", -4, "", id="no-tags"),
    ],
)
def test_reasoning_never_becomes_the_rewrite(completion, reward, rewrite):
    assert passage_prompt.format_reward(completion) == reward
    assert passage_prompt.extract(completion, "Good.", reasoning=True) == rewrite


@pytest.mark.parametrize(
    ("completion", "expected"),
    [
        pytest.param("Here is the rewritten text:\nWe left.", "We left.", id="preamble"),
        pytest.param("Here is my view: we left.", "Here is my view: we left.", id="content"),
    ],
)
def test_only_an_announcement_is_cut(completion, expected):
    assert passage_prompt.extract(completion, "We went.") == expected


SOURCE = Exercise("Mail ada@example.org about the 3 broken chairs in the hall.", author="a")
OTHER = Exercise("The garden looked lovely after all that rain.", author="b")
FAITHFUL = "Please write to them regarding three damaged seats inside the lobby!!"


class Authors:
    labels = ("a", "b")

    def probabilities(self, texts):
        return np.array([[0.75, 0.25]] * len(texts))


@pytest.fixture
def scorer(posts):
    def make(*settings, bertscore=lambda rewrites, _: [0.98] * len(rewrites), judge=None):
        form = Form(PRESETS["paper"].changed(["encoder=stylometric", "entities=reticent", *settings]))
        form.sureness = lambda source, rewrite: 0.2 if "ugly" in rewrite else 0.98
        memory = StyleMemory.build([text for text, *_ in posts["train"]], form.encoder)
        return Scorer(form, memory, Authors(), bertscore, judge)

    return make


def score(scorer, source, rewrite, step=0, finished=True):
    return scorer.score([source], [rewrite], [finished], step)[0]


def test_the_memory_really_changes(scorer):
    scorer = scorer()
    nodes, before = len(scorer.memory.texts), score(scorer, OTHER, FAITHFUL)
    scored = scorer.score([SOURCE, SOURCE, OTHER], [SOURCE.text, FAITHFUL, "Nice, ada@example.org."], [True] * 3, 0)
    best = max(scored, key=lambda item: item.total)
    scorer.learn(scored, 1)
    assert (len(scorer.memory.texts), scorer.memory.texts[-1], scorer.memory.updates) == (nodes + 1, best.rewrite, 1)
    assert scorer.memory.history[SOURCE.text] == HistoryEntry(1, 1.0, pytest.approx(0.9), FAITHFUL)
    assert OTHER.text in scorer.memory.history
    assert score(scorer, OTHER, FAITHFUL).parts.r_gsm != pytest.approx(before.parts.r_gsm)


def test_a_history_entry_really_changes_a_later_reward(scorer):
    scorer = scorer("reward.no_copy=true")
    before = score(scorer, SOURCE, FAITHFUL, step=201)
    scorer.learn([score(scorer, SOURCE, SOURCE.text)], 1)  # It leaks, so it is the failure that most needs a boost.
    assert scorer.memory.updates == 0
    after = score(scorer, SOURCE, FAITHFUL, step=201)
    w_p, w_u = (1.5, 0.8) if after.is_outlier else (1, 1)
    assert after.parts == before.parts
    privacy = after.parts.r_gsm + after.parts.r_entropy
    assert after.total == pytest.approx(w_p * 1.3161 * privacy + w_u * 0.8104 * 0.9, abs=1e-3)
    assert after.total != pytest.approx(before.total, abs=0.01)


def test_only_small_words_and_marks_count_as_new_wording(scorer):
    rewrites = [
        "The yard appeared beautiful after all that drizzle.",
        "It had rained a lot, so the garden looked lovely.",
    ]
    synonyms, reshaped = (item.parts.r_wording for item in scorer().score([OTHER] * 2, rewrites, [True] * 2, 0))
    assert (synonyms, reshaped > 0.5) == (0, True)


def test_the_checker_can_score_the_meaning(scorer):
    rewrites = ["After the rain, the garden was lovely.", "After the rain, the garden was ugly.", "2 gardens were wet."]
    scored = scorer("reward.no_changed_fact=true", bertscore=None).score([OTHER] * 3, rewrites, [True] * 3, 0)
    assert [(item.parts.r_sem, item.total > 0) for item in scored] == [(0.98, True), (0.2, False), (0.0, False)]


def test_the_author_classifier_can_be_kept_from_the_subject(scorer, monkeypatch):
    shown, probabilities = [], Authors.probabilities
    monkeypatch.setattr(Authors, "probabilities", lambda self, texts: shown.extend(texts) or probabilities(self, texts))
    score(scorer("reward.style_only=true"), OTHER, "So the garden was lovely!")
    assert shown == ["So the * was *!"]


def test_a_judge_fills_the_history(scorer):
    scorer = scorer(judge=lambda source, rewrite: (0.3, 0.6))
    scorer.learn([score(scorer, SOURCE, FAITHFUL)], 5)
    assert scorer.memory.history == {SOURCE.text: HistoryEntry(5, 0.3, 0.6, FAITHFUL)}


@pytest.mark.parametrize(
    ("rewrite", "finished", "rewarded"),
    [
        pytest.param("It had rained a lot, so the garden looked lovely.", True, True, id="faithful"),
        pytest.param("It had rained a lot, so the garden looked lovely.", False, False, id="cut-off"),
        pytest.param("Following 2 days of rainfall, the yard appeared beautiful.", True, False, id="new-number"),
        pytest.param(OTHER.text, True, False, id="copy"),
        pytest.param("", True, False, id="empty"),
    ],
)
def test_no_reward_for_a_copy_or_a_changed_fact(scorer, rewrite, finished, rewarded):
    scored = score(scorer("reward.no_copy=true", "reward.no_changed_fact=true"), OTHER, rewrite, finished=finished)
    assert (scored.total > 0) == rewarded
    assert scored.parts.r_misattribution == 0.75


@pytest.mark.parametrize(
    ("bertscore", "cause"),
    [
        pytest.param(lambda rewrites, _: int(rewrites[0]), "ValueError", id="raises"),
        pytest.param(lambda *_: [math.inf], "r_sem is not a number", id="infinite"),
        pytest.param(lambda *_: [math.nan], "r_sem is not a number", id="nan"),
    ],
)
def test_a_failing_reward_stops_the_run(scorer, bertscore, cause):
    with pytest.raises(ReticentError) as error:
        score(scorer(bertscore=bertscore), SOURCE, FAITHFUL, step=6)
    assert str(error.value) == f"the reward failed at step 7 ({cause})"
