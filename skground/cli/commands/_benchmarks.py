"""The judgements that ``skground evaluate`` scores on."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from skground.cli._console import note
from skground.cli._reading import Reader


class Benchmark(NamedTuple):
    """One column of ratings, or one file of other judgements.

    ``function`` names what scores it in ``skground.evaluation``, and ``arguments`` follow the
    vectors there.
    """

    name: str
    function: str
    arguments: tuple[Any, ...]
    words: list[str]


def read_benchmarks(
    reader: Reader, files: dict[str, list[Path]], columns: list[str] | None
) -> list[Benchmark]:
    """Read the files of each option, and name them as briefly as tells them apart."""
    paths = [path for given in files.values() for path in given]
    stems = Counter(map(_stem, paths))
    found: list[Benchmark] = []
    for option, given in files.items():
        for path in dict.fromkeys(given):
            name = _stem(path) if stems[_stem(path)] == 1 else str(path)
            if option == "ratings":
                found += _rating_columns(reader, path, columns, name if len(given) > 1 else "")
            else:
                found.append(Benchmark(name, *_read(reader, option, path)))
    names = Counter(each.name for each in found)
    return [
        each._replace(name=f"{each.name} ({each.function})") if names[each.name] > 1 else each
        for each in found
    ]


def _stem(path: Path) -> str:
    return Path(path.name.removesuffix(".gz")).stem


def _rating_columns(
    reader: Reader, path: Path, columns: list[str] | None, name: str
) -> Iterator[Benchmark]:
    pairs = reader.ratings(path, columns, must_have=not name)
    words, ratings = [*pairs["word1"], *pairs["word2"]], pairs.columns[2:]
    for rating in ratings:
        label = name if name and len(ratings) == 1 else f"{name} {rating}".strip()
        yield Benchmark(label, "similarity", (pairs, rating), words)


def _read(reader: Reader, option: str, path: Path) -> tuple[str, tuple[Any, ...], list[str]]:
    if option == "categories":
        categories = reader.categories(path)
        return "categorization", (categories,), list(categories.index)
    if option == "triplets":
        triplets = reader.triplets(path)
        return "odd_one_out", (triplets,), [*triplets["a"], *triplets["b"], *triplets["c"]]
    matrix, kind = reader.matrix(path)
    note(f"By {path}, a larger value means {'more' if kind == 'similarity' else 'less'} alike.")
    return "rsa", (matrix, kind), list(matrix.index)
