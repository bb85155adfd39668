"""Each fusion against its textbook solution."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.linalg import block_diag, eigh
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import KernelCenterer, normalize

from skground import Views, make_fusion

widths = st.sampled_from([5, 12, 90])


def assert_equal_but_for_signs(found, expected, atol=2e-3):
    assert_allclose(found * np.sign((found * expected).sum(axis=0)), expected, atol=atol)


def repeating(text, visual, seed):
    """Views in which text rows repeat unevenly. Each row is a word of its own, so all count."""
    rows = np.random.default_rng(seed).integers(len(text) // 2, size=len(text))
    views = Views(text=text[rows], visual=visual + 2 * visual[rows])
    return views.with_words(np.char.mod("word%d", np.arange(len(text))))


def generalised_eigenproblem(views, alpha, count):
    centred = [view - view.mean(axis=0) for view in views]
    within = block_diag(*[view.T @ view / len(view) for view in centred])
    between = np.cov(np.hstack(centred).T, bias=True) - within
    values, vectors = eigh(between, within + alpha * np.eye(len(within)))
    scores = np.hstack(centred)[:, :, None] * vectors[:, ::-1][:, :count] * np.sqrt(len(views))
    parts = np.split(scores, np.cumsum([view.shape[1] for view in views])[:-1], axis=1)
    return values[::-1][:count] / (len(views) - 1), np.vstack([p.sum(axis=1) for p in parts])


def test_classical_cca_gives_the_cosines_of_the_principal_angles(related):
    text, visual = related(200, 7, 5)
    cca = make_fusion("cca", alpha=0).fit(text, visual)
    bases = [np.linalg.qr(view - view.mean(axis=0))[0] for view in (text, visual)]
    expected = np.linalg.svd(bases[0].T @ bases[1], compute_uv=False)
    assert_allclose(cca.correlations_, expected, atol=1e-4)
    scores = np.hstack(list(cca.transform_views(text, visual).values()))
    links = np.diag(expected)
    pattern = np.block([[np.eye(5), links], [links, np.eye(5)]])
    assert_allclose(np.cov(scores.T, bias=True), pattern, atol=1e-3)
    assert_allclose(cca.transform(text, visual), scores * np.tile(expected, 2), atol=1e-3)
    mean = cca.set_params(combine="mean").fit_transform(text, visual)
    assert_allclose(mean, (scores[:, :5] + scores[:, 5:]) / 2 * expected, atol=1e-3)


@given(widths, widths, st.sampled_from([0.01, 0.3]), st.integers(0, 99))
def test_ridge_cca(related, scaled, first, second, alpha, seed):
    X = repeating(*related(60, first, second, seed=seed), seed)
    cca = make_fusion("cca", n_components=3, alpha=alpha).fit(X)
    correlations, scores = generalised_eigenproblem(scaled(cca, X), alpha, 3)
    assert_allclose(cca.correlations_, correlations, atol=1e-4)
    assert_equal_but_for_signs(np.vstack(list(cca.transform_views(X).values())), scores, 1e-2)


def test_cca_of_three_views(related, scaled):
    X = Views(**dict(zip(["text", "visual", "sound"], related(80, 20, 12, 100), strict=True)))
    cca = make_fusion("cca", n_components=3, alpha=0.1).fit(X)
    correlations, scores = generalised_eigenproblem(scaled(cca, X), 0.1, 3)
    assert_allclose(cca.correlations_, correlations, atol=1e-4)
    assert_equal_but_for_signs(np.vstack(list(cca.transform_views(X).values())), scores)


def test_kernel_cca_solves_the_dual_problem(related, scaled):
    X = repeating(*related(70, 12, 90), seed=0)
    kcca = make_fusion("kcca", n_components=3, alpha=0.02, gamma=0.7).fit(X)
    first, second = (
        KernelCenterer().fit_transform(rbf_kernel(view, gamma=0.7)) for view in scaled(kcca, X)
    )
    ridge = 70 * 0.02 * np.eye(70)
    hats = [np.linalg.solve(kernel + ridge, kernel) for kernel in (first, second)]
    values, vectors = np.linalg.eig(hats[0] @ hats[1])
    top = np.argsort(-values.real)[:3]
    assert_allclose(kcca.correlations_, np.sqrt(values.real[top]), atol=1e-4)
    scores = normalize(kcca.transform_views(X)["text"], axis=0)
    assert_equal_but_for_signs(scores, vectors.real[:, top])


def test_the_linear_kernel_is_cca(related):
    views = related(40, 60, 12)
    kcca = make_fusion("kcca", kernel="linear", alpha=0.1)
    assert_allclose(kcca.fit_transform(*views), make_fusion("cca", alpha=0.1).fit_transform(*views))


@pytest.mark.parametrize("n_landmarks", [50, 1000])
def test_the_rbf_kernel_finds_a_relation_that_is_not_linear(n_landmarks):
    rng = np.random.default_rng(0)
    text = rng.uniform(-1, 1, size=(900, 2))
    visual = text**2 + rng.normal(scale=0.02, size=text.shape)

    def held_out(fusion):
        scores = fusion.fit(text[:600], visual[:600]).transform_views(text[600:], visual[600:])
        return np.corrcoef(scores["text"][:, 0], scores["visual"][:, 0])[0, 1]

    kcca = make_fusion("kcca", n_landmarks=n_landmarks)
    assert held_out(kcca) > 0.9 > 0.3 > held_out(make_fusion("cca"))
    assert len(kcca.landmarks_["text"]) <= n_landmarks


@given(widths, widths, st.integers(0, 99))
def test_svd_of_the_concatenation(related, first, second, seed):
    text, visual = related(60, first, second, seed=seed)
    text[:4] = visual[4:20] = np.nan
    joined = make_fusion("concat", weights=(1, 0.5)).fit_transform(text, visual)
    left, values, _ = np.linalg.svd(joined.astype(np.float64), full_matrices=False)
    svd = make_fusion("svd", n_components=3, weights=(1, 0.5)).fit(text, visual)
    assert_allclose(svd.singular_values_, values[:3], rtol=1e-4)
    assert_equal_but_for_signs(svd.transform(text, visual), left[:, :3] * values[:3])


def test_components_stop_at_the_rank(related):
    text, visual = related(8, 30, 20)
    assert make_fusion("svd").fit_transform(text, visual).shape == (8, 8)
    assert make_fusion("cca", combine="mean").fit_transform(text, visual).shape == (8, 7)


@given(widths, widths, st.integers(0, 99))
def test_imagined_is_ridge_regression(related, scaled, first, second, seed):
    X = repeating(*related(60, first, second, seed=seed), seed)
    imagined = make_fusion("imagined", alpha=0.01, weights=(1, 2)).fit(X)
    text, visual = scaled(imagined, X)
    predicted = Ridge(alpha=0.01 * 60).fit(text, visual).predict(text)
    assert_allclose(imagined.transform(X), np.hstack([text, 2 * normalize(predicted)]), atol=1e-3)


def test_imagined_uses_a_picture_only_without_text(related):
    text, visual = related(50, 12, 15)
    imagined = make_fusion("imagined").fit(text, visual)
    assert_allclose(imagined.transform(text, None), imagined.transform(text, visual))
    concat = make_fusion("concat").fit(text, visual)
    assert_allclose(imagined.transform(None, visual), concat.transform(None, visual))


@pytest.mark.parametrize("name", ["concat", "svd", "cca", "kcca", "imagined"])
@pytest.mark.parametrize("width", [5, 90])
@pytest.mark.parametrize("has_words", [False, True])
def test_a_word_counts_once_however_many_pictures_it_has(related, name, width, has_words):
    text, visual = related(60, 12, width)
    rows = np.append(np.arange(60), [7] * 500)
    words = np.char.mod("word%d", rows) if has_words else None
    params = {"n_components": 3} if name in ("svd", "cca", "kcca") else {}
    crowded = make_fusion(name, **params).fit(
        Views(text=text[rows], visual=visual[rows], words=words)
    )
    expected = make_fusion(name, **params).fit_transform(text, visual)
    assert_equal_but_for_signs(crowded.transform(text, visual), expected)


@pytest.mark.parametrize("name", ["cca", "kcca"])
def test_a_narrow_view_leaves_the_others_their_components(related, name):
    text, visual, number = related(300, 20, 30, 1)
    two = make_fusion(name, n_components=15).fit(text, visual)
    X = Views(text=text, visual=visual, number=number)
    three = make_fusion(name, n_components=15).fit(X)
    assert three.transform(X).shape == (300, 45)
    kept = Ridge(1e-2).fit(three.transform(X), wanted := two.transform(text, visual)[:, :4])
    assert kept.score(three.transform(X), wanted) > 0.95


def test_roles_follow_names_and_not_the_order_of_keywords(related):
    title, image = related(50, 12, 15)
    for views in ({"title": title, "visual": image}, {"visual": image, "title": title}):
        assert make_fusion("imagined").fit(Views(**views)).source_ == "title"
        fused = make_fusion("concat", weights={"visual": 0}).fit_transform(Views(**views))
        assert fused.any(axis=0).sum() == 12
    with pytest.raises(ValueError, match="Say which one predicts"):
        make_fusion("imagined").fit(Views(image=image, title=title))
    assert list(
        make_fusion("imagined", source="title").fit(Views(image=image, title=title)).coefs_
    ) == ["image"]
