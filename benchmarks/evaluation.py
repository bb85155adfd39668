"""Similarity against gensim, and Chinese Whispers against the chinese-whispers package.

Needs SKGROUND_DATA.
"""

import tempfile
from pathlib import Path

import networkx as nx
import numpy as np
from chinese_whispers import chinese_whispers
from gensim_peer import in_gensim
from harness import report, timed
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

from skground import datasets
from skground.evaluation import ChineseWhispers, most_similar, semeval_f_score, similarity
from skground.words import lookup, plain_form


def gensim_times(KeyedVectors, words, values, pairs_file):
    """The time and result of scoring the pairs or, without any, of a first query."""
    from harness import timed

    table = KeyedVectors(values.shape[1])
    table.add_vectors(words, values)
    if pairs_file:
        return timed(lambda: table.evaluate_word_pairs(pairs_file)[1].statistic, 10)
    # gensim keeps the vectors' lengths for later queries; a DataFrame has no place for them.
    return timed(lambda: table.fill_norms(force=True) or table.most_similar("owl"))


def time_similarity(vectors):
    pairs = datasets.fetch_silberer2014()
    plain = pairs[["word1", "word2"]].map(plain_form).assign(semantic=pairs["semantic"])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pairs.tsv")
        plain.to_csv(path, sep="\t", header=False, index=False)
        peer, peer_rho = in_gensim(gensim_times, list(vectors.index), vectors.to_numpy(), str(path))
    ours, result = timed(lambda: similarity(vectors, pairs, "semantic"), 10)
    assert abs(result.rho - peer_rho) < 1e-3
    quality = f"ρ {result.rho:.4f}, gensim {peer_rho:.4f}"
    report(f"`similarity`, {result.n_used:,} pairs", ours, peer, quality)
    report("Its interval, 2,000 resamples", timed(result.bootstrap)[0])


def time_most_similar(vectors):
    peer, expected = in_gensim(gensim_times, list(vectors.index), vectors.to_numpy(), None)
    ours, found = timed(lambda: most_similar(vectors, "owl"))
    assert found.index.tolist() == [word for word, _ in expected]
    report(
        f"`most_similar`, first query of {len(vectors):,} words", ours, peer, "the same ten words"
    )


def our_whispers(X, seed=0):
    return ChineseWhispers(random_state=seed).fit_predict(X)


def peer_whispers(X, seed=0):
    # Distance on unit rows gives the same graph as metric="cosine", and in less time.
    edges = kneighbors_graph(normalize(X), ChineseWhispers().n_neighbors, mode="distance")
    edges.data = 1 - edges.data**2 / 2
    graph = chinese_whispers(nx.from_scipy_sparse_array(edges + edges.T), seed=seed)
    return [graph.nodes[node]["label"] for node in range(len(X))]


def time_whispers_on_nouns(vectors):
    gold = datasets.fetch_fountain2010(keep_battig=True)
    table = lookup(vectors, gold.index).dropna().iloc[:500]
    X, gold, seeds = table.to_numpy(), gold[table.index], range(20)
    times, scores = [], []
    for cluster in our_whispers, peer_whispers:
        seconds, runs = timed(lambda cluster=cluster: [cluster(X, seed) for seed in seeds])
        times.append(seconds / len(seeds))
        scores.append(np.mean([semeval_f_score(gold, labels) for labels in runs]))
    assert abs(scores[0] - scores[1]) < 0.02
    quality = f"F {scores[0]:.3f}, peer {scores[1]:.3f}"
    report(f"`ChineseWhispers`, {len(X)} × {X.shape[1]}", *times, quality)


def time_whispers_on_vocabulary(vectors):
    X = vectors.iloc[:50_000].to_numpy()
    ours, labels = timed(lambda: our_whispers(X), 2)
    peer, expected = timed(lambda: peer_whispers(X), 1)
    across = adjusted_mutual_info_score(labels, expected)
    within = adjusted_mutual_info_score(labels, our_whispers(X, seed=1))
    assert across > within - 0.02
    quality = f"AMI {across:.3f} with the peer, {within:.3f} with another seed"
    report(f"`ChineseWhispers`, {len(X):,} × {X.shape[1]}", ours, peer, quality)


if __name__ == "__main__":
    spacy, glove = datasets.fetch_word_vectors(), datasets.fetch_glove50()
    time_similarity(spacy)
    time_most_similar(glove)
    time_whispers_on_nouns(spacy)
    time_whispers_on_vocabulary(glove)
