"""Fits the risk of each kind of edit to the judged rewrites: python -m training.rewriter.edit_risk

A judge scores a whole candidate, and does not say which edit was at fault. So a candidate counts as the same only if
none of its edits does harm, and the fit shares the blame out.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import MultiLabelBinarizer

from reticent.models.model_file import write_model
from reticent.rewrite.edit_risk import FILE, KIND, EditRisk
from reticent.rewrite.edit_traits import traits_of
from reticent.rewrite.edits import Edits
from training.rewriter.labels import SAME, Judged, read_rounds

PENALTY = 6.0  # on the weights' squares
_FEWEST_EDITS = 4  # A rarer trait gets no weight.
_FOLDS = 4


@cache
def _traits(row: Judged) -> list[set[str]]:
    edits = Edits(row.source, row.candidate)
    return [traits_of(edits, edit) for edit in edits.all]


def fit(rows: Sequence[Judged]) -> EditRisk:
    rows = [row for row in rows if _traits(row)]
    edits = [traits for row in rows for traits in _traits(row)]
    known = {trait for trait, count in Counter(chain(*edits)).items() if count >= _FEWEST_EDITS}
    names = sorted(known)
    table = MultiLabelBinarizer(classes=names, sparse_output=True).fit_transform(one & known for one in edits)
    table, owners = table.astype(float), np.repeat(np.arange(len(rows)), [len(_traits(row)) for row in rows])
    is_same = np.array([row.score == SAME for row in rows])

    def loss_and_slope(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        log_odds = table @ weights
        harm = np.bincount(owners, np.logaddexp(0, log_odds))  # minus the log of the chance that all are safe
        loss = np.where(is_same, harm, -np.log(-np.expm1(-harm))).sum() + PENALTY / 2 * weights @ weights
        by_harm = np.where(is_same, 1.0, np.exp(-harm) / np.expm1(-harm))
        return loss, table.T @ (by_harm[owners] * expit(log_odds)) + PENALTY * weights

    found = minimize(loss_and_slope, np.zeros(len(names)), jac=True, method="L-BFGS-B", tol=1e-6)
    return EditRisk(dict(zip(names, found.x.tolist(), strict=True)))


def unseen_safeties(rows: Sequence[Judged]) -> dict[Judged, float]:
    """Each row's, by a fit that has not seen its source. The checker learns from these how far to trust the fit."""
    models = [fit([row for row in rows if row.part % _FOLDS != fold]) for fold in range(_FOLDS)]
    return {row: models[row.part % _FOLDS].safety(row.source, row.candidate) for row in rows}


def main() -> None:
    rounds = read_rounds()
    rows = list(chain(*rounds))
    weights = fit(rows).weights
    write_model(FILE, KIND, {"traits": list(weights)}, {"weights": np.array(list(weights.values()), np.float16)})
    safeties = unseen_safeties(rows)
    for number, judged in enumerate(rounds, 1):
        area = roc_auc_score([row.score == SAME for row in judged], [safeties[row] for row in judged])
        print(f"Round {number}, unseen, the same against the rest: AUC {area:.3f}")


if __name__ == "__main__":
    main()
