"""One update of grpo, groupedppo or vanillarl on a batch of one-step episodes."""

from collections.abc import Callable

import torch
from torch import Tensor

from .config import Config
from .networks import Actions, PerType


def standardised(values: Tensor) -> Tensor:
    return (values - values.mean()) / (values.std() + 1e-8)


def advantages(algorithm: str, rewards: Tensor, values: Tensor | None) -> Tensor:
    if values is None:
        return standardised(rewards)
    return standardised(rewards - values) if algorithm == "grpo" else rewards - values


def policy_loss(config: Config, log_prob: Tensor, rollout_log_prob: Tensor, advantage: Tensor) -> Tensor:
    """Per episode; with a value per group, per group."""
    if config.algorithm == "vanillarl":
        return -log_prob.sum(1, keepdim=True) * advantage
    ratio = (log_prob - rollout_log_prob).exp()
    if config.algorithm == "grpo":
        return -ratio * advantage
    return -torch.minimum(ratio * advantage, ratio.clamp(1 - config.clip, 1 + config.clip) * advantage)


def update(
    config: Config,
    policy: Callable[[], PerType],
    optimiser: torch.optim.Optimizer,
    rollout: PerType,
    actions: Actions,
    rewards: Tensor,
    counted: Tensor,
) -> None:
    """`policy` gives the current distribution for the batch. `rewards` and `counted` have a column per value."""
    advantage, rollout_log_prob = advantages(config.algorithm, rewards, rollout.values), rollout.log_prob(actions)
    for _ in range(config.passes or (3 if config.algorithm == "vanillarl" else 4)):
        now = policy()
        loss = policy_loss(config, now.log_prob(actions), rollout_log_prob, advantage)
        if now.values is not None:
            loss = loss + config.value_weight * (now.values - rewards) ** 2
            loss = loss + config.kl_weight * now.kl_from(rollout) - config.entropy_weight * now.entropy()
        optimiser.zero_grad()
        ((loss * counted).sum() / counted.sum()).backward()
        torch.nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], config.max_grad_norm)
        optimiser.step()
