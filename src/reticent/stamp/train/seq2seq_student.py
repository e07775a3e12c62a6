"""A student with an encoder and a decoder, such as BART. It copies terms well, and is cheap to train on a CPU."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

from ...rewrite.engines.sampling import TOP_K
from ...rewrite.engines.transformers import cache_argument
from .chat_student import Tokens
from .merging import merged

_RIVALS = 48  # The other tokens of the vocabulary are too unlikely to matter to a gradient.


class Seq2SeqStudent:
    def __init__(self, network: Any, temperature: float) -> None:
        self._network, self._temperature = network, temperature
        config = network.config
        self._opening, self._end = [config.decoder_start_token_id, config.bos_token_id], config.eos_token_id

    def log_probabilities(self, model: Any, prompts: Sequence[Tokens], answers: Sequence[Tokens]) -> list[torch.Tensor]:
        """Those of each answer's tokens. It goes around `model`, the trainer's wrapper, so it suits one process."""
        pairs = [(tuple(prompt), tuple(answer)) for prompt, answer in zip(prompts, answers, strict=True)]
        distinct = list(dict.fromkeys(pairs))  # A group of samples often repeats itself.
        found = dict(zip(distinct, self._log_probabilities(*zip(*distinct, strict=True)), strict=True))
        return [found[pair] for pair in pairs]

    def _log_probabilities(self, prompts: Sequence[Tokens], answers: Sequence[Tokens]) -> list[torch.Tensor]:
        read, _ = self._padded([[*self._opening, *answer[:-1]] for answer in answers])
        targets, is_real = self._padded(answers)
        targets, network = targets[is_real], self._network.get_base_model()
        head, bias = network.get_output_embeddings(), network.final_logits_bias
        # The body alone: the whole vocabulary is then multiplied only to find the rivals, and never backwards.
        states = network.model(**self._encoded(prompts), decoder_input_ids=read, use_cache=False).last_hidden_state
        states = states[:, len(self._opening) - 1 :][is_real]
        with torch.no_grad():
            rivals = (head(states) + bias).scatter_(1, targets[:, None], -torch.inf).topk(_RIVALS).indices
        tokens = torch.cat([targets[:, None], rivals], dim=1)
        logits = (head.weight[tokens] @ states[:, :, None])[:, :, 0] + bias[0, tokens]
        chosen = (logits.float() / self._temperature).log_softmax(-1)[:, 0]
        return list(chosen.split([len(answer) for answer in answers]))

    def sample(self, prompts: Sequence[Tokens], limit: int) -> list[list[int]]:
        """One answer for each prompt, with its end token if it came within the limit."""
        was_training = self._network.training
        self._network.eval()
        with merged(self._network):
            answers = self._sample(prompts, limit)
        self._network.train(was_training)
        return answers

    def _sample(self, prompts: Sequence[Tokens], limit: int) -> list[list[int]]:
        network, inputs = self._network.get_base_model(), self._encoded(prompts)
        name = cache_argument(network)
        answers: list[list[int]] = [[] for _ in prompts]
        writing, unread = list(range(len(prompts))), self._padded([self._opening] * len(prompts))[0]
        states, mask, cache = inputs["encoder_outputs"][0], inputs["attention_mask"], None
        for _ in range(limit):
            output = network(
                encoder_outputs=(states,),
                attention_mask=mask,
                decoder_input_ids=unread,
                use_cache=True,
                **{name: cache},
            )
            best, cache = output.logits[:, -1].float().topk(TOP_K), output[name]
            unread = best.indices.gather(1, torch.multinomial((best.values / self._temperature).softmax(-1), 1))
            for at, token in zip(writing, unread[:, 0].tolist(), strict=True):
                answers[at].append(token)
            rows = (unread[:, 0] != self._end).nonzero()[:, 0]
            if not len(rows):
                break
            if len(rows) < len(writing):
                cache.reorder_cache(rows)
                states, mask, unread = states[rows], mask[rows], unread[rows]
                writing = [writing[row] for row in rows.tolist()]
        return answers

    def _encoded(self, prompts: Sequence[Tokens]) -> dict[str, Any]:
        """The decoder's view of each prompt. A group of samples has one prompt, which is read once."""
        distinct = list(dict.fromkeys(map(tuple, prompts)))
        tokens, mask = self._padded(distinct)
        states = self._network.get_encoder()(input_ids=tokens, attention_mask=mask).last_hidden_state
        rows = [distinct.index(tuple(prompt)) for prompt in prompts]
        return {"encoder_outputs": (states[rows],), "attention_mask": mask[rows]}

    def _padded(self, rows: Sequence[Tokens]) -> tuple[torch.Tensor, torch.Tensor]:
        """The tokens, and which of them are no padding."""
        tensors = [torch.tensor(row, device=self._network.device) for row in rows]
        tokens = pad_sequence(tensors, batch_first=True, padding_value=-1)
        return tokens.clamp(min=0), tokens >= 0
