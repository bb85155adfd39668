"""The manual: its code runs, its links lead somewhere, and its API reference is current."""

import re
import runpy
import sys
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from urllib.parse import unquote

import pytest

from skground import recipes
from skground_lexicon._wordnet import find_wordnet

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
RUN_ELSEWHERE = {"from_raw_data.py"}  # By tests/vision/test_pipeline.py, with a tiny model.
EXAMPLES = [path for path in sorted(ROOT.glob("examples/*.py")) if path.name not in RUN_ELSEWHERE]


def read(path):
    return path.read_text(encoding="utf-8")


def python_blocks(page):
    """Each block, padded so that a traceback gives the page's line numbers."""
    text = read(page)
    fences = (fence for fence in FENCE.finditer(text) if fence[1] == "python")
    return ["\n" * text.count("\n", 0, fence.start(2)) + fence[2] for fence in fences]


def skip_unless_ready(code, request):
    needs = " ".join(re.findall(r"^# Needs (.*)", code, re.MULTILINE))
    if "SKGROUND_DATA" in needs:
        request.getfixturevalue("data_dir")
    if "WordNet" in needs:
        try:
            find_wordnet()
        except FileNotFoundError as error:
            pytest.skip(str(error))
    for module in re.findall(r"en_core_web_\w+|distributed", needs):
        if not find_spec(module):
            pytest.skip(f"needs the package {module}")


pytestmark = pytest.mark.usefixtures("short_training")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", list(filter(python_blocks, PAGES)), ids=lambda path: path.name)
def test_the_code_of_a_page_runs(page, request, monkeypatch):
    module = ModuleType("docs_page")  # Importable, so that a page's own classes can be pickled.
    monkeypatch.setitem(sys.modules, module.__name__, module)
    reasons = []
    for code in python_blocks(page):
        try:
            skip_unless_ready(code, request)
        except pytest.skip.Exception as skipped:
            reasons.append(skipped.msg)
        else:
            exec(compile(code, str(page), "exec"), vars(module))
    if reasons:
        pytest.skip(f"{len(reasons)} block(s) left out, and the others ran: {reasons[0]}")


@pytest.fixture
def few_recipe_words(monkeypatch):
    """Encoding all 541 nouns with two large models would take a third of the suite's time."""
    recipe_views = recipes.recipe_views
    monkeypatch.setattr(
        recipes,
        "recipe_views",
        lambda text, visual: recipe_views(text.filter(regex="^[op]", axis=0), visual),
    )


@pytest.mark.filterwarnings("ignore::skground.evaluation.CoverageWarning")
@pytest.mark.usefixtures("few_recipe_words")
@pytest.mark.parametrize("script", EXAMPLES, ids=lambda path: path.name)
def test_an_example_runs(script, request, monkeypatch, capsys):
    skip_unless_ready(read(script), request)
    monkeypatch.setattr(sys, "argv", [str(script)])
    runpy.run_path(str(script), run_name="__main__")
    assert capsys.readouterr().out


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", read(page)), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_relative_links_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", FENCE.sub("", read(page)))
    broken = []
    for link in re.findall(r"\]\((?![a-z]+:)([^)\s]+)", prose):
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (
            anchor and target.suffix == ".md" and anchor not in anchors(target)
        ):
            broken.append(link)
    assert not broken


def test_the_api_reference_is_current():
    build = runpy.run_path(str(ROOT / "scripts" / "build_api_docs.py"))["build"]
    stale = [name for name, text in build().items() if read(ROOT / "docs" / name) != text]
    assert not stale, "Run python scripts/build_api_docs.py"
