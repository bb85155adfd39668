"""The arguments and options that several commands share, and the values of ``--set``."""

import ast
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from skground.cli._sources import check_sources


def file_option(*names: str, help: str) -> Any:
    """An option that names a file, which must exist."""
    return Option(*names, help=help, exists=True, dir_okay=False, metavar="FILE")


def source_argument(metavar: str, help: str) -> Any:
    """An argument that names a model, a vector file, or vectors that have a name."""
    return Argument(help=help, metavar=metavar, callback=check_sources)


def _text_option(help: str) -> Any:
    return Option(help=help, metavar="VECTORS", callback=check_sources)


def visual_option(*names: str, help: str) -> Any:
    """An option that names a table or a folder, which must exist."""
    return Option(*names, help=help, exists=True, metavar="FILE_OR_FOLDER")


Json = Annotated[bool, Option("--json", help="Print the result as JSON, for scripts.")]
Source = Annotated[
    Path, source_argument("MODEL_OR_VECTORS", "english, a vector file, or a model from 'fit'.")
]
Text = Annotated[
    Path,
    _text_option("Word vectors: english, a file, or the name of a spaCy or Hugging Face model."),
]
MoreText = Annotated[
    Path | None,
    _text_option("The word vectors that the model was fitted on, for words with no picture."),
]
Visual = Annotated[
    Path,
    visual_option(help="A folder with a folder of pictures for each word, or a table of features."),
]
Extractor = Annotated[
    str, Option(metavar="NAME", help="What turns a folder's pictures into features.")
]
Ratings = Annotated[Path | None, file_option(help="Pairs of words, with people's ratings.")]
Top = Annotated[int, Option("--top", "-n", min=1, metavar="N", help="How many to list for each.")]
Categories = Annotated[Path | None, file_option(help="Words, each with its category.")]
Seed = Annotated[
    int, Option(min=0, max=2**32 - 1, metavar="N", help="The same seed gives the same result.")
]
Limit = Annotated[
    int | None, Option(min=1, metavar="N", help="Use only the first N words of the word vectors.")
]
Read = Annotated[
    list[str] | None,
    Option(
        metavar="INPUT.NAME=VALUE",
        help="How to read an input, where that is in doubt, as in ratings.columns=2,4,Mean. "
        "A message names the one that you need. Repeatable.",
    ),
]
Force = Annotated[bool, Option("--force", help="Replace the output file if it exists.")]
Report = Annotated[
    Path | None, Option(metavar="FILE.html", help="Also write a page of tables and plots.")
]


Grids = dict[str, dict[str, list[Any]]]

_CONSTANTS = {"true": True, "false": False, "none": None}
_FOR_PYTHON_ONLY = {"callbacks", "view_sizes"}


def assign(option: str, given: Iterable[str] | None, known: Mapping[str, Collection[str]]) -> Grids:
    """Each owner's names with their values, as text. A name with no owner goes to all that have it.

    ``known`` gives the names that each owner takes.
    """
    grids: Grids = {owner: {} for owner in known}
    for setting in given or ():
        key, equals, value = setting.partition("=")
        owner, _, name = key.strip().rpartition(".")
        if not (equals and value):
            raise ValueError(f"{option} {setting!r} needs the form NAME=VALUE.")
        if owner and owner not in known:
            raise ValueError(f"{option} {key}: {owner!r} is not one of {', '.join(known)}.")
        owners = [owner] if owner else list(known)
        if not (takers := [each for each in owners if name in known[each]]):
            names = sorted({each for owner in owners for each in known[owner]})
            guesses = get_close_matches(name, names, n=1)
            hint = f"Did you mean {guesses[0]}?" if guesses else f"There are: {', '.join(names)}."
            raise ValueError(f"{option} {key}: no such setting for {', '.join(owners)}. {hint}")
        for taker in takers:
            grids[taker].setdefault(name, []).append(value)
    return grids


def only_values(option: str, grid: Mapping[str, list[Any]]) -> dict[str, Any]:
    """Each name's one value."""
    if repeated := [name for name, values in grid.items() if len(values) > 1]:
        raise ValueError(f"{option} gives {repeated[0]} more than one value.")
    return {name: values[0] for name, values in grid.items()}


def parameter_grids(given: Iterable[str] | None, estimators: Mapping[str, Any]) -> Grids:
    """The values that ``--set`` gives to the parameters of these plugins."""
    defaults = {owner: estimator.get_params() for owner, estimator in estimators.items()}
    known = {owner: params.keys() - _FOR_PYTHON_ONLY for owner, params in defaults.items()}
    return {
        owner: {
            name: [_parsed(text, defaults[owner][name]) for text in texts]
            for name, texts in grid.items()
        }
        for owner, grid in assign("--set", given, known).items()
    }


def _parsed(text: str, default: Any) -> Any:
    if text.lower() in _CONSTANTS:
        return _CONSTANTS[text.lower()]
    try:
        value = ast.literal_eval(text.strip())
    except ValueError, SyntaxError, TypeError:
        return text
    return (value,) if isinstance(default, tuple) and isinstance(value, int) else value
