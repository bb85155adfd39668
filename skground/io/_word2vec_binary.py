"""Read word2vec's binary format: a header line, then each word, a space and its float32 values."""

import re
from collections.abc import Iterator
from typing import IO

import numpy as np
import pandas as pd

from skground.io._errors import fault, leave_out
from skground.io._files import format_suffix
from skground.io._limits import MAX_WORD_BYTES, check_shape
from skground.io._numbers import is_number
from skground.io._selection import Selection
from skground.io._source import Source
from skground.io._word2vec_text import COUNT_HEADER
from skground.utils._messages import quoted

_HEADER = re.compile(COUNT_HEADER.encode())
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_CHUNK_BYTES = 1 << 20


def is_word2vec_binary(path: Source, head: bytes) -> bool:
    """Both word2vec formats start alike and get each other's suffixes, so the first row decides."""
    if not (header := _HEADER.match(head)):
        return False
    dimensions, named_binary = int(header[2]), format_suffix(path) == ".bin"
    values = re.split(rb"[ \t]", head[header.end() :], maxsplit=1)[-1]
    line = values.partition(b"\n")[0]
    cells = line.decode("latin-1").split()
    # A binary float or two can spell a number by chance.
    spelled = len(cells) >= min(dimensions, 8) and all(map(is_number, cells[:8]))
    if spelled and not (named_binary and len(line) <= 4):
        return False
    return named_binary or _CONTROL.search(values[: 4 * dimensions]) is not None


def read_word2vec_binary(file: IO[bytes], selection: Selection) -> pd.DataFrame:
    claimed, dimensions = map(int, file.readline().split())
    check_shape(selection.source, claimed, dimensions)
    blank: list[int] = []
    for batch in selection.batches(_rows(selection.source, file, dimensions, blank), dimensions):
        selection.add(np.frombuffer(b"".join(batch), "<f4"))
    leave_out(selection.source, blank, selection.rows_seen + len(blank), "without a word")
    selection.check_count(claimed, len(blank))
    return selection.frame(dimensions)


def _rows(
    path: Source, file: IO[bytes], dimensions: int, blank: list[int]
) -> Iterator[tuple[str, bytes]]:
    size, encoding = 4 * dimensions, path.encoding or "utf-8"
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
        # Where rows end in a line break, it shows that a space was part of the word.
        while (
            buffer[start] == ord("\n") and buffer[space + size + 1 : space + size + 2] not in b"\n"
        ):
            if (space := buffer.find(b" ", space + 1, start + MAX_WORD_BYTES + 1)) < 0:
                break
        end = space + 1 + size
        if space < 0 or end > len(buffer):
            cause = f"the file is cut short in row {count:,}, or its header's dimensions are wrong."
            raise fault(path, cause)
        word = buffer[start:space].lstrip(b"\n").decode(encoding, "surrogateescape")
        if "\n" in word or "\0" in word:
            cause = "the file is damaged, or its header's dimensions are wrong."
            raise fault(path, f"row {count:,} has the word {quoted(word)}: {cause}")
        if word.strip(" "):
            yield word, buffer[space + 1 : end]
        else:
            blank.append(count + 1)
        start = end
