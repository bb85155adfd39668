"""Draw the README's picture from the built-in data: python scripts/draw_grounding.py"""

from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

from skground import BimodalSAE, word_vectors
from skground.datasets import load_pictograms
from skground.evaluation import most_similar

N_WORDS, N_NEIGHBOURS = 5, 4
SAME, OTHER = {"color": "#0b6e4f", "weight": "bold"}, {"color": "#6b6b6b"}

data = load_pictograms()
model = BimodalSAE(random_state=0).fit(data.text, data.visual)
tables = {
    "From text alone": data.text,
    "From text and pictures": word_vectors(model, data.text, data.visual),
}

nearest = {
    title: pd.DataFrame({w: most_similar(table, w, N_NEIGHBOURS).index for w in data.text.index}).T
    for title, table in tables.items()
}
is_same = {
    title: words.map(data.categories.get).eq(data.categories, axis=0)
    for title, words in nearest.items()
}
before, after = (each.sum(axis=1) for each in is_same.values())
gains = (after - before).sort_values(ascending=False, kind="stable")
shown = data.categories[gains.index].drop_duplicates().index[:N_WORDS]

figure, panels = plt.subplots(1, 2, figsize=(11, 2.9), layout="constrained")
for panel, title in zip(panels, tables, strict=True):
    panel.set(xlim=(0, 1 + N_NEIGHBOURS), ylim=(N_WORDS - 0.5, -0.7))
    panel.set_title(title, loc="left", weight="bold")
    panel.set_axis_off()
    for row, word in enumerate(shown):
        panel.text(0, row, f"{word} →", weight="bold", va="center")
        for place, other in nearest[title].loc[word].items():
            style = SAME if is_same[title].loc[word, place] else OTHER
            panel.text(1 + place, row, other, va="center", **style)
shares = [f"{each.mean() / N_NEIGHBOURS:.0%}" for each in (before, after)]
figure.supxlabel(
    "Nearest words, in bold green if they are of the same category. These are among the words that "
    f"gain most.\nOver all {len(gains)} words, the share of such neighbours goes from {shares[0]} "
    f"to {shares[1]}.",
    size=10,
)
path = Path(__file__).parents[1] / "docs" / "grounding.png"
figure.savefig(path, dpi=100, metadata={"Software": None})
