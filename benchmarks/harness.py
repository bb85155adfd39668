"""Time a job beside a peer's, and print one table row for it."""

import time
import tracemalloc
from collections.abc import Callable
from typing import Any

_ENOUGH_SECONDS = 8


def timed(job: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    """The best wall time of ``repeats`` runs, in seconds, and the last result.

    A long job runs once, since its time hardly varies.
    """
    times: list[float] = []
    while len(times) < repeats and sum(times) < _ENOUGH_SECONDS:
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return min(times), result


def peak_allocated(job: Callable[[], Any]) -> tuple[float, Any]:
    """The most megabytes that Python and NumPy held for the job at once, and its result."""
    tracemalloc.start()
    try:
        result = job()
        return tracemalloc.get_traced_memory()[1] / 1e6, result
    finally:
        tracemalloc.stop()


def print_row(*cells: str | float) -> None:
    """Print a Markdown row, with three decimals for a score."""
    texts = (f"{cell:.3f}".lstrip("0") if isinstance(cell, float) else cell for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)


def report(job: str, ours: float, peer: float | None = None, quality: str = "") -> None:
    """Print a Markdown row: the job, our time, the peer's, their ratio and the quality of both."""
    against = f"{_duration(peer)} | {peer / ours:.1f}×" if peer else " | "
    print(f"| {job} | {_duration(ours)} | {against} | {quality} |", flush=True)


def _duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.1 else f"{1000 * seconds:.3g} ms"
