"""style author, teach, sft, grpo, and train, which runs them all."""

import argparse
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import InputError
from . import options
from . import style_options as shared
from .style_generation import describe_rewrites

if TYPE_CHECKING:
    from ..stamp.corpus import Corpus
    from ..stamp.pipeline import Summary

_DATASET = "a table, or a name such as yelp for clean_data/yelp_train_split.csv"


def register(commands: options.Commands) -> None:
    def command(name: str, run: Any, summary: str, example: str, output: str) -> argparse.ArgumentParser:
        parser = shared.add_command(commands, name, run, summary, example)
        parser.add_argument("-o", "--output", type=Path, metavar="PATH", help=f"default: {output}")
        return parser

    train = command("train", _train, "run every stage of STAMP", "--dataset posts.csv -o run", "stamp_DATASET")
    train.add_argument("--test", metavar="TABLE", help="the texts to rewrite at the end (default: the data set itself)")
    author = command("author", _author, "train the author classifier", "--dataset posts.csv", "author_DATASET")
    author.add_argument("--model", help="a BERT-like encoder")
    author.add_argument("--epochs", type=int, metavar="N")

    teach = command("teach", _teach, "have a teacher write training pairs", "--dataset yelp", "teacher_DATASET.csv")
    shared.add_flag(
        teach, "--teacher_model", metavar="MODEL", help="a hub id, a folder, a GGUF file or a server's name for it"
    )
    teach.add_argument("--sample", type=int, metavar="N", help="texts, or pieces of them, to ask about")
    teach.add_argument("--engine", metavar="NAME", help="as for rewrite, or vllm")
    shared.add_flag(
        teach, "--tensor_parallel", type=int, metavar="GPUS", help="spread the teacher over GPUs, with vLLM"
    )
    teach.add_argument("--endpoint", metavar="URL", help="use an OpenAI-compatible server")
    teach.add_argument("--allow-remote", action="store_true", help="let an endpoint on another machine see the texts")

    sft = command("sft", _sft, "fine-tune the student on the teacher's pairs", "--data teacher_yelp.csv", "sft_DATA")
    sft.add_argument("--data", required=True, type=Path, metavar="FILE", help="from: reticent style teach")
    sft.add_argument("--start", type=Path, metavar="FOLDER", help="an adapter to go on from")
    sft.add_argument("--epochs", type=int, metavar="N")

    example = "--dataset yelp --start sft_teacher_yelp"
    grpo = command("grpo", _grpo, "train the student on the reward", example, "final_lora_DATASET_EXPERIMENT")
    grpo.add_argument("--start", type=Path, metavar="FOLDER", help="the SFT adapter (default: the untrained student)")
    grpo.add_argument(
        "--classifier", type=Path, metavar="FOLDER", help="the author classifier (default: author_DATASET)"
    )
    grpo.add_argument("--steps", type=int, metavar="N")
    grpo.add_argument("--judge", choices=("proxy", "llm"), help="what fills the memory's history (default: proxy)")
    shared.add_flag(grpo, "--entropy_only", action="store_true", help="the ablation: reward only the author entropy")
    grpo.add_argument("--experiment", metavar="NAME", help="for the output's name (default: stamp, or entropy_only)")
    for parser in (train, author, teach, grpo):
        parser.add_argument("--dataset", required=True, help=_DATASET)
        shared.add_columns(parser, author=parser is not teach)


class _Dataset(NamedTuple):
    path: Path
    corpus: "Corpus"
    name: str  # for the default names of outputs


def _read(args: argparse.Namespace, *, needs_authors: bool = False) -> _Dataset:
    from ..stamp.data_files import dataset_path, read_corpus, require_authors

    path = dataset_path(args.dataset, "train")
    corpus = read_corpus(path, args.text, getattr(args, "author", None))
    if needs_authors:
        require_authors(corpus, path)
    return _Dataset(path, corpus, corpus.name.removesuffix("_train_split"))


def _author(args: argparse.Namespace) -> None:
    from ..stamp.pipeline import author_stage

    config = shared.config_of(args, {"author.model": args.model, "author.epochs": args.epochs})
    dataset = _read(args, needs_authors=True)
    _show(args, "author", author_stage(config, dataset.corpus, args.output or Path(f"author_{dataset.name}")))


def _teach(args: argparse.Namespace) -> None:
    from ..stamp.pipeline import teach_stage

    if args.endpoint and (args.engine or args.tensor_parallel):
        raise InputError("give an engine or an endpoint, not both")
    if args.tensor_parallel is not None and args.engine not in (None, "vllm"):
        raise InputError("--tensor_parallel needs the vllm engine")
    flags = {
        # Saved answers belong to the model's name, so an endpoint is made part of that name.
        "teacher.model": f"{args.teacher_model or ''}@{args.endpoint}" if args.endpoint else args.teacher_model,
        "teacher.sample": args.sample,
        "teacher.engine": "vllm" if (args.tensor_parallel or 1) > 1 else args.engine,
        "teacher.tensor_parallel": args.tensor_parallel,
    }
    config, dataset = shared.config_of(args, flags), _read(args)
    output = args.output or Path(f"teacher_{dataset.name}.csv")
    shared.require_apart(output, dataset.path)
    engine = None
    if args.endpoint:
        from ..rewrite.engines.endpoint import EndpointEngine

        engine = EndpointEngine(args.endpoint, args.teacher_model, allow_remote=args.allow_remote, timeout=600)
    _show(args, "teach", teach_stage(config, dataset.corpus, output, engine))


def _sft(args: argparse.Namespace) -> None:
    from ..stamp.pipeline import sft_stage

    config = shared.config_of(args, {"sft.epochs": args.epochs})
    _show(args, "sft", sft_stage(config, args.data, args.output or Path(f"sft_{args.data.stem}"), args.start))


def _grpo(args: argparse.Namespace) -> None:
    from ..stamp.pipeline import grpo_stage

    flags = {
        "grpo.steps": args.steps,
        "reward.judge": args.judge,
        "reward.entropy_only": "true" if args.entropy_only else None,
    }
    config, dataset = shared.config_of(args, flags), _read(args)
    experiment = args.experiment or ("entropy_only" if config.reward.entropy_only else "stamp")
    classifier = args.classifier or Path(f"author_{dataset.name}")
    output = args.output or Path(f"final_lora_{dataset.name}_{experiment}")
    _show(args, "grpo", grpo_stage(config, dataset.corpus, classifier, args.start, output))


def _train(args: argparse.Namespace) -> None:
    from ..stamp.data_files import dataset_path, read_corpus
    from ..stamp.pipeline import STAGES, run_pipeline

    def announce(stage: str) -> None:
        print(f"Stage {STAGES.index(stage) + 1} of {len(STAGES)}: {stage}", file=sys.stderr)

    def report(stage: str, summary: "Summary") -> None:
        description = _DESCRIBERS[stage](summary)
        if not args.json:
            options.write_text(description)

    config, dataset = shared.config_of(args), _read(args, needs_authors=True)
    test = read_corpus(dataset_path(args.test, "test") if args.test else dataset.path, args.text, keep_empty=True)
    folder = args.output or Path(f"stamp_{dataset.name}")
    summaries = run_pipeline(config, dataset.corpus, test, folder, on_start=announce, on_finish=report)
    if args.json:
        options.write_json(summaries)


def _show(args: argparse.Namespace, stage: str, summary: "Summary") -> None:
    if os.environ.get("RANK", "0") == "0":  # Accelerate starts a process for each GPU, and only the first prints.
        shared.show(args, summary, _DESCRIBERS[stage](summary))


def _describe_classifier(summary: "Summary") -> str:
    rows = [(f"Epoch {number}", scores) for number, scores in enumerate(summary["epochs"], 1)]
    lines = [
        f"{title}: " + "accuracy {accuracy:.2f}, macro-F1 {macro_f1:.2f}, Matthews {matthews:.2f}".format(**scores)
        for title, scores in (*rows, ("Best epoch, on the held-out tenth", summary["test"]))
    ]
    return "\n".join([*lines, f"Saved the classifier in {summary['output']}"])


def _describe_pairs(summary: "Summary") -> str:
    return "Kept {pairs} of {sources} sources ({kept:.0%}), in {output}".format(**summary)


def _describe_sft(summary: "Summary") -> str:
    losses = f"Loss {summary['losses'][0]:.2f} at first and {summary['losses'][-1]:.2f} at last"
    return f"{losses}, on {summary['pairs']} pairs. Saved the adapter in {summary['output']}"


def _describe_grpo(summary: "Summary") -> str:
    from ..stamp.train.curves import PLOT

    first, last, output = summary["first"], summary["last"], Path(summary["output"])
    lines = [f"Reward: {first['r_total']:.2f} in the first fifth of the steps, {last['r_total']:.2f} in the last"]
    if "passed_frac" in first:
        lines.append(f"Candidates that passed the checks: {first['passed_frac']:.0%}, then {last['passed_frac']:.0%}")
    lines.append(f"Saved the adapter and its memory in {output}, and the curves in {output / PLOT}")
    return "\n".join(lines)


_DESCRIBERS = {
    "author": _describe_classifier,
    "teach": _describe_pairs,
    "sft": _describe_sft,
    "grpo": _describe_grpo,
    "generate": describe_rewrites,
}
