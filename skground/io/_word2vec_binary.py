"""Read word2vec's binary format: a header line, then each word, a space and its float32 values."""

import re
from collections.abc import Iterator
from typing import IO

import numpy as np
import pandas as pd

from skground.io._errors import PathName, examples, fault, warn
from skground.io._files import suffixes
from skground.io._limits import MAX_WORD_BYTES, check_shape
from skground.io._numbers import is_number
from skground.io._selection import Selection
from skground.io._word2vec_text import COUNT_HEADER
from skground.utils._messages import counted, quoted

_HEADER = re.compile(COUNT_HEADER.encode())
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_CHUNK_BYTES = 1 << 20


def is_word2vec_binary(path: PathName, head: bytes) -> bool:
    """Both word2vec formats start alike and get each other's suffixes, so the first row decides."""
    if not (header := _HEADER.match(head)):
        return False
    dimensions, named_binary = int(header[2]), suffixes(path)[0] == ".bin"
    values = re.split(rb"[ \t]", head[header.end() :], maxsplit=1)[-1]
    line = values.partition(b"\n")[0]
    cells = line.decode("latin-1").split()
    # A binary float or two can spell a number by chance.
    spelled = len(cells) >= min(dimensions, 8) and all(map(is_number, cells[:8]))
    if spelled and not (named_binary and len(line) <= 4):
        return False
    return named_binary or _CONTROL.search(values[: 4 * dimensions]) is not None


def read_word2vec_binary(
    path: PathName, file: IO[bytes], selection: Selection, encoding: str | None
) -> pd.DataFrame:
    claimed, dimensions = map(int, file.readline().split())
    check_shape(path, claimed, dimensions)
    for batch in selection.batches(_rows(path, file, dimensions, encoding or "utf-8"), dimensions):
        selection.add(np.frombuffer(b"".join(batch), "<f4"))
    selection.check_count(path, claimed)
    # The original tool cuts long words at a byte, which may fall inside a character.
    if broken := [word for word in selection.words if "\ufffd" in word]:
        cause = f"could not decode all of {counted(len(broken), 'word')}: {examples(broken)}."
        warn(path, f"{cause} If the file is not UTF-8, give its encoding.")
    return selection.frame(dimensions)


def _rows(
    path: PathName, file: IO[bytes], dimensions: int, encoding: str
) -> Iterator[tuple[str, bytes]]:
    size = 4 * dimensions
    buffer, start, count = b"", 0, 0
    while True:
        if len(buffer) - start <= MAX_WORD_BYTES + size:
            buffer, start = buffer[start:] + file.read(_CHUNK_BYTES), 0
        space = buffer.find(b" ", start, start + MAX_WORD_BYTES + 1)
        if space < 0 and not buffer[start:].strip():
            return
        count += 1
        if space < 0 and len(buffer) - start > MAX_WORD_BYTES:
            raise fault(path, f"word {count:,} is over the limit of {MAX_WORD_BYTES:,} bytes.")
        end = space + 1 + size
        if space < 0 or end > len(buffer):
            cause = f"the file is cut short in row {count:,}, or its header's dimensions are wrong."
            raise fault(path, cause)
        word = buffer[start:space].lstrip(b"\n").decode(encoding, "replace")
        if not word or "\n" in word or "\0" in word:
            cause = "the file is damaged, or its header's dimensions are wrong."
            raise fault(path, f"row {count:,} has the word {quoted(word)}: {cause}")
        yield word, buffer[space + 1 : end]
        start = end
