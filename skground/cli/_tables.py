"""Write a table for a spreadsheet or a paper. Users' text stays text in each format."""

import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from skground.io import atomic_write, escape_formula
from skground.utils._messages import printable

_LATEX_NAMES = {
    "\\": "textbackslash",
    "^": "textasciicircum",
    "~": "textasciitilde",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
}


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write the columns, without the index."""
    cells = table.map(lambda cell: escape_formula(cell) if isinstance(cell, str) else cell)
    with atomic_write(path) as file:  # The byte-order mark tells Excel that it is UTF-8.
        cells.rename(columns=escape_formula).to_csv(file, index=False, encoding="utf-8-sig")


def write_markdown(rows: list[list[str]], path: Path) -> None:
    """The first row is the header."""
    header, *body = (f"| {' | '.join(cells)} |" for cells in _escaped(rows, _for_markdown))
    _write_lines([header, "|---|" + "--:|" * (len(rows[0]) - 1), *body], path)


def write_latex(rows: list[list[str]], path: Path) -> None:
    """A ``tabular`` that needs no package. The first row is the header."""
    header, *body = (" & ".join(cells) + r" \\" for cells in _escaped(rows, _for_latex))
    begin = rf"\begin{{tabular}}{{l{'r' * (len(rows[0]) - 1)}}}"
    _write_lines([begin, r"\hline", header, r"\hline", *body, r"\hline", r"\end{tabular}"], path)


def _for_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$!]", r"\\\g<0>", text)


def _for_latex(text: str) -> str:
    def escape(found: re.Match[str]) -> str:
        mark = found[0]
        if mark in _LATEX_NAMES:
            return rf"\{_LATEX_NAMES[mark]}{{}}"
        # After the line break that ends a row, these two would be read as its options.
        return f"{{{mark}}}" if mark in "[*" else rf"\{mark}"

    return re.sub(r"[\\^~<>|&%$#_{}\[*]", escape, text)


def _escaped(rows: list[list[str]], escape: Callable[[str], str]) -> list[list[str]]:
    return [[escape(printable(cell)) for cell in cells] for cells in rows]


def _write_lines(lines: list[str], path: Path) -> None:
    with atomic_write(path, "w") as file:
        file.writelines(f"{line}\n" for line in lines)
