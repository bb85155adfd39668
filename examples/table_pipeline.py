"""From one DataFrame to a search, a saved model and a prediction, on the built-in data."""

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import OneHotEncoder

import skground
from skground import BimodalSAE, GridSearchCV, PerView, Pipeline, SelectViews, make_extractor
from skground.datasets import load_pictograms

data = load_pictograms()
table = pd.DataFrame(
    {
        "title": data.words,
        "image": list(data.visual.to_numpy()),
        "brand": data.artists,
        "weight": np.random.default_rng(0).lognormal(size=len(data.words)),
        "department": data.groups[data.words].to_numpy(),
    }
).sample(900, random_state=0)
table.loc[table.index[::9], ["title", "weight"]] = None

extract = PerView(
    text=make_extractor("vectors", source=data.text),
    brand=OneHotEncoder(handle_unknown="ignore"),
    numbers=SimpleImputer(),
)
pipe = Pipeline(
    [
        ("views", SelectViews(text="title", visual="image", brand=["brand"], numbers=["weight"])),
        ("extract", extract),
        ("fusion", BimodalSAE(100, random_state=0)),
        ("classify", LogisticRegression()),
    ]
)
search = GridSearchCV(pipe, {"classify__alpha": [0.1, 1]}, cv=2).fit(table, table["department"])
print(f"Accuracy on titles that the fit never saw: {search.best_score_:.2f}")

skground.save(search.best_estimator_, "departments.skg")
row = {"title": "owl", "image": None, "brand": "a new brand", "weight": None}
print("An owl belongs in", skground.load("departments.skg").predict(pd.DataFrame([row]))[0])
