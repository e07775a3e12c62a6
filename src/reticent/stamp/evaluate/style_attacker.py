"""An attacker that reads how a text is written, and cannot read what it is about.

A faithful rewrite keeps its subject, and the subject alone often names the author. So this attacker sees each text with
all but the commonest words blanked out.
"""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

from ...rewrite.wording import LETTERS, without_subject
from ...text.placeholders import PLACEHOLDER

_VISIBLE_WORDS = 200  # Nearly all of the commonest words are small ones, which say nothing of the subject.


def commonest_words(texts: Sequence[str]) -> frozenset[str]:
    counts: Counter[str] = Counter()
    for text in texts:
        counts.update(LETTERS.findall(PLACEHOLDER.sub(" ", text).lower()))
    return frozenset(word for word, _ in counts.most_common(_VISIBLE_WORDS))


def train_style_attacker(texts: Sequence[str], labels: Sequence[str], seed: int) -> Any:
    """A linear SVM over the n-grams of what is left: punctuation, digits, letter case and the commonest words."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline, make_union
    from sklearn.svm import LinearSVC

    view = partial(without_subject, visible=commonest_words(texts))
    vectorizer = partial(TfidfVectorizer, preprocessor=view, min_df=2, sublinear_tf=True)
    characters = vectorizer(analyzer="char", ngram_range=(1, 4))
    words_and_marks = vectorizer(token_pattern=r"\w+|\S", ngram_range=(1, 2))
    classifier = LinearSVC(class_weight="balanced", random_state=seed)
    return make_pipeline(make_union(characters, words_and_marks), classifier).fit(texts, labels)
