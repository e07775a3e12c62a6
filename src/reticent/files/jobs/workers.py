"""Runs one step of a job over its chunks on this machine, and gives back the results in order."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager, chdir, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from ...errors import ReticentError
from ...machine import usable_cores
from .journal import seal
from .steps import Advance, Done

_WORTH_A_PROCESS = 60_000  # less work than this is done before a worker could start
_COPY_BYTES, _MAX_COPIES = 6_000_000_000, 8


class Work(NamedTuple):
    """One step of a job, with everything that a worker needs wherever it runs."""

    build: Callable[[], Any]  # makes the step's tool, once in each worker
    do: Callable[[Any, Any, Advance | None], Done[Any]]  # takes that tool and a chunk
    chunks: Callable[[], Iterable[Any]]
    key: bytes  # seals the results
    size: int  # what is left to do
    skip: int = 0  # the chunks that an earlier run finished

    def __repr__(self) -> str:
        return f"<Work of {self.size} characters>"

    def numbered(self) -> Iterator[tuple[int, Any]]:
        return islice(enumerate(self.chunks()), self.skip, None)


class Runner(Protocol):
    def __call__(self, work: Work, advance: Advance) -> Generator[bytes, None, None]:
        """The sealed results of the chunks that are left, in order."""


def copies_on_gpu() -> int:
    """How many copies of the default model to run on the GPU, which one text leaves mostly idle; 0 without one."""
    from ...rewrite.engines.transformers import free_gpu_memory

    free = free_gpu_memory()
    return 0 if free is None else max(1, min(_MAX_COPIES, free // _COPY_BYTES))


def away_from_the_data() -> AbstractContextManager[None]:
    """Start workers within this block. Python and Ray both let a new process import from the current folder.

    A file such as signal.py beside the data would then be run. Python's own folder holds nothing of that kind.
    """
    return chdir(sys.base_prefix)


def prepare_worker(folder: Path) -> None:
    """`folder` is where the command was run, which relative paths in the options refer to."""
    if folder.is_dir():  # another machine of a cluster may lack it
        os.chdir(folder)
    os.environ["RETICENT_THREADS"] = "1"


def _in_order(
    pool: Executor, task: Callable[[int, Any], tuple[bytes, float]], work: Work, ahead: int, advance: Advance
) -> Generator[bytes, None, None]:
    waiting: deque[Future[tuple[bytes, float]]] = deque()
    numbered = work.numbered()
    try:
        while True:
            waiting.extend(pool.submit(task, *item) for item in islice(numbered, ahead - len(waiting)))
            if not waiting:
                return
            sealed, size = waiting.popleft().result()
            advance(size)
            yield sealed
    finally:
        pool.shutdown(wait=isinstance(pool, ProcessPoolExecutor), cancel_futures=True)


def in_threads(count: int, work: Work, advance: Advance) -> Generator[bytes, None, None]:
    """One copy of the models. More than one thread helps where they wait for an endpoint."""
    tool, stopped = work.build(), threading.Event()

    def task(number: int, chunk: Any) -> tuple[bytes, float]:
        reported: list[float] = []

        def step(size: float) -> None:
            if stopped.is_set():
                raise KeyboardInterrupt
            reported.append(size)
            advance(size)

        done = work.do(tool, chunk, step)
        return seal(work.key, number, done), done.size - sum(reported)

    try:
        if count > 1:
            yield from _in_order(ThreadPoolExecutor(count), task, work, 4 * count, advance)
            return
        for number, chunk in work.numbered():
            sealed, size = task(number, chunk)
            advance(size)
            yield sealed
    finally:
        stopped.set()


_tool: Any = None  # of this worker process


def _start_process(folder: Path) -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=end_with_parent, daemon=True).start()
    prepare_worker(folder)


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A worker inherits this, and so cannot be interrupted during its imports, before it can ignore Ctrl-C itself."""
    if sys.platform == "win32":  # It has no signal masks.
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class _ProcessPool(ProcessPoolExecutor):
    def __init__(self, count: int) -> None:
        folder = Path.cwd()
        with away_from_the_data():  # this starts multiprocessing's own helper process
            super().__init__(count, multiprocessing.get_context("spawn"), _start_process, (folder,))

    def submit(self, task: Any, /, *args: Any, **kwargs: Any) -> Future[Any]:
        with away_from_the_data(), _ctrl_c_held_back():  # a worker starts when the first task for it comes
            return super().submit(task, *args, **kwargs)


def _do_in_process(
    build: Callable[[], Any], do: Callable[..., Done[Any]], key: bytes, number: int, chunk: Any
) -> tuple[bytes, float]:
    global _tool
    _tool = _tool or build()
    done = do(_tool, chunk, None)
    return seal(key, number, done), done.size


def in_processes(count: int | None, work: Work, advance: Advance) -> Generator[bytes, None, None]:
    """Without a count, one for each core that the work is enough for."""
    count = count or min(usable_cores(), work.size // _WORTH_A_PROCESS)
    if count < 2:
        yield from in_threads(1, work, advance)
        return
    pool = _ProcessPool(count)
    try:
        yield from _in_order(pool, partial(_do_in_process, work.build, work.do, work.key), work, 4 * count, advance)
    except BrokenProcessPool:
        raise ReticentError("a worker was killed, perhaps for lack of memory; run the same command to go on") from None
