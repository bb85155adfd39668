"""The ``skground`` command.

Each command is one function in ``commands``. So that ``--help`` is quick, their modules import
NumPy, pandas and the library inside their functions only. A command reports a user's mistake by
raising ``ValueError`` or ``OSError``, and a doubt with ``warnings.warn``.
"""

from skground.cli._app import main

__all__ = ["main"]
