"""Open a file as bytes or as numbered lines."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import chardet

from skground.io._errors import FormatError, PathName, fault, warn
from skground.io._limits import MAX_LINE_LENGTH
from skground.io._source import Source
from skground.utils._messages import quote_words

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

_EXPORT = "export the table as CSV, Parquet or .npz."
_OTHER_FORMATS = {
    rb"\xba\x16\x4f\x2f": "a fastText model, not word2vec: use the .vec file that comes with it.",
    rb"(\d+ ){6}\S+ \S+\r?\n0 ": "a floret table, whose rows are hash buckets: use its .vec file.",
    rb"\x1f\x8b\x08|BZh\d1AY|\xfd7zXZ": "compressed: add .gz, .bz2 or .xz to its name.",
    rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]": "a zstd, 7z, rar or tar archive: "
    "unpack it.",
    rb"PK\x03\x04.{26}[^/]*/data\.pkl": f"a PyTorch file, which could run code: {_EXPORT}",
    rb"PK\x03\x04": "a zip archive or workbook: name it .zip, .xlsx or .npz, or save it as CSV.",
    rb"\xd0\xcf\x11\xe0": "an old or encrypted Excel workbook: save it as .xlsx or CSV.",
    rb"MATLAB 7\.3": "a MATLAB 7.3 file: save it again with -v7.",
    rb"MATLAB 5|\x93NUMPY|PAR1\x15|.{4}\0{4}\{\"": "a MATLAB, NumPy, Parquet or safetensors file. "
    "Those are read as vectors, if their name ends in .mat, .npy, .parquet or .safetensors.",
    rb"\x89HDF|ARROW1|SQLite format 3|GGUF[\1-\7]": f"HDF5, Arrow, SQLite or GGUF: {_EXPORT}",
    rb"RD[AX][23]\n|X\n\0\0|\$FL[23]@|<stata_dta>": f"a file of R, SPSS or Stata: {_EXPORT}",
    rb'\s*(\[\s*)?(\{\s*"[^"\n]*"\s*:|<\?xml|<!DOCTYPE)': f"JSON, XML or HTML: {_EXPORT}",
    rb"%PDF-|\{\\rtf": "a PDF or rich text: save the table as .xlsx or CSV.",
    rb"version https://git-lfs": "a Git LFS pointer: fetch the real file with git lfs pull.",
    rb"\x80([\2\3][c}\]]|[\4\5]\x95)": "a pickle, which could run code: export it, as with "
    "gensim's save_word2vec_format.",
}
_NO_DATA = re.compile(r"(?i)(^|/)(\.|__MACOSX|readme|licen[cs]e|meta\.json)|/$")


def suffixes(path: PathName) -> tuple[str, str]:
    """The suffixes of the format and of the compression, in lower case. Either may be empty."""
    name = Path(Path(path).name.lower())
    compression = name.suffix if name.suffix in COMPRESSIONS else ""
    return Path(name.name.removesuffix(compression)).suffix, compression


def format_suffix(source: Source) -> str:
    """The suffix that names the format of the file or, in a zip archive, of its member."""
    suffix = suffixes(source)[0]
    return suffixes(_member(source))[0] if suffix == ".zip" else suffix


def choose_part(path: PathName, parts: list[str], given: str | None, option: str) -> str:
    """The sheet, member or array so named, in any letter case, or else the only one."""
    found = [part for part in parts if given is None or part.casefold() == given.casefold()]
    if given in parts or len(found) == 1:
        return given if given in parts else found[0]
    cause = f"it holds {quote_words(parts, most=12)}" + (f", and no {given!r}" if given else "")
    raise fault(path, f"{cause}. Give {option} to choose." if parts else f"no {option} holds data.")


def _member(source: Source) -> str:
    with open(Path(source).expanduser(), "rb") as file, damage_reported(source, "a zip archive"):
        names = [name for name in ZipFile(file).namelist() if not _NO_DATA.search(name)]
    return choose_part(source, names, source.member, "member")


@contextmanager
def open_bytes(path: Source) -> Iterator[IO[bytes]]:
    """Open a file, unpacked as its suffix says."""
    with open(Path(path).expanduser(), "rb") as raw, ExitStack() as stack:
        if not raw.seekable():
            raise fault(path, "this is a pipe: save its content to a file first.")
        name = Path(path).name
        file: IO[bytes] = raw
        if suffixes(path)[0] == ".zip":
            with damage_reported(path, "a zip archive"):
                file = stack.enter_context(ZipFile(raw).open(name := _member(path)))
        file = stack.enter_context(COMPRESSIONS[suffixes(name)[1]](file, "rb"))
        try:
            yield file
        except EOFError as error:
            raise fault(path, "the file is cut short.") from error
        except (OSError, zlib.error, lzma.LZMAError, BadZipFile) as error:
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
        if re.match(signature, head, re.DOTALL):
            raise fault(path, f"this is {description}")
    return head


@contextmanager
def open_lines(source: Source, is_word2vec: bool = False) -> Iterator[Iterator[Line]]:
    """Open a text file as its lines that are not blank, with their numbers and line ends.

    word2vec's words are UTF-8 by default. Bytes that do not decode stay in them as surrogates.
    """
    with open_bytes(source) as file:
        head = read_head(source, file)
        encoding = source.encoding or ("utf-8" if is_word2vec else _encoding_of(source, head))
        with TextIOWrapper(file, encoding, "surrogateescape" if is_word2vec else None) as text:
            yield _lines(source, text)


def _encoding_of(path: PathName, head: bytes) -> str:
    name = chardet.detect(head, max_bytes=_HEAD_BYTES, include_encodings=_UNICODE + _WINDOWS)[
        "encoding"
    ]
    if name is None:
        raise fault(path, "this is neither text nor a format that skground reads.")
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
