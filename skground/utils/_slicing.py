"""Cut a long job into consecutive pieces."""

from collections.abc import Iterator


def slices(length: int, size: int) -> Iterator[slice]:
    """Slices of at most ``size`` that cover ``length`` items; none if there are no items."""
    return (slice(start, min(start + size, length)) for start in range(0, length, size))
