"""Trains the task policy with the same reward and the same three algorithms. An episode is a text and its task."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ...models.model_file import Arrays
from ..layers import Floats
from .algorithms import update
from .config import Config
from .networks import HiddenLayers, PerType
from .reward import group_rewards, score
from .training import repeatable

_NOISE = 0.25  # added to the state in training, since there are few tasks for its size
_SAMPLES = 16  # actions drawn for each episode: they share one forward pass, and steady the gradient
_NOISE_ROWS = 20_000  # each batch takes a slice, since fresh noise would cost as much as the update


@dataclass(frozen=True)
class Episode:
    states: Floats  # a row per span
    needed: Floats  # read by the reward alone
    frequency: float = 1.0  # how often it is drawn


class TaskNetwork(HiddenLayers):
    def __init__(self, inputs: int, config: Config) -> None:
        super().__init__(inputs, config.hidden, config.activation)
        self.share = nn.Linear(config.hidden, 1)
        self.value = None if config.algorithm == "vanillarl" else nn.Linear(config.hidden, 1)

    def forward(self, rows: Tensor, present: Tensor) -> PerType:
        hidden = self.encode(rows)
        return on_grid(self.share(hidden), self.value(hidden) if self.value else None, present)


def on_grid(logits: Tensor, values: Tensor | None, present: Tensor) -> PerType:
    """The first two have a row for each span of a batch, and `present` marks their places in a grid of episodes."""

    def placed(column: Tensor) -> Tensor:
        return torch.zeros_like(present).masked_scatter(present.bool(), column)

    if values is not None:
        values = (placed(values).sum(1, keepdim=True) / present.sum(1, keepdim=True)).repeat(_SAMPLES, 1)
    return PerType(placed(logits).repeat(_SAMPLES, 1), present.repeat(_SAMPLES, 1), values)


def learn(
    network: Callable[[Tensor], PerType],
    labels: list[Tensor],
    optimiser: torch.optim.Optimizer,
    config: Config,
    supervised: bool,
) -> None:
    """One update on a batch. `network` is given the grid, and `labels` say which spans each episode needs."""
    needed = pad_sequence(labels, batch_first=True, padding_value=-1)
    policy = partial(network, (needed >= 0).float())
    first = policy()
    present, needed = first.present, needed.clamp(min=0).repeat(_SAMPLES, 1)
    if supervised:
        # A needed span weighs as much more as needed spans are rarer, so both classes count alike.
        unneeded = present - needed
        weights = unneeded + needed * (unneeded.sum() / needed.sum().clamp(min=1))
        optimiser.zero_grad()
        (-(first.bits.log_prob(needed) * weights).sum() / weights.sum()).backward()
        nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], config.max_grad_norm)
        optimiser.step()
        return
    rollout = PerType(first.bits.logits.detach(), present, None if first.values is None else first.values.detach())
    actions = rollout.sample()
    one_group = np.ones((present.shape[1], 1))  # An episode's spans form one group.
    scores = score(present.numpy(), needed.numpy(), rollout.shared(actions).numpy(), one_group)
    alpha, beta = (np.full(len(present), weight) for weight in config.weights_of("task"))
    rewards = torch.tensor(group_rewards(scores, alpha, beta, config.share_penalty)).float()
    unused = [first]  # The update's first pass is the one that was sampled from.
    update(
        config,
        lambda: unused.pop() if unused else policy(),
        optimiser,
        rollout,
        actions,
        rewards,
        torch.ones_like(rewards),
    )


def train_for_tasks(episodes: Sequence[Episode], config: Config, supervised: bool = False) -> Arrays:
    """`supervised` fits the same network to the labels instead, as a yardstick."""
    states, labels = (
        [torch.from_numpy(getattr(episode, part)) for episode in episodes] for part in ("states", "needed")
    )
    frequencies = torch.tensor([episode.frequency for episode in episodes])
    with repeatable(config.seed):
        network = TaskNetwork(states[0].shape[1], config)
        optimiser = torch.optim.AdamW(network.parameters(), config.learning_rate, weight_decay=0.2)
        noise = _NOISE * torch.randn(_NOISE_ROWS + config.batch_size * max(map(len, states)), states[0].shape[1])
        for iteration in range(config.num_iters):
            optimiser.param_groups[0]["lr"] = config.learning_rate * (1 - iteration / config.num_iters)
            drawn = torch.multinomial(frequencies, config.batch_size, replacement=True).tolist()
            rows = torch.cat([states[index] for index in drawn])
            first = int(torch.randint(_NOISE_ROWS, ()))
            noisy = partial(network, rows + noise[first : first + len(rows)])
            learn(noisy, [labels[index] for index in drawn], optimiser, config, supervised)
    return {
        name: tensor.numpy().copy() for name, tensor in network.state_dict().items() if not name.startswith("value")
    }
