import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import skground
from skground.io import read_vectors, write_vectors

FIT = "fit --text vectors.vec --visual attributes.csv"


def embedded(run, line):
    assert run(f"embed {line} -o out.npz --force").code == 0
    return read_vectors("out.npz")


def inputs():
    return read_vectors("vectors.vec"), read_vectors("attributes.csv", repeats="keep")


@pytest.mark.parametrize("name", skground.list_plugins("fusion"))
def test_fit_and_embed_give_the_librarys_vectors(run, name, monkeypatch):
    monkeypatch.setattr("skground.cli._model._WORDS_AT_ONCE", 2)
    assert run(f"{FIT} -o m.skg --fusion {name} --json").json["words"] == 24
    fusion = skground.make_fusion(name)
    if "random_state" in fusion.get_params():
        fusion.set_params(random_state=0)
    text, visual = inputs()
    expected = skground.word_vectors(fusion.fit(text, visual, visual.index), text, visual)
    found = embedded(run, "m.skg --text vectors.vec")
    assert found.index.tolist() == expected.index.tolist()
    np.testing.assert_allclose(found, expected, atol=1e-4)
    assert embedded(run, "m.skg").equals(found.iloc[:24])


def test_the_seed_decides_the_fit(run):
    before = embedded(run, "sae.skg")
    run(f"{FIT} -o sae.skg --set n_components=16")
    assert embedded(run, "sae.skg").equals(before)
    run(f"{FIT} -o sae.skg --set n_components=16 --seed 1")
    assert not np.allclose(embedded(run, "sae.skg"), before)


def test_an_existing_table_is_replaced_only_by_force(run):
    assert "--force" in run("embed sae.skg -o vectors.vec").error
    assert run("embed sae.skg -o vectors.vec --force --json").json["words"] == 24


def test_other_text_vectors_than_at_the_fit_are_refused(run):
    write_vectors(-read_vectors("vectors.vec"), "other.vec")
    assert "came from vectors.vec" in run("embed sae.skg --text other.vec -o out.vec").error


def test_new_pictures_ground_a_word_and_leave_the_others(run):
    text, visual = inputs()
    write_vectors(new := visual.loc[["dog"]].rename({"dog": "wolf"}), "new.csv")
    before = embedded(run, "concat.skg --text vectors.vec")
    after = embedded(run, "concat.skg --text vectors.vec --visual new.csv")
    expected = skground.word_vectors(skground.load("concat.skg"), text, new).loc["wolf"]
    np.testing.assert_allclose(after.loc["wolf"], expected, atol=1e-6)
    assert after.drop("wolf").equals(before.drop("wolf"))


def test_pictured_words_are_matched_to_the_text_and_senses_stay_apart(run):
    visual = inputs()[1].rename(
        {"cat": "CAT", "bat": "bat_(a)", "hen": "bat_(b)", "cow": "sea cow"}
    )
    write_vectors(visual, "attributes.csv")
    assert "1 of the 24 pictured words" in run(f"{FIT} -o m.skg --fusion concat").err
    assert "'sea cow' got underscores" in run("embed m.skg -o out.bin").err
    words = read_vectors("out.bin").index
    assert {"cat", "bat_(a)", "bat_(b)", "sea_cow"} <= set(words)


def test_pictures_of_unknown_words_are_refused(run):
    write_vectors(inputs()[1].rename(lambda word: f"{word}_01"), "attributes.csv")
    assert "0 of the 24 words" in run(f"{FIT} -o m.skg").error


def test_a_gap_in_a_table_names_the_file_and_the_word(run):
    visual = inputs()[1]
    visual.loc["owl", "has_eyes"] = np.nan
    visual.to_csv("attributes.csv")
    assert "attributes.csv: the rows of 'owl'" in run(f"{FIT} -o m.skg").error


def test_a_model_saved_from_python_is_used_with_its_inputs(run):
    text, visual = inputs()
    model = skground.make_fusion("concat").fit(text, visual)
    skground.save(model, "python.skg")
    assert "--text" in run("neighbours python.skg cat").error
    found = embedded(run, "python.skg --text vectors.vec --visual attributes.csv")
    np.testing.assert_allclose(found, skground.word_vectors(model, text, visual))


def test_neighbours_are_the_largest_cosines(run):
    text = read_vectors("vectors.vec")
    unit = text.div(np.linalg.norm(text, axis=1), axis=0)
    expected = (unit @ unit.loc["cat"]).drop("cat").nlargest(3)
    found = pd.DataFrame(run("neighbours vectors.vec Cat -n 3 --json").json["Cat"])
    assert found["word"].tolist() == expected.index.tolist()
    np.testing.assert_allclose(found["cosine"], expected, atol=1e-5)
    assert len(run("neighbours vectors.vec cat --limit 4 --json").json["cat"]) == 3


def test_a_word_without_pictures_gets_neighbours_and_attributes(run):
    (nearest,) = run("neighbours sae.skg mango --text vectors.vec -n 1 --json").json["mango"]
    assert pd.read_csv("categories.csv", index_col=0).loc[nearest["word"], "category"] == "fruit"
    guesses = run("infer sae.skg wolf taxi fig --text vectors.vec -n 1 --json").json
    assert [each["attribute"] for (each,) in guesses.values()] == [
        "has_eyes",
        "is_metal",
        "has_peel",
    ]


@pytest.mark.parametrize(("model", "measure"), [("sae", "probability"), ("concat", "cosine")])
def test_a_row_of_features_is_named(run, model, measure):
    write_vectors(inputs()[1].loc[["plum"]].rename({"plum": "photo"}), "new.csv")
    guesses = run(f"infer {model}.skg --picture new.csv -n 1 --json").json
    assert list(guesses) == ["photo (row 1)", "photo (row 2)"]
    assert all(best["word"] == "plum" and 0 < best[measure] <= 1 for (best,) in guesses.values())


@pytest.mark.parametrize("fusion", ["sae", "cca"])
def test_a_picture_is_named_among_words_that_had_none(run, fusion):
    text = inputs()[0]
    visual = text @ np.random.default_rng(0).normal(size=(16, 20))
    write_vectors(visual.drop(["wolf", "taxi"]), "seen.csv")
    write_vectors(visual.loc[["wolf", "taxi"]].set_axis(["a", "b"]), "new.csv")
    run(f"fit --text vectors.vec --visual seen.csv --fusion {fusion} -o m.skg")
    guesses = run("infer m.skg --picture new.csv --text vectors.vec --json").json
    assert [ranking[0]["word"] for ranking in guesses.values()] == ["wolf", "taxi"]
    assert (
        "--fusion sae" in run("infer concat.skg --picture attributes.csv --text vectors.vec").error
    )


def test_a_fit_counts_the_text_files_words_as_python_does(run):
    rng, words = np.random.default_rng(0), [f"w{number}" for number in range(3000)]
    text = pd.DataFrame(rng.normal(size=(3000, 64)), words)
    write_vectors(text, "many.npz")
    write_vectors(text[:50], "few.npz")
    run("fit --text many.npz --visual few.npz --set finetune_epochs=1 -o m.skg")
    expected = skground.BimodalSAE(finetune_epochs=1).fit(text, text[:50]).input_share_
    assert skground.load("m.skg")["fusion"].input_share_ == pytest.approx(expected)
    assert expected > 0.3


def test_from_a_folder_of_pictures(run, tiny_encoder):
    fitted = run("fit --text vectors.vec --visual pictures -o m.skg --json", tiny_encoder).json
    assert (fitted["words"], fitted["pictures"]) == (24, 48)
    guesses = run("infer m.skg --picture pictures/Owl --picture pictures/Fig/1.png --json").json
    assert [ranking[0]["word"] for ranking in guesses.values()] == ["owl", "owl", "fig"]
    assert "should look like wolf" in run("infer m.skg wolf --text vectors.vec").out

    shutil.copytree("pictures/Dog", "more/wolf")
    assert embedded(run, "m.skg --visual more").index[-1] == "wolf"
    assert "folder of pictures" in run("embed m.skg --visual attributes.csv -o o.vec").error
    assert "table of features" in run("infer sae.skg --picture pictures/Fig/1.png").error
    Path("broken.png").write_text("not a picture")
    assert "broken.png" in run("infer m.skg --picture broken.png").error


@pytest.mark.parametrize("vocabulary", ["uncased", "cased"])
def test_the_command_line_and_python_know_the_same_words(run, vocabulary):
    text, visual = inputs()
    if vocabulary == "cased":
        text, visual = pd.concat([text, -text.rename(str.title)]), visual.rename(str.title)
    else:
        visual = visual.rename({"cat": "Date", "owl": "OWL"})
    write_vectors(text, "vectors.vec")
    write_vectors(visual, "attributes.csv")
    assert run(f"{FIT} -o m.skg --fusion concat").code == 0
    expected = skground.word_vectors(skground.make_fusion("concat").fit(text, visual), text, visual)
    found = embedded(run, "m.skg --text vectors.vec")
    assert sorted(found.index) == sorted(expected.index)
    np.testing.assert_allclose(found, expected.loc[found.index], atol=1e-5)
    assert {"owl", "date", "Date"} <= set(found.index)
    assert found.loc["owl"].iloc[16:].any()


def test_text_vectors_that_cannot_be_checked_are_refused(run):
    write_vectors(-inputs()[0].loc[["wolf", "taxi"]], "other.vec")
    assert "may be of another space" in run("embed sae.skg --text other.vec -o out.csv").error


def test_a_report_replaces_only_a_report(run):
    Path("index.html").write_text("<h1>My page</h1>")
    evaluate = "evaluate vectors.vec --categories categories.csv --report index.html"
    assert "--force" in run(evaluate).error
    assert Path("index.html").read_text() == "<h1>My page</h1>"
    assert run(f"{evaluate} --force").code == run(evaluate).code == 0
