"""Has a student rewrite the invented authors' pieces, for a judge to score on the scale of scale.md.

    python -m training.rewriter.drafts ADAPTER [PIECES] > drafts.tsv

Only candidates that pass the checks without a model are printed: the checker never meets the others. A bolder
candidate is also printed without its riskiest edit, which shows the checker which edit was to blame.
"""

import sys
from itertools import islice

from reticent.rewrite.checks import find_fault
from reticent.rewrite.engines import load_local_engine
from reticent.rewrite.engines.base import generate_all
from reticent.rewrite.fitting import fit
from reticent.rewrite.prompt import BARE_VOICE
from reticent.rewrite.salvage import with_fewer_edits
from reticent.rewrite.search import make_request
from reticent.stamp.config import PRESETS
from reticent.stamp.forms import Form
from training.rewriter.authors import read_authors

_TRIES = ((0, 0.0), (1, 1.5))  # (attempt, pressure): the likeliest candidate, and a bolder one


def main(adapter: str, pieces: str = "10000") -> None:
    _, exercises = Form(PRESETS["laptop"]).exercises(read_authors(), int(pieces))
    exercises.sort(key=lambda exercise: len(exercise.text))  # Like lengths make quick batches.
    asked = [(exercise, attempt, pressure) for exercise in exercises for attempt, pressure in _TRIES]
    requests = [
        make_request(BARE_VOICE, one.text, one.neighbour, seed=0, attempt=attempt, pressure=pressure)
        for one, attempt, pressure in asked
    ]
    answers = generate_all(load_local_engine(None, adapter), requests)
    pairs = []
    for (one, attempt, _), answer in zip(asked, answers, strict=True):
        if answer:
            candidate = fit(answer, one.text, one.piece)
            rest = islice(with_fewer_edits(one.text, candidate), 1 if attempt else 0)
            pairs += [(one.text, fit(text, one.text, one.piece)) for text in (candidate, *rest)]
    for source, candidate in dict.fromkeys(pairs):
        if not find_fault(source, candidate):
            print(source, candidate, sep="\t")


if __name__ == "__main__":
    main(*sys.argv[1:])
