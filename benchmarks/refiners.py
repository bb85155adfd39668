"""The quality of ``retrofit`` and ``morphology``, on the other tests of their papers.

Needs SKGROUND_DATA, spaCy and its de_core_news_lg.
"""

import numpy as np
import pandas as pd
from harness import print_row
from sklearn.linear_model import LogisticRegression

from skground import datasets, make_refiner
from skground.evaluation import analogies, similarity
from skground.graph import unit_rows

N_GERMAN_WORDS = 100_000


def sentiment(vectors):
    """A logistic regression on each sentence's mean vector, with the penalty chosen on dev."""

    def means(subset):
        rows = datasets.fetch_sst2(subset)
        found = (vectors.index.get_indexer(text.split()) for text in rows["sentence"])
        values = vectors.to_numpy()
        return [values[at[at >= 0]].sum(0) / max(1, sum(at >= 0)) for at in found], rows["label"]

    train, dev, test = map(means, ("train", "dev", "test"))
    models = [LogisticRegression(alpha=a, max_iter=1000).fit(*train) for a in np.logspace(-3, 1, 5)]
    return max(models, key=lambda model: model.score(*dev)).score(*test)


def unit(vectors):
    return pd.DataFrame(unit_rows(vectors), vectors.index)


def retrofit_english():
    before = unit(datasets.fetch_glove50())
    after = make_refiner("retrofit", lexicon=datasets.fetch_lexicon_path("ppdb")).fit_transform(
        before
    )
    print_row("Sentiment, accuracy", sentiment(before), sentiment(after))
    questions = datasets.fetch_analogies()
    print_row("Syntactic analogies", *(analogies(x, questions).accuracy for x in (before, after)))


def retrofit_german(vectors):
    after = make_refiner("retrofit", lexicon=datasets.fetch_openthesaurus()).fit_transform(vectors)
    for name in ("gur65", "gur350", "zg222", "simlex999", "wordsim353"):
        results = [similarity(x, datasets.fetch_german_pairs(name)) for x in (vectors, after)]
        print_row(f"German {name}, {results[0].n_used} pairs", *(each.rho for each in results))


def morphology_german(vectors):
    model = make_refiner("morphology").fit(vectors)
    print(len(model.rules()), "rules, first", ", ".join(model.rules().index[:20]))
    for name in ("gur350", "zg222"):
        pairs = datasets.fetch_german_pairs(name)
        before = vectors.reindex(pd.unique(pairs[["word1", "word2"]].to_numpy().ravel()))
        tables = before, model.transform(before)
        results = [similarity(table, pairs) for table in tables]
        print_row(f"{name}, pairs covered of {len(pairs)}", *(str(r.n_used) for r in results))
        print_row(f"{name}, all pairs", *(similarity(x.fillna(0), pairs).rho for x in tables))
        covered = pairs.loc[results[0].pairs.index]
        print_row(f"{name}, pairs covered before", *(similarity(x, covered).rho for x in tables))


if __name__ == "__main__":
    print_row("Test", "Before", "After")
    retrofit_english()
    german = datasets.fetch_spacy_vectors(model="de_core_news_lg")
    retrofit_german(german)
    morphology_german(german.iloc[:N_GERMAN_WORDS])
