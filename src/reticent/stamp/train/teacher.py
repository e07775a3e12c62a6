"""The teacher corpus: a larger model's rewrites, filtered by meaning and chosen by style."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...errors import ReticentError
from ...rewrite.engines import Engine, Request, load_local_engine
from ...rewrite.engines.base import generate_all
from ...rewrite.prompt import CHAT_VOICE
from ...rewrite.search import UNFINISHED
from ...rewrite.style.encoders import distances
from .. import runtime
from ..config import Config
from ..corpus import Corpus
from ..forms import Exercise, Form
from ..results import write_table
from ..rewards.bertscore import BertScore
from ..runs import SavedResults, fingerprint, model_state
from .vllm_engine import VllmEngine, require_vllm

_BATCH = 16
_VLLM_BATCH = 256


def memory_path(pairs: Path) -> Path:
    """Where the memory that chose a corpus's references is kept."""
    return pairs.with_name(pairs.name + ".memory")


def check_teacher(config: Config) -> None:
    """Raise what would keep the teacher from loading."""
    runtime.prepare()
    teacher = config.teacher
    if teacher.engine == "vllm":
        runtime.require_gpus(teacher.tensor_parallel, "the vLLM teacher")
        require_vllm("--engine transformers")
        runtime.require_memory(
            2.1 * runtime.count_parameters(teacher.model), teacher.model, gpus=teacher.tensor_parallel
        )
    elif teacher.engine == "transformers":
        runtime.require_room_for(teacher.model)
    elif (path := Path(teacher.model).expanduser()).is_file():
        runtime.require_memory(path.stat().st_size + runtime.GIB, teacher.model)
    elif "gguf" not in teacher.model.lower():  # Its conversion holds about a byte for each weight.
        runtime.require_memory(runtime.count_parameters(teacher.model) + runtime.GIB, teacher.model)


def _load_engine(config: Config) -> Engine:
    import torch

    teacher = config.teacher
    if teacher.engine == "vllm":
        return VllmEngine(teacher.model, teacher.tensor_parallel, config.context, config.seed)
    return load_local_engine(teacher.engine, teacher.model, torch.get_num_threads())


def teach(corpus: Corpus, output: Path, config: Config, engine: Engine | None = None) -> dict[str, Any]:
    """Write the pairs as a CSV. `engine` replaces the one that the configuration names."""
    runtime.prepare("bert_score")
    if engine is None:
        check_teacher(config)
    form, saved = Form(config), SavedResults(output)
    memory, exercises = form.exercises(corpus, config.teacher.sample)
    settings = fingerprint(
        replace(config.teacher, sample=1, tensor_parallel=1),
        model_state(config.teacher.model),
        [config.bertscore_model, config.bertscore_layer, form.encoder.identity],
    )
    keys = [fingerprint(settings, form.teacher_request(s, ()).messages, s.reference, config.seed) for s in exercises]
    if waiting := [at for at, key in enumerate(keys) if key not in saved]:
        teacher = _Teacher(
            form, BertScore(config.bertscore_model, config.bertscore_layer), engine or _load_engine(config)
        )
        size = _VLLM_BATCH if isinstance(teacher.engine, VllmEngine) else _BATCH
        with runtime.progress("Teacher", total=len(keys), done=len(keys) - len(waiting)) as bar:
            for start in range(0, len(waiting), size):
                batch = waiting[start : start + size]
                for at, result in zip(batch, teacher.answer([exercises[at] for at in batch]), strict=True):
                    saved[keys[at]] = result
                bar.update(len(batch))

    results = [saved[key] for key in keys]
    faults = Counter(fault or "passed" for result in results for fault in result["faults"])
    columns = ["review", "answer", "ref_text", "is_outlier"]
    if form.in_pieces:
        columns.append("neighbour")
    rows = [
        [one.text, result["answer"], one.reference, int(one.is_outlier), one.neighbour][: len(columns)]
        for one, result in zip(exercises, results, strict=True)
        if result["answer"]
    ]
    if not rows:
        raise ReticentError(
            f"the teacher gave no usable rewrite (most often a candidate {faults.most_common(1)[0][0]}). "
            "Try a larger --sample or a better --teacher_model"
        )
    memory.save(memory_path(output))
    write_table(output, columns, rows)
    return {
        "sources": len(exercises),
        "pairs": len(rows),
        "kept": len(rows) / len(exercises),
        "candidates": dict(faults),
    }


class _Teacher:
    def __init__(self, form: Form, bertscore: BertScore, engine: Engine) -> None:
        self._form, self._bertscore, self.engine, self._config = form, bertscore, engine, form.config.teacher

    def answer(self, exercises: Sequence[Exercise]) -> list[dict[str, Any]]:
        """For each source, the chosen answer or None, and every attempt's fault."""
        faults: list[list[str | None]] = [[] for _ in exercises]
        passed: list[list[str]] = [[] for _ in exercises]
        for _ in range(self._config.candidates):
            wanting = [at for at in range(len(exercises)) if len(passed[at]) < self._config.choices]
            answers = self._generate([self._form.teacher_request(exercises[at], faults[at]) for at in wanting])
            for at, answer in zip(wanting, answers, strict=True):
                candidate = self._form.read(answer or "", exercises[at])
                faults[at].append(UNFINISHED if answer is None else self._fault(exercises[at], candidate))
                if faults[at][-1] is None:
                    passed[at].append(candidate)
        return [
            {"answer": self._nearest(exercise, candidates), "faults": found}
            for exercise, candidates, found in zip(exercises, passed, faults, strict=True)
        ]

    def _generate(self, requests: list[Request]) -> list[str | None]:
        if requests and isinstance(self.engine, VllmEngine):
            return self.engine.generate_many(requests)
        return generate_all(self.engine, requests)

    def _fault(self, exercise: Exercise, candidate: str) -> str | None:
        if not candidate:
            return "was empty"
        if self._config.checked and (fault := self._form.fault(exercise, candidate, CHAT_VOICE)):
            return fault
        is_close = self._bertscore([candidate], [exercise.text])[0] >= self._config.least_bertscore
        return None if is_close else "had too low a BERTScore"

    def _nearest(self, exercise: Exercise, candidates: list[str]) -> str | None:
        if not candidates:
            return None
        vectors = self._form.encoder.encode([exercise.reference, *candidates])
        return candidates[int(distances(vectors[:1], vectors[1:]).argmin())]
