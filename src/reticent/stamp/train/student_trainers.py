"""The trainers of the pieces form, which take their probabilities from a `PieceStudent`."""

from typing import Any

import torch
from transformers import Trainer
from trl.trainer.grpo_trainer import GRPOTrainer

from .chat_student import ChatStudent
from .seq2seq_student import Seq2SeqStudent
from .student import end_tokens, prompt_tokens

PieceStudent = ChatStudent | Seq2SeqStudent


def piece_student(network: Any, tokenizer: Any, temperature: float) -> PieceStudent:
    if network.config.is_encoder_decoder:
        return Seq2SeqStudent(network, temperature)
    return ChatStudent(network, end_tokens(network, tokenizer), temperature)


class PieceSftTrainer(Trainer):
    """Its data are (prompt, answer) pairs of tokens, and only the answers count towards the loss."""

    def __init__(self, student: PieceStudent, **options: Any) -> None:
        super().__init__(**options, data_collator=lambda pairs: {"pairs": pairs})
        self._student, self.model_accepts_loss_kwargs = student, False

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        prompts, answers = zip(*inputs["pairs"], strict=True)
        return -torch.cat(self._student.log_probabilities(model, prompts, answers)).mean()


class PieceGrpoTrainer(GRPOTrainer):
    def __init__(self, student: PieceStudent, **options: Any) -> None:
        super().__init__(**options, rollout_func=self._roll_out)
        self._student = student

    def _roll_out(self, prompts: list[Any], trainer: Any) -> dict[str, Any]:
        tokens = [list(prompt_tokens(self.processing_class, chat)) for chat in prompts]
        answers = self._student.sample(tokens, trainer.args.max_completion_length)
        return {"prompt_ids": tokens, "completion_ids": answers, "logprobs": None}

    def _get_per_token_logps_and_entropies(
        self, model: Any, input_ids: Any, attention_mask: Any, logits_to_keep: int, *_: Any, **__: Any
    ) -> tuple[torch.Tensor, torch.Tensor, None]:
        prompts, answers = (
            [tokens[part][real[part] == 1].tolist() for tokens, real in zip(input_ids, attention_mask, strict=True)]
            for part in (slice(-logits_to_keep), slice(-logits_to_keep, None))
        )
        rows = self._student.log_probabilities(model, prompts, answers)
        padded = torch.stack([torch.nn.functional.pad(row, (0, logits_to_keep - len(row))) for row in rows])
        return padded, -padded.detach(), None  # The entropy is only logged, so a one-sample estimate will do.
