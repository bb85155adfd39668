"""The Typer application, and the one place that turns failures into exit codes."""

import atexit
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated, Any

import typer

import skground
from skground.cli._console import explain, show_error, show_warning
from skground.cli.commands._compare import compare
from skground.cli.commands._demo import demo
from skground.cli.commands._embed import embed
from skground.cli.commands._evaluate import evaluate
from skground.cli.commands._fit import fit
from skground.cli.commands._infer import infer
from skground.cli.commands._neighbours import neighbours
from skground.cli.commands._plugins import plugins
from skground.cli.commands._reproduce import reproduce
from skground.cli.commands._similarity import similarity

_INTERRUPTED = 130
_UsageError: Any = typer.BadParameter.__base__  # Typer has no public name for it in all versions.

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    demo,
    similarity,
    embed,
    fit,
    compare,
    evaluate,
    neighbours,
    infer,
    plugins,
    reproduce,
):
    app.command()(command)


@app.callback(invoke_without_command=True)
def _skground(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Word vectors grounded in text and pictures. To begin, try: skground demo"""
    if version or context.invoked_subcommand is None:
        print(f"skground {skground.__version__}" if version else context.get_help())
        raise typer.Exit


@atexit.register
def _skip_last_collection() -> None:
    """It takes a quarter of a short command. PyTorch's extensions would report leaks without it."""
    if "torch" not in sys.modules:
        gc.freeze()


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit code.

    That is 0 for success, 1 for input that cannot be used, 2 for a wrong command line and 130 for
    Ctrl-C. With ``SKGROUND_DEBUG`` set, errors keep their traceback.
    """
    # Arrow's own allocator reserves 1 GB of addresses, which counts against a cluster's ulimit -v.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every terminal has every letter.
    with warnings.catch_warnings():
        warnings.showwarning = show_warning
        try:
            code = app(arguments, prog_name="skground", standalone_mode=False) or 0
        except _UsageError as error:
            context = getattr(error, "ctx", None)
            advice = f" See '{context.command_path} --help'." if context else ""
            show_error(error.format_message() + advice)
            return error.exit_code
        except Exception as error:
            if os.environ.get("SKGROUND_DEBUG"):
                raise
            show_error(explain(error))
            return 1
    if code == _INTERRUPTED:
        print("\nInterrupted.", file=sys.stderr)
    return code
