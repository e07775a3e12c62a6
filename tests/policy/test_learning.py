import math
import pickle

import numpy as np
import pytest
import torch

from reticent import InputError
from reticent.policy.contexts import BUILT_IN
from reticent.policy.learning.algorithms import advantages, policy_loss
from reticent.policy.learning.config import Config
from reticent.policy.learning.dataset import PUBLISHED_TYPES, from_columns, generate, parse_cell
from reticent.policy.learning.evaluation import learned
from reticent.policy.learning.networks import PolicyNetwork
from reticent.policy.learning.training import Episodes, save, train
from reticent.policy.trained import TrainedPolicy

FORMS = [
    ("grpo", "type"),
    ("groupedppo", "type"),
    ("vanillarl", "type"),
    ("groupedppo", "group"),
    ("vanillarl", "group"),
]


def one_row(truth, allowed, context="restaurant"):
    return from_columns([truth], {context: [allowed]}, [""], [2])


@pytest.mark.parametrize(
    ("context", "shared", "reward"),
    [
        ("restaurant", "PHONE EMAIL", (1 + 0.95) / 2),
        ("restaurant", "NAME PHONE EMAIL", (-0.05 + 0.95) / 2),
        ("restaurant", "PHONE SSN", (1 + 0.6 / 2 + 0.4 - 0.05 / 2) / 2),  # SSN is absent, so it cannot be shared
        ("bank", "", (1 + 0.3) / 2),
    ],
)
def test_reward(context, shared, reward):
    data, first = one_row("[NAME, PHONE, EMAIL]", "[PHONE, EMAIL]", context), np.zeros(1, int)
    action = np.array([[kind in shared.split() for kind in data.types]], np.float32)
    assert Episodes(data, Config(), first, first).rewards(action)[0].item() == pytest.approx(reward)


def test_what_is_allowed_is_not_in_the_state():
    first = np.zeros(1, int)
    states = [
        Episodes(one_row("[NAME, PHONE]", allowed), Config(), first, first).states.tolist()
        for allowed in ("[]", "[NAME]")
    ]
    assert states[0] == states[1] == [[1, 1, *[0] * 9, 1]]


def test_advantages():
    rewards, values = torch.tensor([1.0, 0.0]), torch.tensor([0.5, 0.25])
    assert advantages("groupedppo", rewards, values).tolist() == [0.5, -0.25]
    assert advantages("grpo", rewards, values).tolist() == pytest.approx([0.5**0.5, -(0.5**0.5)])
    assert advantages("vanillarl", -rewards, None).tolist() == pytest.approx([-(0.5**0.5), 0.5**0.5])


@pytest.mark.parametrize(
    ("algorithm", "loss"), [("grpo", -2 * 3), ("groupedppo", -1.2 * 3), ("vanillarl", -math.log(0.5) * 3)]
)
def test_policy_loss_when_an_action_has_become_twice_as_likely(algorithm, loss):
    now, before = torch.tensor([[0.5]]).log(), torch.tensor([[0.25]]).log()
    assert policy_loss(Config(algorithm), now, before, torch.tensor([[3.0]])).item() == pytest.approx(loss)


@pytest.mark.parametrize("actions", ["type", "group"])
def test_the_numpy_policy_gives_the_rate_at_which_the_network_shares(actions):
    data, config = one_row("[NAME, PHONE, EMAIL]", "[]"), Config("groupedppo", actions)
    torch.manual_seed(0)
    network = PolicyNetwork(torch.from_numpy(data.membership), 1, config)
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=0.2)
    distribution = network(Episodes.draw(data, config, 20_000, np.random.default_rng(0)).states)
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()} | {"seen": np.ones(11)}
    policy = TrainedPolicy(data.types, data.groups, data.contexts, "groupedppo", actions, "relu", {}, weights)
    rates = distribution.shared(distribution.sample()).mean(0)[:3].tolist()
    assert list(policy.probabilities(["NAME", "PHONE", "EMAIL"], "restaurant").values()) == pytest.approx(
        rates, abs=0.015
    )


@pytest.fixture(scope="module")
def data():
    """SEX never occurs, so training has no evidence about it."""
    made = generate({name: BUILT_IN[name] for name in ("restaurant", "bank")}, PUBLISHED_TYPES, rows=300)
    made.present[:, -1] = 0
    return made


@pytest.mark.slow
@pytest.mark.parametrize(("algorithm", "actions"), FORMS)
def test_each_algorithm_learns_the_rule(data, algorithm, actions):
    run = train(data, Config(algorithm, actions))
    assert run.curve[-1][1] > run.curve[0][1] + 0.1
    for threshold in (0.3, 0.7):
        assert learned(run.policy, "restaurant", threshold).regex == "EMAIL|PHONE"
        assert learned(run.policy, "bank", threshold).regex == "CREDIT_CARD|DOB|EMAIL|PHONE|SSN"
    assert run.policy.probabilities(["SEX"], "bank") == {"SEX": 0}


def test_training_stops_early_and_repeats_itself(data):
    first, second = (train(data, Config(min_gain=1, patience=2)) for _ in range(2))
    assert [iteration for iteration, _ in first.curve] == [5, 10, 15]
    assert first.curve == second.curve


def test_repeated_rows_count_once_and_never_cross_the_split():
    cells = [f"[{a}, {b}]" for a in PUBLISHED_TYPES[:5] for b in PUBLISHED_TYPES[5:]] * 20
    data = from_columns(cells, {"bank": ["[]"] * len(cells)}, cells, range(len(cells)))
    training, validation = (
        {row.tobytes() for row in part.present} for part in data.split(0.2, np.random.default_rng(0))
    )
    assert (len(data.present), len(training), len(validation), training & validation) == (30, 24, 6, set())


@pytest.mark.parametrize("cell", ["[NAME, DATE/DOB]", "['name', \"dob\"]", " NAME;DOB ", "[NAME,DOB,]"])
def test_list_cells(cell):
    assert parse_cell(cell) == {"NAME", "DOB"}


@pytest.mark.parametrize("name", ["p.safetensors", "p.pt"])
def test_a_damaged_model_is_refused(data, tmp_path, name):
    policy, path = train(data, Config(num_iters=1)).policy, tmp_path / name
    save(policy, path)
    assert TrainedPolicy.load(path).probabilities(["NAME"], "bank") == policy.probabilities(["NAME"], "bank")
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    for damaged in (content, content[:100], b""):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="damaged"):
            TrainedPolicy.load(path)


@pytest.mark.filterwarnings("ignore:Detected pickle")
@pytest.mark.parametrize("name", ["p.safetensors", "p.pt"])
def test_loading_a_model_runs_no_code(tmp_path, name):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    (tmp_path / name).write_bytes(pickle.dumps(Trap()))
    with pytest.raises(InputError):
        TrainedPolicy.load(tmp_path / name)
    assert not (tmp_path / "ran").exists()
