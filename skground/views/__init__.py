"""The one data structure: several views of the same rows."""

from skground.views._arguments import accepts_two_views
from skground.views._arguments import checks_label_order as checks_label_order
from skground.views._cells import missing_cells
from skground.views._container import Views, row_words
from skground.views._conversion import as_numbers, as_view, index_words
from skground.views._conversion import first_equal_rows as first_equal_rows
from skground.views._pooling import pool_by_word as pool_by_word
from skground.views._view import ABSENT, View, blocks, dense

__all__ = [
    "ABSENT",
    "View",
    "Views",
    "accepts_two_views",
    "as_numbers",
    "as_view",
    "blocks",
    "dense",
    "index_words",
    "missing_cells",
    "row_words",
]
