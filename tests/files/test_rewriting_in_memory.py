"""The functions that clean in memory give the rewriter many rows at once."""

import json

import pandas as pd
import pytest

from reticent import InputError, Rewriter
from reticent.files import minimize_column, minimize_texts

TEXTS = [f"i cant find parcel {letter} anywhere!!" for letter in "BCD"]
CLEAN = [f"I cannot find parcel {letter} anywhere." for letter in "BCD"]


class Counting(Rewriter):
    def __init__(self, guard):
        super().__init__(effort="rules", guard=guard)
        self.sizes = []

    def rewrite_together(self, orders):
        self.sizes.append(len(orders))
        return super().rewrite_together(orders)


@pytest.mark.parametrize(("given_as", "sizes"), [(list, [3]), (iter, [1, 1, 1])])
def test_a_list_is_rewritten_together_and_a_stream_is_not_read_ahead(guard, given_as, sizes):
    rewriter = Counting(guard)
    assert list(minimize_texts(given_as([None, *TEXTS]), guard=guard, rewriter=rewriter)) == [None, *CLEAN]
    assert rewriter.sizes == sizes


@pytest.mark.filterwarnings("ignore:.*author's words")
def test_a_columns_rows_are_rewritten_together_also_inside_json(guard):
    rewriter = Counting(guard)
    column = pd.Series([json.dumps({"note": text}) for text in TEXTS * 30], name="notes")
    cleaned = minimize_column(column, guard=guard, rewriter=rewriter)
    assert [json.loads(cell)["note"] for cell in cleaned] == CLEAN * 30
    assert rewriter.sizes == [64, 26]


def test_the_row_that_cannot_be_rewritten_is_named(guard):
    german = "ich bin nicht mit der Antwort zufrieden und das ist ein Problem"
    with pytest.raises(InputError, match="row 2: the text does not look like English"):
        list(minimize_texts([TEXTS[0], german], guard=guard, rewriter=Counting(guard)))
