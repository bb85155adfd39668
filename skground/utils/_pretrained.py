"""Load Hugging Face models without their chatter."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock
from typing import Any

from skground.utils._extras import import_extra

# transformers changes global state while it loads, and a Dask worker runs several threads.
_LOADING = RLock()


@contextmanager
def quiet_transformers(*, extra: str) -> Iterator[Any]:
    """Give ``transformers`` to one thread at a time, with its warnings and progress bars off.

    That hides its report of missing weights too, so load with ``output_loading_info=True``.
    ``extra`` is the extra to suggest if ``transformers`` is not installed.
    """
    with _LOADING:
        transformers = import_extra("transformers", extra=extra)
        logging = transformers.logging
        level, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            yield transformers
        finally:
            logging.set_verbosity(level)
            if had_bars:
                logging.enable_progress_bar()
