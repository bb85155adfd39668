"""``encoder`` beside sentence-transformers with its defaults, on words and on sentences."""

import tempfile

import numpy as np
from harness import report, timed
from sentence_transformers import SentenceTransformer

from skground import datasets, make_extractor
from skground.graph import unit_rows


def compare(job, texts, peer):
    encoder = make_extractor("encoder", cache=False, verbose=False).fit(texts)
    theirs, expected = timed(lambda: peer.encode(texts), repeats=1)
    ours, found = timed(lambda: encoder.transform(texts), repeats=1)
    cosine = np.vecdot(unit_rows(found), unit_rows(expected)).min()
    report(f"`encoder`, {len(texts):,} {job}", ours, theirs, f"least cosine {cosine:.4f}")
    return encoder, theirs


if __name__ == "__main__":
    model = SentenceTransformer(make_extractor("encoder").model, device="cpu")
    model.encode(["warm up"])
    words = [word.replace("_", " ") for word in datasets.load_english().index[::120]]
    sentences = datasets.fetch_wikipedia_sentences().sample(128, random_state=0).tolist()
    compare("words", words, model)
    encoder, seconds = compare("sentences", sentences, model)
    with tempfile.TemporaryDirectory() as folder:
        encoder.set_params(cache=folder).transform(sentences)
        report("The same from the cache", timed(lambda: encoder.transform(sentences))[0], seconds)
