"""Stream the rows of an Excel workbook."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import Any
from zipfile import ZipFile

lazy import openpyxl

from skground.io._errors import PathName, fault
from skground.io._files import choose_part, damage_reported, open_bytes
from skground.io._limits import MAX_WORKBOOK_BYTES
from skground.io._source import Source

WORKBOOKS = (".xlsx", ".xlsm")
_KIND = "an .xlsx workbook"
_LAST_ROW = 1_048_576  # Excel's own limit.


@contextmanager
def open_sheet(path: Source, min_columns: int = 2) -> Iterator[Iterator[tuple[int, list[str]]]]:
    """Open the sheet so named, or else the only visible one that holds a table."""
    with open_bytes(path) as file:
        with damage_reported(path, _KIND), warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # About styles and extensions.
            size = sum(member.file_size for member in ZipFile(file).infolist())
            if size > MAX_WORKBOOK_BYTES:
                cause = (
                    f"unpacks to over the limit of {MAX_WORKBOOK_BYTES:,} bytes: save it as CSV."
                )
                raise fault(path, cause)
            books = [openpyxl.load_workbook(file, True, data_only=each) for each in (False, True)]

        def rows(title: str) -> Iterator[tuple[int, list[str]]]:
            return _rows(path, *(book[title] for book in books))

        def holds_table(title: str) -> bool:
            return any(sum(map(bool, cells)) >= min_columns for _, cells in islice(rows(title), 50))

        with closing(books[0]), closing(books[1]):
            titles = [sheet.title for sheet in books[0].worksheets]
            if path.sheet is None:
                visible = [title for title in titles if books[0][title].sheet_state == "visible"]
                titles = list(filter(holds_table, visible)) if len(visible) > 1 else visible
            yield rows(choose_part(path, titles, path.sheet, "sheet"))


def _rows(path: PathName, formulas: Any, values: Any) -> Iterator[tuple[int, list[str]]]:
    """The sheet of ``values`` is read only as far as the last formula."""
    with damage_reported(path, _KIND):
        for sheet in (formulas, values):
            sheet.reset_dimensions()  # The size that a sheet states is often wrong.
        stored = enumerate(values.iter_rows(), 1)
        for number, row in enumerate(islice(formulas.iter_rows(), _LAST_ROW), 1):
            if places := [at for at, cell in enumerate(row) if cell.data_type == "f"]:
                row = next(cells for line, cells in stored if line == number)
            for cell in (row[at] for at in places):
                if cell.value is None and cell.data_type == "n":
                    cause = f"cell {cell.coordinate} has a formula with no stored value."
                    raise fault(path, f"{cause} Open the workbook in Excel, and save it.")
            cells = [_text(cell.value) for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield number, cells


def _text(value: object) -> str:
    if isinstance(value, bool):  # What Excel makes of the words "true" and "false".
        return str(value).lower()
    return "" if value is None else str(value).strip(" \t\r\n")
