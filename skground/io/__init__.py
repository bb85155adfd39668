"""Read and write users' own files: word vectors, word lists, judgements and lexicons."""

from skground.io._atomic import atomic_write
from skground.io._categories import read_categories
from skground.io._errors import FormatError, FormatWarning
from skground.io._formulas import escape_formula
from skground.io._lexicon import read_lexicon
from skground.io._matrix import read_matrix
from skground.io._pairs import read_pairs
from skground.io._triplets import read_triplets
from skground.io._vectors import read_vectors
from skground.io._words import read_words
from skground.io._writing import write_vectors

__all__ = [
    "FormatError",
    "FormatWarning",
    "atomic_write",
    "escape_formula",
    "read_categories",
    "read_lexicon",
    "read_matrix",
    "read_pairs",
    "read_triplets",
    "read_vectors",
    "read_words",
    "write_vectors",
]
