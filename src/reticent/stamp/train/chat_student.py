"""A chat model as the student, made cheap on a CPU.

Nine tenths of a prompt are the instructions, which a whole batch shares. So a batch is packed as a tree, in which each
shared token stands once and attends only to its ancestors. The values and gradients are those of a padded batch.
"""

from collections.abc import Collection, Sequence
from typing import Any

import torch
from transformers import DynamicCache

from ...rewrite.engines.transformers import cache_argument
from .merging import merged

Tokens = Sequence[int]
_ROOT = -1  # the parent of a first token


class Tree:
    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.paths: list[list[int]] = []  # each node's ancestors, and itself
        self._nodes: dict[tuple[int, int], int] = {}

    def add(self, tokens: Tokens, parent: int = _ROOT) -> int:
        """Hang the tokens under a node, and return the last one's node."""
        for token in tokens:
            if (parent, token) not in self._nodes:
                self._nodes[parent, token] = len(self.tokens)
                self.paths.append([*(self.paths[parent] if parent != _ROOT else ()), len(self.tokens)])
                self.tokens.append(token)
            parent = self._nodes[parent, token]
        return parent

    def inputs(self, start: int, device: Any, dtype: torch.dtype) -> dict[str, torch.Tensor]:
        """A model's arguments for the nodes from `start` on."""
        paths = self.paths[start:]
        mask = torch.full((len(paths), len(self.tokens)), torch.finfo(dtype).min, dtype=dtype)
        for row, path in enumerate(paths):
            mask[row, path] = 0
        return {
            "input_ids": torch.tensor([self.tokens[start:]], device=device),
            "position_ids": torch.tensor([[len(path) - 1 for path in paths]], device=device),
            "attention_mask": mask[None, None].to(device),
        }


class ChatStudent:
    def __init__(self, network: Any, ends: Collection[int], temperature: float) -> None:
        self._network, self._ends, self._temperature = network, ends, temperature

    def log_probabilities(self, model: Any, prompts: Sequence[Tokens], answers: Sequence[Tokens]) -> list[torch.Tensor]:
        """Those of each answer's tokens. `model` is the network as the trainer wrapped it."""
        tree, readers = Tree(), []
        for prompt, answer in zip(prompts, answers, strict=True):
            readers.append(tree.add(prompt))
            for token in answer[:-1]:
                readers.append(tree.add([token], readers[-1]))
        logits = self._logits(model, tree, 0, readers, use_cache=False)
        targets = torch.tensor([token for answer in answers for token in answer], device=logits.device)
        chosen = -torch.nn.functional.cross_entropy(logits, targets, reduction="none")
        return list(chosen.split([len(answer) for answer in answers]))

    def sample(self, prompts: Sequence[Tokens], limit: int) -> list[list[int]]:
        """One answer for each prompt, with its end token if it came within the limit."""
        with merged(self._network):
            return self._sample(prompts, limit)

    def _sample(self, prompts: Sequence[Tokens], limit: int) -> list[list[int]]:
        tree, read = Tree(), 0
        name = cache_argument(self._network.get_decoder())
        options = {"use_cache": True, name: DynamicCache()}
        nodes = {at: tree.add(prompt) for at, prompt in enumerate(prompts)}  # those still writing
        answers: list[list[int]] = [[] for _ in prompts]
        was_training = self._network.training
        self._network.eval()  # While training, activation checkpointing would drop the cache.
        while nodes:
            logits = self._logits(self._network, tree, read, [*nodes.values()], **options)
            read = len(tree.tokens)
            for at, token in zip(list(nodes), torch.multinomial(logits.softmax(-1), 1)[:, 0].tolist(), strict=True):
                answers[at].append(token)
                if token in self._ends or len(answers[at]) >= limit:
                    del nodes[at]
                else:
                    nodes[at] = tree.add([token], nodes[at])
        self._network.train(was_training)
        return answers

    def _logits(self, model: Any, tree: Tree, start: int, nodes: list[int], **options: Any) -> torch.Tensor:
        device = self._network.device
        keep = torch.tensor(nodes, device=device) - start
        output = model(**tree.inputs(start, device, self._network.dtype), logits_to_keep=keep, **options)
        logits: torch.Tensor = output.logits[0].float() / self._temperature
        return logits
