import json
import os
import signal
import subprocess
import sys
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from skground.cli._console import print_json
from skground.cli._options import parameter_grids
from skground.io import write_vectors
from skground.plots import printable

FIT = "fit --text vectors.vec --visual attributes.csv"
COMMANDS = ["demo", "fit", "compare", "embed", "evaluate", "neighbours", "infer", "plugins"]


def modules_after(*command_lines, status=0):
    script = (
        "import sys; from skground.cli import main\n"
        f"assert all(main(line.split()) == {status} for line in {command_lines!r})\n"
        "print(*sys.modules, file=sys.stderr)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stderr.split())


def test_help_imports_nothing_heavy():
    loaded = modules_after("--help", "--version", *(f"{name} --help" for name in COMMANDS))
    assert not loaded & {"numpy", "pandas", "sklearn", "torch", "pyarrow"}


def test_looking_at_vectors_needs_no_torch():
    loaded = modules_after("neighbours sae.skg cat", "evaluate sae.skg --ratings ratings.csv")
    assert "pandas" in loaded
    assert "torch" not in loaded


def test_an_oversized_picture_is_refused_before_the_heavy_imports(run):
    Path("pictures/cat").mkdir(parents=True)
    Image.new("1", (9000, 9000)).save("pictures/cat/huge.png")
    line = "fit --text vectors.vec --visual pictures -o new.skg"
    printed = modules_after(line, status=1)
    assert {"80,000,000", "pandas"} <= printed
    assert not printed & {"sklearn", "torch"}


def test_no_arguments_list_the_commands(run):
    result = run("")
    assert result.code == 0
    assert all(f"\n  {name} " in result.out for name in COMMANDS)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fitt", "fitt"),
        (FIT, "--output"),
        ("neighbours absent.vec cat", "absent.vec"),
        ("neighbours vectors.vec cat -n 0", "--top"),
        ("neighbours vectors.vec catt", "Did you mean 'cat'"),
        ("neighbours sae.skg wolf", "add --text vectors.vec"),
        (f"{FIT} -o m.skg --fusion svdd", "Did you mean 'svd'"),
        (f"{FIT} -o m.skg --set n_component=3", "Did you mean n_components"),
        (f"{FIT} -o m.skg --set n_components", "NAME=VALUE"),
        (f"{FIT} -o m.skg --set n_components=many", "n_components must be an integer"),
        (f"{FIT} -o m.skg --set mask=0 --set mask=1", "more than one value"),
        (f"{FIT} -o m.skg --set svd.n_components=3", "'svd' is not one of sae"),
        (f"{FIT} -o m.skg --read text.encoding=klingon", "not an encoding"),
        (f"{FIT} -o nowhere/m.skg", "no folder nowhere"),
        (f"{FIT} -o .", "is a folder"),
        (f"{FIT} -o grounded.vec", "skground embed"),
        (f"{FIT} -o ratings.csv", "exists"),
        ("embed sae.skg -o out.docx", "out.docx: the name must end in"),
        ("embed vectors.vec --visual attributes.csv -o out.vec", "no model"),
        ("infer english owl", "no model"),
        ("neighbours data/vectors.vec owl", "does not exist"),
        ("neighbours xx_core_news_lg owl", "spacy download"),
        ("similarity english --words categories.csv -o m.xlsx", ".csv"),
        ("evaluate vectors.vec", "--ratings"),
        ("evaluate vectors.vec --ratings ratings.csv --rating taste", "'semantic', 'visual'"),
        ("evaluate vectors.vec --ratings categories.csv", "categories.csv"),
        ("evaluate vectors.vec --ratings ratings.csv --report r.pdf", ".html"),
        ("compare --text vectors.vec --visual attributes.csv", "--ratings"),
        ("infer sae.skg", "--picture"),
        ("infer sae.skg wolf", "add --text vectors.vec"),
        ("infer sae.skg attributes.csv", "put --picture before it"),
        ("infer concat.skg cat", "--fusion sae"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_no_file(run, line, cause):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert cause in run(line).error
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    "line",
    [
        f"{FIT} -o vectors.vec",
        "embed sae.skg --text vectors.vec -o link.vec",
        "fit --text vectors.vec --visual pictures -o pictures/owl/1.png",
        "evaluate vectors.vec --ratings ratings.csv -o ./ratings.csv",
    ],
)
def test_an_input_is_not_replaced_even_by_force(run, line):
    Path("pictures/owl").mkdir(parents=True)
    Path("pictures/owl/1.png").touch()
    os.link("vectors.vec", "link.vec")
    assert "is an input" in run(line, "--force").error


def test_a_damaged_model_is_named(run):
    Path("cut.skg").write_bytes(Path("sae.skg").read_bytes()[:2000])
    assert "cut.skg" in run("neighbours cut.skg cat").error


def test_a_bug_gets_one_line_too_and_a_traceback_on_request(run, monkeypatch):
    monkeypatch.setattr("skground.cli.commands._plugins.describe_plugins", lambda: 1 / 0)
    assert run("plugins").err.startswith("error: Unexpected ZeroDivisionError")
    monkeypatch.setenv("SKGROUND_DEBUG", "1")
    with pytest.raises(ZeroDivisionError):
        run("plugins")


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_exits_cleanly_and_keeps_the_old_model():
    old = Path("sae.skg").read_bytes()
    line = f"-m skground {FIT} -o sae.skg --set finetune_epochs=10000000 --set verbose=1"
    with subprocess.Popen(
        [sys.executable, *line.split()],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        seen = b""
        while b"batch/s" not in seen and process.poll() is None:
            seen += process.stderr.read1()
        process.send_signal(signal.SIGINT)
        rest = process.stderr.read().decode()
    assert process.returncode == 130, seen.decode() + rest
    assert rest.endswith("Interrupted.\n")
    assert "Traceback" not in rest
    assert Path("sae.skg").read_bytes() == old


def test_odd_words_stay_text(run):
    words = ["[red]", "<b>", "[/bold]", ":smile:", "a\x1b[2Jb", "new\nline", "x" * 300]
    values = np.random.default_rng(0).random((len(words), 4))
    write_vectors(pd.DataFrame(values, words), "odd.parquet")
    shown = run("neighbours odd.parquet [red]").out
    assert all(word in shown for word in [*words[:4], "a\\x1b[2Jb", "new\\nline", words[-1]])
    assert "\x1b" not in shown + run("neighbours odd.parquet", "\x1b[2J").error
    listed = run("neighbours odd.parquet [red] --json").json["[red]"]
    assert {item["word"] for item in listed} == set(words[1:])


@given(st.text(st.characters()))
def test_printable_text_is_one_line_without_controls(text):
    shown = printable(text)
    assert len(shown.splitlines()) <= 1
    assert not any(unicodedata.category(letter) in ("Cc", "Cs") for letter in shown)
    assert shown == text or not text.isprintable()


def test_json_is_strict(capsys):
    print_json({"a": (np.float32("nan"), np.int64(2), True), "b": Path("c")})
    assert json.loads(capsys.readouterr().out) == {"a": [None, 2, True], "b": "c"}


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("text_layers=700,500", (700, 500)),
        ("text_layers=700", (700,)),
        ("learning_rate=1e-3", 0.001),
        ("scale=false", False),
        ("sae.device=cuda:0", "cuda:0"),
        ("device=open('x')", "open('x')"),
    ],
)
def test_values_of_settings(setting, value):
    from skground import BimodalSAE

    assert list(parameter_grids([setting], {"sae": BimodalSAE()})["sae"].values()) == [[value]]


def test_plugins_are_listed_with_the_reason_that_one_is_broken(run, tmp_path, monkeypatch):
    (info := tmp_path / "site" / "broken-1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: broken\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[skground.fusions]\nlost = no_such_module:Lost\n")
    monkeypatch.syspath_prepend(info.parent)
    rows = {line.split()[0]: line for line in run("plugins").out.splitlines()}
    assert rows["concat"].split()[:4] == ["concat", "fusion", "skground", "Scale"]
    assert "No module named 'no_such_module'" in rows["lost"]
    assert {"name": "lost", "distribution": "broken"}.items() <= next(
        plugin for plugin in run("plugins --json").json if plugin["name"] == "lost"
    ).items()
