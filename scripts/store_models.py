"""Save a small model of every kind in the current format, for the tests of later releases.

Run it from the checkout: python scripts/store_models.py. It writes
tests/persistence/formats/<format>.zip. Each model's metadata holds calls and their answers.
"""

import os
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZIP_LZMA, ZipFile

import av
import numpy as np
import pandas as pd
import torch
import transformers as hf
from PIL import Image
from scipy import sparse
from sklearn.datasets import make_circles
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression

import skground
from skground import BimodalSAE, PerView, Pipeline, Views, make_extractor, make_fusion, make_refiner
from skground.cli import main
from skground.evaluation import (
    AllRows,
    ChineseWhispers,
    categorization_scorer,
    rsa_scorer,
    similarity_matrix,
    similarity_scorer,
)
from skground.io import write_vectors
from skground.persistence import FORMAT_VERSION
from skground_social import SignedNetwork
from skground_video import InstructionAligner, VideoCaptioner

FOLDER = Path(__file__).resolve().parents[1] / "tests" / "persistence" / "formats"
# A name, a fitted model, and calls: a method and its arguments, among which a dict is Views.
Stored = tuple[str, Any, list[tuple[Any, ...]]]

rng = np.random.default_rng(0)
WORDS = pd.Index([f"word{number}" for number in range(24)], name="word")
TEXT = pd.DataFrame(rng.normal(1, size=(24, 12)).astype(np.float32), WORDS)
VISUAL = pd.DataFrame(rng.normal(size=(48, 10)).astype(np.float32), WORDS.repeat(2)).add_prefix("v")
CLASSES = ["bird", "bird", "tool", "tool"] * 12
TWO = {"text": TEXT, "visual": VISUAL}
# Narrow, mostly zeros and sparse views are each scaled in their own way. No view is "text".
FOUR = {
    "sound": np.where(np.arange(48)[:, None] < 4, np.nan, rng.lognormal(size=(48, 3))),
    "visual": VISUAL.to_numpy(),
    "counts": rng.poisson(0.4, (48, 11)),
    "rare": sparse.csr_array(np.eye(48, 60, dtype=np.float32)),
}
SHORT = {"pretrain_epochs": 2, "finetune_epochs": 2, "random_state": 0}


def fusions() -> Iterator[Stored]:
    for label, views in (("two views", TWO), ("four views", FOUR)):
        calls = [("transform", views), ("transform", {"visual": views["visual"]})]
        for name in ("concat", "svd", "cca", "kcca", "imagined"):
            params = {"source": "sound"} if name == "imagined" and views is FOUR else {}
            model = make_fusion(name, **params).fit(Views(**views))
            aligned = [("transform_views", views)] if "cca" in name else []
            yield f"{name}, {label}", model, calls + aligned
        paper = BimodalSAE.from_paper(n_components=4, text_layers=(6, 5), visual_layers=(5,))
        for name, model in (("sae", BimodalSAE(4)), ("paper", paper)):
            model.set_params(**SHORT).fit(Views(**views), CLASSES)
            more = [(method, views) for method in ("predict", "predict_proba", "infer", "score")]
            more += [("predict_proba", calls[1][1]), ("inverse_transform", np.eye(4) / 2)]
            yield f"{name}, {label}", model, [*calls, *more, ("transform_views", views)]
    rings, sides = make_circles(60, noise=0.03, factor=0.4, random_state=0)
    views = {"rings": rings, "noise": rng.normal(size=(60, 2))}
    model = BimodalSAE(4, **SHORT).fit(Views(**views), sides)
    assert model.softmax_[1]["landmarks"] is not None
    yield "sae, kernel", model, [("predict_proba", views), ("predict_proba", {"rings": rings})]
    stacked = np.hstack([TEXT, VISUAL[:24]])
    model = BimodalSAE(4, text_mask=1, view_sizes=(12, -1), **SHORT).fit(stacked)
    yield "sae, one matrix", model, [("transform", stacked), ("score", stacked)]
    calls = [("transform", VISUAL), ("score", VISUAL), ("inverse_transform", np.eye(4) / 2)]
    yield "denoising", skground.DenoisingAE(4, epochs=2, random_state=0).fit(VISUAL), calls
    model = skground.StackedAE((6, 4), **SHORT).fit(VISUAL, CLASSES)
    yield "stacked", model, [*calls, ("predict_proba", VISUAL)]
    model = skground.DenoisingAE(4, epochs=2, scale=False, random_state=0).fit(np.tanh(VISUAL))
    yield "denoising, unscaled", model, [("transform", np.tanh(VISUAL))]


def compositions() -> Iterator[Stored]:
    steps = [
        ("extract", PerView(visual=PCA(3), counts="drop", sound=PCA(2))),
        ("fusion", make_fusion("svd", n_components=5)),
        ("classify", LogisticRegression()),
    ]
    yield "pipeline", Pipeline(steps).fit(Views(**FOUR), CLASSES), [("predict_proba", FOUR)]
    pairs = pd.DataFrame({"word1": WORDS[:12], "word2": WORDS[12:], "score": np.arange(12.0)})
    scoring = {
        "rho": similarity_scorer(pairs),
        "rsa": rsa_scorer(similarity_matrix(TEXT)),
        "f": categorization_scorer(pd.Series(CLASSES[::2], WORDS), ChineseWhispers(random_state=0)),
    }
    grid = {"fusion": [make_fusion("concat"), BimodalSAE(4, **SHORT)]}
    pipe = Pipeline([("fusion", make_fusion("concat"))])
    search = skground.GridSearchCV(pipe, grid, scoring=scoring, refit="rho", cv=AllRows())
    yield "search", search.fit(TEXT, VISUAL), [("transform", TWO), ("score", TWO)]
    yield "whispers", ChineseWhispers(random_state=0).fit(TEXT), [("fit_predict", TEXT)]


def refiners() -> Iterator[Stored]:
    lexicon = {"word0": ["word1", "word2"], "new": ["word3"]}
    calls = [("transform", TEXT.rename({"word5": "new"}))]
    yield "retrofit", make_refiner("retrofit", lexicon=lexicon).fit(TEXT), calls
    yield "neighbours", make_refiner("neighbours", n_neighbours=3).fit(TEXT), calls
    pairs = pd.DataFrame({"word1": WORDS[:12], "word2": WORDS[12:], "score": np.arange(12.0)})
    yield "align", make_refiner("align", ratings=pairs, alpha=0.1).fit(TEXT), calls
    stems = pd.Index(["".join(rng.choice(list("бвгджзлпрстф"), 7)) for _ in range(60)])
    bases = pd.DataFrame(rng.normal(size=(60, 16)).astype(np.float32), stems)
    table = pd.concat([bases, (bases + rng.normal(size=16)).set_axis(stems + "ами")[1:]])
    asked = table.reindex([stems[0] + "ами", *table.index[-3:]])
    model = make_refiner("morphology", n_frequent=60).fit(table)
    yield "morphology", model, [("transform", asked), ("rules",)]


def text_extractors() -> Iterator[Stored]:
    table = TEXT.rename({"word0": "owl", "word1": "café"})
    words = ["Owl", "café", "word2 word3"]
    yield "vectors", make_extractor("vectors", source=table).fit(words), [("transform", words)]
    sentences = ["owl in tree", "owl in barn", "cat in barn", "cat on mat", "owl on tree"] * 2
    tags = {"in": "ADP", "on": "ADP"}
    Path("corpus.conllu").write_text(
        "".join(
            "".join(
                f"{at}\t{word}\t{word}\t{tags.get(word, 'NOUN')}\t_\t_\t_\t_\t_\t_\n"
                for at, word in enumerate(sentence.split(), 1)
            )
            + "\n"
            for sentence in sentences
        )
    )
    calls = [("transform", ["owl", "cats"])]
    for name in ("strudel", "cooccurrence"):
        yield name, make_extractor(name, corpus="corpus.conllu").fit(["owl", "cat"]), calls
    yield "gloss", gloss(), [("transform", ["chair", "sofa"])]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "owl", "cat", "##s"]
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = hf.BertConfig(vocab_size=8, max_position_embeddings=16, num_hidden_layers=1, **sizes)
    hf.BertModel(config).save_pretrained("bert")
    hf.BertTokenizer({token: at for at, token in enumerate(tokens)}).save_pretrained("bert")
    # What sentence-transformers would read: the first token, scaled to unit length.
    kinds = {"": "Transformer", "1_Pooling": "Pooling", "2_Normalize": "Normalize"}
    modules = pd.DataFrame({"path": list(kinds), "type": list(kinds.values())})
    modules["type"] = "sentence_transformers.models." + modules["type"]
    modules.assign(idx=range(3), name=list("012")).to_json("bert/modules.json", orient="records")
    Path("bert/1_Pooling").mkdir()
    pooling = {"word_embedding_dimension": 8, "pooling_mode_cls_token": True}
    pd.Series(pooling | {"pooling_mode_mean_tokens": False}).to_json("bert/1_Pooling/config.json")
    yield "encoder", make_extractor("encoder", model="bert", cache=False).fit(["owl"]), calls


def gloss() -> Any:
    folder = Path("wordnet", "dict")
    folder.mkdir(parents=True)
    for part in ("noun", "verb", "adj", "adv"):
        for name in (f"data.{part}", f"index.{part}", f"{part}.exc"):
            (folder / name).touch()
    data = index = ""
    for lemma, text in (("chair", "hard seat"), ("owl", "night bird"), ("sofa", "soft seat")):
        index += f"{lemma} n 1 0 1 0 {len(data):08d}\n"
        data += f"{len(data):08d} 06 n 01 {lemma} 0 000 | {text}\n"
    (folder / "data.noun").write_text(data)
    (folder / "index.noun").write_text(index)
    params = {"n_components": None, "min_count": 1, "wordnet_dir": "wordnet"}
    return make_extractor("gloss", **params).fit(["chair"])


def picture_extractors() -> Iterator[Stored]:
    sizes = {"hidden_size": 8, "num_attention_heads": 1, "image_size": 8, "patch_size": 4}
    hf.Dinov2Model(hf.Dinov2Config(num_hidden_layers=1, **sizes)).save_pretrained("dino")
    hf.ViTImageProcessorPil(size={"height": 8, "width": 8}).save_pretrained("dino")
    paths = [f"{number}.png" for number in range(3)]
    for path in paths:
        Image.fromarray(rng.integers(0, 256, (8, 8, 3), np.uint8)).save(path)
    image, calls = make_extractor("image", model="dino", cache=False), [("transform", paths)]
    yield "image", image.fit(paths), calls
    yield "bovw", make_extractor("bovw", n_words=4, step=48, random_state=0).fit(paths), calls
    table = (TEXT.iloc[:, :3] > 1).astype(int).add_prefix("is_")
    yield (
        "attributes",
        make_extractor("attributes", table=table).fit(VISUAL),
        [("transform", VISUAL)],
    )
    with av.open("clip.mkv", "w") as container:
        stream = container.add_stream("ffv1", rate=25, width=8, height=8, pix_fmt="bgr0")
        for path in paths:
            container.mux(stream.encode(av.VideoFrame.from_image(Image.open(path))))
        container.mux(stream.encode())
    video = make_extractor("video", encoder=image, frame_step=1).fit(["clip.mkv"])
    yield "video", video, [("transform", ["clip.mkv"])]


def video_and_social() -> Iterator[Stored]:
    recordings = [
        {"sentences": ["Boil water.", "Add tea."], "segments": [["kettle"], ["kettle"], ["caddy"]]},
        {"sentences": ["Grind beans.", "Pour water."], "segments": [["mill"], ["kettle"]]},
    ]
    for kind in ("hmm", "crf"):
        aligner = InstructionAligner(kind, random_state=0).fit(recordings)
        yield f"aligner, {kind}", aligner, [("predict_proba", recordings)]
    features, captions = np.eye(2)[[0, 1] * 10], [["A cat eats."], ["A dog runs."]] * 10
    captioner = VideoCaptioner(hidden_size=8, epochs=60, learning_rate=0.05, random_state=0)
    yield "captioner", captioner.fit(features, captions), [("predict", np.eye(2))]
    lines = pd.DataFrame(
        [
            ("Ann Lee", "Bob Ray", "Hi Bob. Thanks dude."),
            ("Bob Ray", "Tom Fox", "Hey dude. Listen, Tom."),
            ("Ann Lee", "Joe Kim", "Yes sir. Good morning Mr. Kim."),
            ("Bob Ray", "Joe Kim", "No, sir. Sorry, Mr. Kim."),
        ],
        columns=["speaker", "addressee", "text"],
    )
    yield "address terms", make_extractor("address_terms").fit(lines), [("transform", lines)]
    yield "signed network", SignedNetwork(random_state=0).fit(lines), [("predict_proba", lines)]


def store(name: str, model: Any, calls: list[tuple[Any, ...]]) -> None:
    answers = [
        getattr(model, method)(*(Views(**each) if type(each) is dict else each for each in given))
        for method, *given in calls
    ]
    skground.save(model, f"{name}.skg", metadata={"calls": calls, "answers": answers})


def store_command_line_model() -> None:
    write_vectors(TEXT, "text.vec")
    write_vectors(VISUAL[:36:2], "visual.csv")
    fit = "fit --text text.vec --visual visual.csv -o command.model --set n_components=4"
    for command in (fit, "embed command.model --text text.vec -o embedded.csv"):
        if main(command.split()):
            sys.exit(1)


if __name__ == "__main__":
    target = FOLDER / f"{FORMAT_VERSION}.zip"
    if target.exists():
        sys.exit(f"{target} exists. Users have files like its, so raise FORMAT_VERSION.")
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        kinds = fusions, compositions, refiners, text_extractors, picture_extractors
        for kind in (*kinds, video_and_social):
            for stored in kind():
                store(*stored)
        store_command_line_model()
        with ZipFile(target, "w", ZIP_LZMA) as archive:
            for path in sorted(Path().rglob("*")):
                archive.write(path)
