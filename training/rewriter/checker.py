"""Trains the shipped checker on the judged rewrites: python -m training.rewriter.checker

A LoRA adapter on the upper half of the NLI model, and a new last layer that also reads a few hints. It learns
round by round, as the students whose rewrites it judges got better.
"""

import json
import random
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict
from safetensors.torch import save_file
from sklearn.metrics import roc_auc_score
from torch import nn
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from reticent.models.model_file import write_model
from reticent.rewrite.checker import HEAD, HEAD_KIND, SHIPPED, hints
from reticent.rewrite.masks import as_words
from reticent.rewrite.nli import NLI_MODEL
from reticent.stamp import runtime
from training.rewriter.edit_risk import unseen_safeties
from training.rewriter.labels import SAME, SHIFTED, WRONG, Judged, read_rounds

LORA = {"r": 8, "lora_alpha": 32, "target_modules": r".*layer\.(?:[6-9]|1[01])\..*(?:_proj|dense)|pooler\.dense"}
BATCH, LEARNING_RATE, HEAD_LEARNING_RATE, WARMUP = 12, 6e-4, 2e-3, 15
_REPLAYED = 400  # rows of earlier rounds in each later one, so that freer rewrites are not forgotten
_LONGEST = 128  # tokens; up to here each distance has a row of its own in DeBERTa's table
_NLI_SHARE = 0.35  # The NLI model is far too sure, so the new last layer starts as so much of its own.
_HINT_SCALE = 3  # The hints are few, and would learn slowly beside the 768 numbers of the network.


class Network(nn.Module):
    """One score, which must clear a low bar to be not wrong, and a higher one to be the same."""

    def __init__(self, safeties: Mapping[Judged, float]) -> None:
        super().__init__()
        self._safeties = safeties
        self.tokenizer = runtime.load(AutoTokenizer, NLI_MODEL)
        nli = runtime.load(AutoModelForSequenceClassification, NLI_MODEL, dtype=torch.float32).eval()
        self.adapted = get_peft_model(nli, LoraConfig(**LORA))
        rows = nli.classifier.weight.detach()
        entailed = rows[nli.config.label2id["entailment"]] - rows.mean(dim=0)
        self.weight = nn.Parameter(torch.cat([_NLI_SHARE * entailed, torch.zeros(len(hints("a", "a", 1)))]))
        self.bars = nn.Parameter(torch.tensor([0.0, 1.4]))

    def forward(self, rows: Sequence[Judged]) -> torch.Tensor:
        """The log-odds of "not wrong" and of "same"."""
        premises, hypotheses = zip(*(as_words(row.source, row.candidate) for row in rows), strict=True)
        inputs = self.tokenizer(
            list(premises), list(hypotheses), padding=True, truncation=True, max_length=_LONGEST, return_tensors="pt"
        )
        hinted = torch.tensor(np.array([hints(row.source, row.candidate, self._safeties[row]) for row in rows]))
        states = self._encode(inputs["input_ids"], inputs["attention_mask"])
        return (torch.cat([self.adapted.pooler(states), _HINT_SCALE * hinted], 1) @ self.weight)[:, None] - self.bars

    def _encode(self, tokens: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """As DeBERTa's own forward pass, but with only the distances that occur, which saves a quarter of the time."""
        deberta, length = self.adapted.deberta, tokens.shape[1]
        encoder, states = deberta.encoder, deberta.embeddings(input_ids=tokens, mask=mask)
        distances = encoder.get_rel_embedding()
        middle = len(distances) // 2
        options = {
            "relative_pos": encoder.get_rel_pos(states),
            "rel_embeddings": distances[middle - length : middle + length],
        }
        for layer in encoder.layer:
            layer.attention.self.pos_ebd_size = length
            states = layer(states, encoder.get_attention_mask(mask), **options)[0]
        return states

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        weights = {key: value.half().contiguous() for key, value in get_peft_model_state_dict(self.adapted).items()}
        save_file(weights, folder / "adapter_model.safetensors")
        config = {"base_model_name_or_path": NLI_MODEL, "peft_type": "LORA", **LORA}
        (folder / "adapter_config.json").write_text(json.dumps(config, indent=1), encoding="utf-8")
        weight = self.weight.detach().numpy().copy()
        weight[self.adapted.config.hidden_size :] *= _HINT_SCALE
        write_model(folder / HEAD, HEAD_KIND, {}, {"weight": weight, "bias": -self.bars.detach().numpy()[1:]})


def batches_of(rows: Sequence[Judged]) -> list[Sequence[Judged]]:
    ordered = sorted(rows, key=lambda row: len(row.source) + len(row.candidate))
    batches: list[Sequence[Judged]] = [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]
    random.Random(0).shuffle(batches)
    return batches


def train(network: Network, rows: Sequence[Judged]) -> None:
    batches = batches_of(rows)
    adapter = [parameter for parameter in network.adapted.parameters() if parameter.requires_grad]
    groups: list[Any] = [{"params": adapter}, {"params": [network.weight, network.bars], "lr": HEAD_LEARNING_RATE}]
    optimiser = torch.optim.AdamW(groups, LEARNING_RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / WARMUP, 1 - step / len(batches))
    )
    losses = []
    for batch in (bar := runtime.progress("Checker", batches)):
        cleared = torch.tensor([[row.score > WRONG, row.score > SHIFTED] for row in batch]).float()
        loss = nn.functional.binary_cross_entropy_with_logits(network(batch), cleared)
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        bar.set_postfix(loss=np.mean(losses[-50:]), refresh=False)


def lessons(rounds: Sequence[Sequence[Judged]]) -> list[Judged]:
    """What the last of these rounds trains on."""
    earlier = list(chain(*rounds[:-1]))
    replayed = random.Random(len(rounds)).sample(earlier, min(_REPLAYED, len(earlier)))
    return [row for row in (*rounds[-1], *replayed) if not row.is_held_out]


def report(network: Network, rows: Sequence[Judged]) -> None:
    batches = batches_of([row for row in rows if row.is_held_out])
    with torch.no_grad():
        odds = torch.cat([network(batch)[:, 1] for batch in batches]).numpy()
    is_same = [row.score == SAME for batch in batches for row in batch]
    print(f"Held out, the same against the rest: AUC {roc_auc_score(is_same, odds):.3f}")


def main() -> None:
    runtime.prepare("peft")
    torch.manual_seed(0)
    rounds = read_rounds()
    network = Network(unseen_safeties(list(chain(*rounds))))
    for count in range(1, len(rounds) + 1):
        train(network, lessons(rounds[:count]))
    network.save(SHIPPED)
    report(network, rounds[-1])


if __name__ == "__main__":
    main()
