"""A table through ``SelectViews`` and ``BimodalSAE()``, beside a ``ColumnTransformer`` that stacks.

    python benchmarks/tables.py [--seed N] [--only TABLE]

Needs SKGROUND_DATA. Each figure is the mean and standard deviation over five folds. The sets have
classes but no quantities, so the regressors predict a made-up price: a random amount for the row's
class, plus effects of its brand and numbers where it has them, plus noise.
"""

import argparse
import tempfile
import warnings
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from harness import print_row, timed
from sklearn import clone
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from skground import BimodalSAE, PerView, Pipeline, SelectViews, ViewsKFold, datasets, load, save

SHARE_LACKING = 0.3
PENALTIES = {"alpha": np.logspace(-2, 4, 7)}
HEADS = {
    "Accuracy, default": LogisticRegression(solver="lbfgs"),
    "Accuracy, tuned": GridSearchCV(RidgeClassifier(), PENALTIES),
    "R², default": Ridge(),
    "R², tuned": GridSearchCV(Ridge(), PENALTIES),
}


def features(**views):
    parts = {n: pd.DataFrame(np.asarray(x)).add_prefix(n) for n, x in views.items()}
    return pd.concat(parts.values(), axis=1), {n: list(x.columns) for n, x in parts.items()}


def price(classes, rng, extra=0):
    codes = pd.factorize(classes)[0]
    return rng.normal(size=codes.max() + 1)[codes] + extra + 0.3 * rng.normal(size=len(codes))


def wikipedia(rng):
    data = datasets.fetch_wikipedia_crossmodal()
    classes = data.labels.to_numpy()
    return *features(text=data.text, visual=data.visual), classes, price(classes, rng)


def cub(rng):
    data = datasets.fetch_multiview("cub")
    return *features(**data.views), data.labels, price(data.labels, rng)


def pictograms(rng):
    """A row is a drawing. Its artist is the brand, and a tenth of its numbers are missing."""
    data = datasets.load_pictograms()
    table, columns = features(text=data.text.loc[data.words], visual=data.visual)
    numbers = rng.normal(size=(len(table), 2))
    brands = pd.factorize(data.artists)[0]
    extra = 0.5 * rng.normal(size=brands.max() + 1)[brands] + numbers @ [0.5, -0.3]
    numbers = np.where(rng.random(numbers.shape) < 0.1, np.nan, numbers * [200, 3] + [900, 10])
    table = table.copy().assign(brand=data.artists, weight=numbers[:, 0], age=numbers[:, 1])
    classes = data.categories.loc[data.words].to_numpy()
    columns |= {"brand": ["brand"], "numbers": ["weight", "age"]}
    return table, columns, classes, price(classes, rng, extra)


def fused(columns, seed):
    steps = {"brand": OneHotEncoder(), "numbers": SimpleImputer()}
    return Pipeline(
        [
            ("views", SelectViews(**columns)),
            ("extract", PerView(**{name: steps[name] for name in steps if name in columns})),
            ("fusion", BimodalSAE(random_state=seed)),
        ]
    )


def stacked(columns, standardised):
    """With the means in place of what is missing. Plain numbers are always standardised."""

    def step(name):
        if name == "brand":
            return OneHotEncoder(sparse_output=False)
        is_scaled = standardised or name == "numbers"
        return make_pipeline(SimpleImputer(), StandardScaler() if is_scaled else "passthrough")

    return ColumnTransformer([(name, step(name), each) for name, each in columns.items()])


def without(table, columns, lacks):
    table = table.copy()
    for name, rows in lacks.items():
        table.loc[rows, columns[name]] = np.nan
    return table


def fold_scores(table, columns, classes, prices, train, test, rng, seed):
    """The score of each head, on each way of joining the views, for each state of the test rows."""
    draws, rows = rng.random(len(test)) / SHARE_LACKING, table.iloc[test]
    tests = {
        "complete": rows,
        "30% lack a view": without(
            rows, columns, {"text": draws < 0.5, "visual": (draws >= 0.5) & (draws < 1)}
        ),
        "pictures only": without(rows, columns, {"text": draws >= 0}),
    }
    others = {name: each for name, each in columns.items() if name != "text"}
    joins = {
        "fused": fused(columns, seed),
        "raw": stacked(columns, False),
        "standardised": stacked(columns, True),
        "alone, raw": stacked(others, False),
        "alone, standardised": stacked(others, True),
    }
    folds = ViewsKFold(3, views=SelectViews(**columns))
    scores, inner = {}, list(folds.split(table.iloc[train], classes[train]))
    for (join, step), y in product(joins.items(), (classes, prices)):
        X = step.fit_transform(table.iloc[train], y[train])
        shown = {state: step.transform(each) for state, each in tests.items()}
        for name in filter(lambda name, y=y: name.startswith("R²") == (y is prices), HEADS):
            head = clone(HEADS[name]).set_params(**{"cv": inner} if "tuned" in name else {})
            head.fit(X, y[train])
            scores |= {(name, s, join): head.score(each, y[test]) for s, each in shown.items()}
    return scores


def quality(make, seed):
    rng = np.random.default_rng(seed)
    table, columns, classes, prices = make(rng)
    folds = ViewsKFold(shuffle=True, random_state=seed, views=SelectViews(**columns))
    scores = pd.DataFrame(
        fold_scores(table, columns, classes, prices, *fold, rng, seed)
        for fold in folds.split(table, classes)
    )

    def spread(values):
        return f"{values.mean():.3f} ± {values.std():.3f}"

    for name in HEADS:
        for state in ("complete", "30% lack a view", "pictures only"):
            alone = "alone, " * (state == "pictures only")
            rivals = (scores[name, state, alone + join] for join in ("raw", "standardised"))
            ours, rival = scores[name, state, "fused"], max(rivals, key=np.mean)
            print_row(make.__name__, name, state, *map(spread, (ours, rival, ours - rival)))


def one_row(make):
    table, columns, _, prices = make(np.random.default_rng(0))
    pipe = Pipeline([*fused(columns, 0).steps, ("price", Ridge())]).fit(table, prices)
    with tempfile.TemporaryDirectory() as folder:
        save(pipe, Path(folder, "model.skg"))
        pipe = load(Path(folder, "model.skg"))
    row = table.iloc[[0]]
    times = [timed(lambda: pipe.predict(row), 1)[0] for _ in range(200)]
    print_row(make.__name__, "One row, median", f"{1000 * np.median(times):.1f} ms")


if __name__ == "__main__":
    tables = {make.__name__: make for make in (wikipedia, cub, pictograms)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", action="append", choices=tables)
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in given.only or tables:
        one_row(tables[name])
        quality(tables[name], given.seed)
