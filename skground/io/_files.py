"""Open a file as bytes or as numbered lines."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from typing import IO, Any

import chardet

from skground.io._errors import FormatError, PathName, fault, warn
from skground.io._limits import MAX_LINE_LENGTH

Line = tuple[int, str]

COMPRESSIONS: dict[str, Callable[..., Any]] = {
    "": lambda file, mode: nullcontext(file),
    # With no name or time in its header, the same vectors give the same bytes.
    ".gz": lambda file, mode: gzip.GzipFile("", mode, 6, file, mtime=0),
    ".bz2": bz2.open,
    ".xz": lzma.open,
}

# A word list is too little text to tell Europe's Latin code pages apart, so only one competes.
_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_WINDOWS = ["cp1252", "cp1251", "cp1253", "cp932", "cp949", "gb18030"]
_HEAD_BYTES = 1 << 20
_CODE_FENCE = re.compile(r"```[a-z]*\s*")  # Comes along with a table copied from a web page.

_OTHER_FORMATS = {
    b"\xba\x16\x4f\x2f": "a fastText model, not word2vec: use the .vec file that comes with it.",
    b"\x1f\x8b\x08": "compressed with gzip: add .gz to its name.",
    b"\x93NUMPY": "a NumPy array with no words: save it as .npz, with 'words' and 'vectors'.",
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel workbook: save it as .xlsx or CSV.",
    b"PK\x03\x04": "a zip archive or workbook: unpack it, or save it as .xlsx, .npz or CSV.",
    b"PAR1\x15": "a Parquet file, which is read only as word vectors named .parquet.",
    b"%PDF-": "a PDF: save the table as .xlsx or CSV.",
    b"{\\rtf": "rich text: save it as plain text.",
    b"version https://git-lfs": "a Git LFS pointer: fetch the real file with git lfs pull.",
    **dict.fromkeys(
        (b"\x80\x02c", b"\x80\x03c", b"\x80\x04\x95", b"\x80\x05\x95"),
        "a pickle, which could run code: export it, as with gensim's save_word2vec_format.",
    ),
}


def suffixes(path: PathName) -> tuple[str, str]:
    """The suffixes of the format and of the compression, in lower case. Either may be empty."""
    name = Path(Path(path).name.lower())
    compression = name.suffix if name.suffix in COMPRESSIONS else ""
    return Path(name.name.removesuffix(compression)).suffix, compression


@contextmanager
def open_bytes(path: PathName) -> Iterator[IO[bytes]]:
    """Open a file, decompressed as its suffix says."""
    decompressed = COMPRESSIONS[suffixes(path)[1]]
    with open(Path(path).expanduser(), "rb") as raw, decompressed(raw, "rb") as file:
        if not raw.seekable():
            raise fault(path, "this is a pipe: save its content to a file first.")
        try:
            yield file
        except EOFError as error:
            raise fault(path, "the file is cut short.") from error
        except (OSError, zlib.error, lzma.LZMAError) as error:
            raise fault(path, f"the file cannot be read or unpacked ({error}).") from error


@contextmanager
def damage_reported(path: PathName, kind: str) -> Iterator[None]:
    """Report as damage whatever a library raises on a file: no list of its errors is complete."""
    try:
        yield
    except FormatError, Warning, MemoryError:
        raise
    except Exception as error:
        raise fault(path, f"not {kind}, or damaged or cut short ({str(error)[:120]}).") from error


def read_head(path: PathName, file: IO[bytes]) -> bytes:
    """The first bytes of a file that should be text or word2vec. The file is left at its start."""
    head = file.read(_HEAD_BYTES)
    file.seek(0)
    for signature, description in _OTHER_FORMATS.items():
        if head.startswith(signature):
            raise fault(path, f"this is {description}")
    return head


@contextmanager
def open_lines(path: PathName, encoding: str | None) -> Iterator[Iterator[Line]]:
    """Open a text file as its lines that are not blank, with their numbers and line ends."""
    with open_bytes(path) as file:
        head = read_head(path, file)
        with TextIOWrapper(file, encoding or _encoding_of(path, head)) as text:
            yield _lines(path, text)


def _encoding_of(path: PathName, head: bytes) -> str:
    name = chardet.detect(head, max_bytes=_HEAD_BYTES, include_encodings=_UNICODE + _WINDOWS)[
        "encoding"
    ]
    if name is None:
        raise fault(path, "holds control characters: it is not plain text, or it is damaged.")
    if not name.lower().startswith(("ascii", "utf")):
        warn(path, f"not UTF-8, so read as {name}. If words look wrong, give the encoding.")
    return name.replace("ascii", "utf-8")  # Only the head is known to be ASCII.


def _lines(path: PathName, text: TextIOWrapper) -> Iterator[Line]:
    try:
        for number, line in enumerate(iter(partial(text.readline, MAX_LINE_LENGTH + 1), ""), 1):
            if len(line) > MAX_LINE_LENGTH:
                cause = f"longer than the limit of {MAX_LINE_LENGTH:,} characters."
                raise fault(path, cause, number)
            if "\0" in line:
                raise fault(path, "holds a zero byte: the file is damaged or not text.", number)
            line = line.removeprefix("\ufeff") if number == 1 else line
            if line and not line.isspace() and not _CODE_FENCE.fullmatch(line):
                yield number, line
    except UnicodeError as error:
        cause = f"not valid {text.encoding} text: save it as UTF-8, or give its encoding."
        raise fault(path, cause) from error
