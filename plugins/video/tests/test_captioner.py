from itertools import product

import numpy as np
import pandas as pd
import pytest
import sacrebleu
import torch
from sklearn import model_selection
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import skground
from skground_video import VideoCaptioner, caption_scores
from skground_video._network import BOUNDARY, CaptionNetwork, beam_search

ANIMALS, ACTIONS = ["cat", "dog", "owl"], ["is eating fish", "is running very fast"]


def make_clips(seed, copies=4):
    """Features that show an animal and an action, and the captions that say so."""
    kinds = list(product(range(3), range(2))) * copies
    X = np.array([np.r_[np.eye(3)[animal], np.eye(2)[action]] for animal, action in kinds])
    X += np.random.default_rng(seed).normal(0, 0.05, X.shape)
    return X, [f"a {ANIMALS[animal]} {ACTIONS[action]}" for animal, action in kinds]


def small(**params):
    defaults = {"hidden_size": 24, "epochs": 40, "learning_rate": 0.04, "random_state": 0}
    return VideoCaptioner(**defaults | params)


@pytest.fixture(scope="module")
def fitted():
    return small().fit(*make_clips(0))


@pytest.mark.parametrize("beam_size", [1, 5, 600])
def test_new_clips_get_their_captions(fitted, beam_size, monkeypatch):
    X, y = make_clips(1, copies=1)
    monkeypatch.setattr(fitted, "beam_size", beam_size)
    assert fitted.predict(X).tolist() == y
    assert fitted.score(X, y) == pytest.approx(100)


def random_network(seed):
    torch.manual_seed(seed)
    network = CaptionNetwork(5, 2, 6, 0.0).requires_grad_(False)
    for tensor in network.parameters():
        tensor.normal_(0, 1)
    return network, torch.randn(3, 2)


def next_word_scores(network, clip, words):
    inputs = torch.tensor([[BOUNDARY, *words]])
    return network(clip[None], inputs, torch.arange(inputs.numel())).log_softmax(dim=1)


@pytest.mark.parametrize(("seed", "penalty"), list(product(range(3), [0, 1])))
def test_a_wide_beam_matches_brute_force(seed, penalty):
    network, clips = random_network(seed)
    captions = [list(words) for n in (1, 2, 3) for words in product([2, 3, 4], repeat=n)]
    for clip, found in zip(clips, beam_search(network, clips, 50, 3, penalty), strict=True):
        scores = [
            next_word_scores(network, clip, words)[range(len(words) + 1), [*words, BOUNDARY]].sum()
            / (len(words) + 1) ** penalty
            for words in captions
        ]
        assert found == captions[np.argmax(scores)]


@pytest.mark.parametrize("seed", range(3))
def test_a_beam_of_one_is_greedy(seed):
    network, clips = random_network(seed)
    for clip, found in zip(clips, beam_search(network, clips, 1, 6, 1.0), strict=True):
        words = []
        while len(words) < 6:
            scores = next_word_scores(network, clip, words)[-1]
            word = max([0, 2, 3, 4] if words else [2, 3, 4], key=scores.__getitem__)
            if word == BOUNDARY:
                break
            words.append(word)
        assert found == words


def test_the_video_reaches_only_the_second_layer():
    network, clips = random_network(0)
    _, (first, second) = network.advance(network.video(clips), torch.full((3, 2), 2), [None, None])
    assert torch.allclose(first[0][:, 0], first[0][:, 1])
    assert not torch.allclose(second[0][:, 0], second[0][:, 1])


def test_pretraining_on_captions_alone_gives_a_head_start():
    X, y = make_clips(0)
    language = small().fit(None, y)
    with pytest.raises(ValueError, match="captions alone"):
        language.predict(X)
    tuned = clone(small(pretrained=language.checkpoint_)).fit(X, y)
    assert tuned.loss_curve_[0] < language.loss_curve_[0] / 3
    assert tuned.predict(X).tolist() == y


def test_fine_tuning_keeps_what_pictures_taught_and_adds_words(fitted):
    X, y = make_clips(1)
    before = {name: array.copy() for name, array in fitted.checkpoint_["weights"].items()}
    brief = small(pretrained=fitted.checkpoint_, epochs=1, learning_rate=1e-4).fit(X[:2], y[:2])
    assert brief.predict(X).tolist() == y
    renamed = [caption.replace("cat", "kitten") for caption in y]
    assert small(pretrained=fitted.checkpoint_).fit(X, renamed).predict(X).tolist() == renamed
    np.testing.assert_equal(fitted.checkpoint_["weights"], before)
    with pytest.raises(ValueError, match="same model"):
        small(pretrained=fitted.checkpoint_).fit(X[:, :4], y)
    with pytest.raises(ValueError, match="pretrained has 24"):
        small(pretrained=fitted.checkpoint_, hidden_size=8).fit(X, y)
    with pytest.raises(TypeError, match="checkpoint_"):
        small(pretrained=fitted).fit(X, y)


def test_the_seed_fixes_the_fit_and_leaves_global_state_alone():
    X, y = make_clips(0)
    state = torch.get_rng_state()
    first, again, other = (small(epochs=2, random_state=seed).fit(X, y) for seed in (0, 0, 1))
    first.predict(X)
    assert first.loss_curve_ == again.loss_curve_ != other.loss_curve_
    assert (torch.get_rng_state() == state).all()


def test_a_fit_works_in_inference_mode():
    X, y = make_clips(0)
    with torch.inference_mode():
        model = small(epochs=2).fit(X, y)
    assert model.loss_curve_ == small(epochs=2).fit(X, y).loss_curve_


def test_ctrl_c_is_raised_and_leaves_no_fit(monkeypatch):
    def interrupt(*args, **kwargs):
        raise KeyboardInterrupt

    X, y = make_clips(0)
    captioner = small()
    monkeypatch.setattr(CaptionNetwork, "forward", interrupt)
    with pytest.raises(KeyboardInterrupt):
        captioner.fit(X, y)
    with pytest.raises(NotFittedError):
        captioner.predict(X)


@pytest.mark.parametrize("epochs", [1, 20])
def test_divergence_is_an_error(epochs):
    with pytest.raises(FloatingPointError, match="Lower learning_rate"):
        small(learning_rate=1e3, epochs=epochs, batch_size=8).fit(*make_clips(0))


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[0.0], [np.nan]], ["a cat", "a dog"], "NaN"),
        ([[0.0]], ["a cat", "a dog"], "1 clips, but y has captions for 2"),
        ([[0.0], [1.0]], ["a cat", []], "Clip 1 has no caption"),
        ([[0.0], [1.0]], ["a cat", None], "clip 1 must be text"),
        ([[0.0], [1.0]], ["cat", "dog"], "min_count"),
        ([[0.0]], "a cat", "for each clip"),
        ([[0.0]], ["cat " * 501], "501 words"),
        (None, [], "no captions"),
    ],
)
def test_bad_input_is_named(X, y, message):
    with pytest.raises((TypeError, ValueError), match=message):
        small().fit(X, y)


@pytest.mark.parametrize("search", [model_selection.GridSearchCV, skground.GridSearchCV])
def test_grid_search_with_uneven_lists_of_captions(fitted, search):
    X, y = make_clips(0)
    y = pd.Series([[caption] * (1 + row % 2) for row, caption in enumerate(y)])
    grid = {"pretrained": [None, fitted.checkpoint_]}
    found = search(small(epochs=1, learning_rate=1e-3), grid, cv=model_selection.KFold(2)).fit(
        pd.DataFrame(X), y
    )
    assert found.best_index_ == 1


def test_save_and_load(fitted, tmp_path):
    X, y = make_clips(1)
    tuned = small(pretrained=fitted.checkpoint_, epochs=1, learning_rate=1e-4).fit(X, y)
    skground.save(tuned, tmp_path / "model")
    assert skground.load(tmp_path / "model").predict(X).tolist() == y


def test_scores_are_sacrebleus_without_case_or_punctuation():
    guesses = ["a cat is eating some fish", "a dog runs"]
    streams = [["a cat is eating fish", "the dog runs far"], ["some fish is eaten", None]]
    references = [["A cat is eating fish.", "Some fish is eaten!"], "The dog runs, far"]
    assert caption_scores(references, guesses) == pytest.approx(
        {
            "bleu": sacrebleu.corpus_bleu(guesses, streams).score,
            "chrf": sacrebleu.corpus_chrf(guesses, streams).score,
        }
    )
    with pytest.raises(ValueError, match="1 captions for 2 clips"):
        caption_scores(references, guesses[:1])


def test_captions_in_other_scripts_keep_their_words():
    y = ["बिल्ली खाती है", "собака бежит"] * 2
    assert small().fit(np.eye(2)[[0, 1, 0, 1]], y).predict(np.eye(2)).tolist() == y[:2]


def test_fine_tuning_on_wholly_new_words_is_no_divergence(fitted):
    X, y = make_clips(1)
    backwards = [caption[::-1] for caption in y]
    assert small(pretrained=fitted.checkpoint_).fit(X, backwards).score(X, backwards) > 90


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_a_fit_leaves_the_gpus_generator_alone(device):
    features, captions = np.eye(2)[[0, 1] * 10], [["A cat eats."], ["A dog runs."]] * 10
    model = VideoCaptioner(hidden_size=8, epochs=60, learning_rate=0.05, random_state=0)
    state = torch.cuda.get_rng_state()
    model.set_params(device=device).fit(features, captions)
    assert torch.equal(torch.cuda.get_rng_state(), state)
    assert list(model.predict(np.eye(2))) == ["a cat eats", "a dog runs"]
