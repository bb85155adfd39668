"""The built-in English table beside spaCy's vectors, and what ``align`` adds. Needs SKGROUND_DATA.

spaCy's en_core_web_lg is scored on the same items as the table. "Untouched" leaves out every fifth
pair, on which the recipe was chosen.
"""

import numpy as np
import pandas as pd
from harness import print_row

from skground import datasets, make_extractor, make_refiner
from skground.evaluation import odd_one_out, rsa, similarity
from skground.words import find_words


def scores(english):
    lookup = make_extractor("vectors", source=datasets.fetch_spacy_vectors())
    spacy = pd.DataFrame(lookup.fit_transform(english.index), english.index)
    paper = datasets.fetch_silberer2014()
    for name, pairs, rating, is_partly_seen in (
        ("MEN test", datasets.fetch_men("test"), None, False),
        ("SimLex-999", datasets.fetch_simlex999(), None, True),
        ("WordSim-353", datasets.fetch_wordsim353(), None, True),
        ("Rare Words", datasets.fetch_rare_words(), None, True),
        ("RG-65", datasets.fetch_rg65(), None, False),
        ("The paper's pairs, semantic", paper, "semantic", True),
        ("The paper's pairs, visual", paper, "visual", True),
    ):
        found = similarity(english, pairs, rating)
        untouched = similarity(english, pairs.drop(pairs.index[::5]), rating)
        rhos = found.rho, untouched.rho if is_partly_seen else ""
        peer = similarity(spacy, pairs, rating).rho
        print_row(name, f"{found.n_used / found.n_total:.1%}", *rhos, peer)
    for name, score, gold, measure in (
        ("THINGS, odd one out", odd_one_out, datasets.fetch_things_triplets(), "accuracy"),
        ("THINGS, the matrix of 48", rsa, datasets.fetch_things_matrix(), "rho"),
    ):
        found, peer = score(english, gold), score(spacy, gold)
        share = f"{found.n_used / found.n_total:.1%}"
        print_row(name, share, getattr(found, measure), "", getattr(peer, measure))
    is_known = find_words(english.index, datasets.fetch_things().visual.index) >= 0
    print(f"The table has {is_known.mean():.1%} of the concepts of THINGS.")


def aligned():
    """Five times, learn from the visual ratings among two thirds of the nouns; score the rest."""
    pairs = datasets.fetch_silberer2014()
    nouns = pd.concat([pairs["word1"], pairs["word2"]]).unique()
    tables = {"english": datasets.load_english(nouns), "spaCy": datasets.fetch_word_vectors(nouns)}
    for name, table in tables.items():
        runs = []
        for seed in range(5):
            held_out = np.random.default_rng(seed).permutation(nouns)[: len(nouns) // 3]
            n_held_out = pairs[["word1", "word2"]].isin(set(held_out)).sum(axis=1)
            align = make_refiner("align", ratings=pairs[n_held_out == 0], rating="visual")
            both = table, align.fit_transform(table)
            runs.append([similarity(each, pairs[n_held_out == 2], "visual").rho for each in both])
        print_row(name, *np.mean(runs, axis=0))


if __name__ == "__main__":
    scores(datasets.load_english())
    aligned()
