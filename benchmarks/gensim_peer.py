"""Run gensim, which has no build for this Python, in the one that ``make test`` sets up for it."""

import inspect
import pickle
import subprocess
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PYTHON = HERE.parent / ".venv" / "gensim" / "bin" / "python"
_SCRIPT = """
import pickle, sys
from gensim.models import KeyedVectors
{source}
pickle.dump({name}(KeyedVectors, *pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
"""


def in_gensim(function: Callable[..., Any], *arguments: Any) -> Any:
    """``function(KeyedVectors, *arguments)``. It may import NumPy and this folder's ``harness``."""
    source = textwrap.dedent(inspect.getsource(function))
    command = [PYTHON, "-E", "-c", _SCRIPT.format(source=source, name=function.__name__)]
    return pickle.loads(subprocess.check_output(command, input=pickle.dumps(arguments), cwd=HERE))
