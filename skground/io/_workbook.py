"""Stream the rows of an Excel workbook."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import Any
from zipfile import ZipFile

lazy import openpyxl

from skground.io._errors import PathName, examples, fault
from skground.io._files import damage_reported, open_bytes
from skground.io._limits import MAX_WORKBOOK_BYTES
from skground.utils._messages import counted, quoted

WORKBOOKS = (".xlsx", ".xlsm")
_KIND = "an .xlsx workbook"
_LAST_ROW = 1_048_576  # Excel's own limit.


@contextmanager
def open_sheet(
    path: PathName, name: str | None, min_columns: int = 2
) -> Iterator[Iterator[tuple[int, list[str]]]]:
    """Open the sheet so named, or else the first visible one that holds a table."""
    with open_bytes(path) as file:
        with damage_reported(path, _KIND), warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # About styles and extensions.
            size = sum(member.file_size for member in ZipFile(file).infolist())
            if size > MAX_WORKBOOK_BYTES:
                cause = (
                    f"unpacks to over the limit of {MAX_WORKBOOK_BYTES:,} bytes: save it as CSV."
                )
                raise fault(path, cause)
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        with closing(book):
            yield _rows(path, _choose(path, book.worksheets, name, min_columns))


def _choose(path: PathName, sheets: list[Any], name: str | None, min_columns: int) -> Any:
    if name is not None:
        for sheet in sheets:
            if sheet.title.casefold() == name.casefold():
                return sheet
        titles = examples(sheet.title for sheet in sheets)
        raise fault(path, f"no sheet is named {quoted(name)}. The sheets are {titles}.")
    tables = [
        sheet
        for sheet in sheets
        if sheet.sheet_state == "visible"
        and any(sum(map(bool, cells)) >= min_columns for _, cells in islice(_rows(path, sheet), 50))
    ]
    if not tables:
        raise fault(
            path, f"no visible sheet holds a table of {counted(min_columns, 'column')} or more."
        )
    if len(tables) > 1:
        titles = examples(sheet.title for sheet in tables)
        raise fault(path, f"the sheets {titles} each hold a table. Give sheet to choose.")
    return tables[0]


def _rows(path: PathName, sheet: Any) -> Iterator[tuple[int, list[str]]]:
    with damage_reported(path, _KIND):
        sheet.reset_dimensions()  # The size that a sheet states is often wrong.
        for number, values in enumerate(islice(sheet.iter_rows(values_only=True), _LAST_ROW), 1):
            cells = [_text(value) for value in values]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield number, cells


def _text(value: object) -> str:
    if isinstance(value, bool):  # What Excel makes of the words "true" and "false".
        return str(value).lower()
    return "" if value is None else str(value).strip(" \t\r\n")
