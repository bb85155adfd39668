"""Write docs/api.md from the docstrings: python scripts/build_api_docs.py"""

import inspect
import re
import textwrap
import tomllib
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
# Each module's names are those of its __all__ or, without one, the public ones that it defines.
MODULES = [
    "skground",
    "skground.evaluation",
    "skground.io",
    "skground.datasets",
    "skground.persistence",
    "skground.plots",
    "skground.report",
    "skground.recipes",
    "skground.comparison",
    "skground.autoencoders.callbacks",
    "skground.registry",
    "skground.words",
    "skground.base",
    "skground.views",
    "skground.scaling",
    "skground.checks",
    "skground.graph",
    "skground.utils",
    "skground.testing",
    "skground_vision.metrics",
]
HEADER = """# API reference

`python scripts/build_api_docs.py` writes this page from the docstrings. Estimators also have the
methods that they inherit from scikit-learn. A method shown with `(X, y)` on a fusion, `PerView`,
`Pipeline` or `GridSearchCV` takes [`(X_text, X_vis, y)`](your-data.md#arguments) too. The
[video](../plugins/video/README.md) and [social](../plugins/social/README.md) plugins have their
own pages."""
LIST_SECTIONS = {"Parameters", "Attributes", "Returns", "Yields", "Raises", "Warns", "See Also"}

Members = dict[str, Any]


def build() -> str:
    """The text of the page."""
    groups = dict(_groups())
    contents = [
        f"| {title} | " + ", ".join(f"[`{name}`](#{name.lower()})" for name in members) + " |"
        for title, members in groups.items()
    ]
    parts = [HEADER, "\n".join(["| Where | Names |", "|---|---|", *contents])]
    for title, members in groups.items():
        parts.append(f"## {title}")
        for name, member in members.items():
            parts.extend(_entry(name, member))
    return "\n\n".join(filter(None, parts)) + "\n"


def _groups() -> Iterator[tuple[str, Members]]:
    seen: set[Any] = set()
    for title, members in [_exports(MODULES[0]), *_plugins(), *map(_exports, MODULES[1:])]:
        new = {name: each for name, each in members.items() if callable(each) and each not in seen}
        seen.update(new.values())
        yield title, new


def _exports(path: str) -> tuple[str, Members]:
    module = import_module(path)
    own = [
        name
        for name, member in vars(module).items()
        if name[0] != "_" and getattr(member, "__module__", None) == path
    ]
    return f"`{path}`", {name: getattr(module, name) for name in getattr(module, "__all__", own)}


def _plugins() -> Iterator[tuple[str, Members]]:
    # From pyproject.toml, so that the page does not depend on what else is installed.
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for group, targets in project["entry-points"].items():
        kind = group.removeprefix("skground.").removesuffix("s")
        for plugin, target in targets.items():
            path, name = target.split(":")
            if not path.startswith("skground."):
                yield f'`make_{kind}("{plugin}")`', {name: getattr(import_module(path), name)}


def _entry(name: str, member: Any) -> Iterator[str]:
    yield f"### {name}"
    if not (inspect.isclass(member) and issubclass(member, BaseException)):
        call = textwrap.fill(name + _signature(member), 100, subsequent_indent="    ")
        yield f"```text\n{call}\n```"
    yield from _markdown(member.__doc__)
    if inspect.isclass(member):
        for method_name, method in _methods(member).items():
            call = "" if isinstance(method, property) else _signature(method)
            yield f"#### `{name}.{method_name}{call}`"
            yield from _markdown(method.__doc__)


def _methods(cls: type) -> Members:
    """The public, documented methods and properties that we wrote, inherited ones too."""
    members = {name: getattr(cls, name, None) for name in dir(cls) if name[0] != "_"}
    return {
        name: member
        for name, member in members.items()
        if inspect.isroutine(code := getattr(member, "fget", member))
        and (getattr(code, "__module__", None) or "").startswith("skground")
        and member.__doc__
        and not isinstance(member, cached_property)
    }


def _signature(member: Any) -> str:
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(member).parameters.values()
        if parameter.name != "self"
    ]
    return str(inspect.Signature(parameters))


def _markdown(docstring: str | None) -> Iterator[str]:
    summary, *rest = re.split(
        r"^(\w[\w ]*)\n-{3,}\n", inspect.cleandoc(docstring or ""), flags=re.M
    )
    yield _inline(summary.strip())
    for title, body in zip(rest[::2], rest[1::2], strict=True):
        yield f"**{title}**"
        if title == "Examples":
            yield f"```pycon\n{body.strip()}\n```"
        else:
            yield _definitions(body) if title in LIST_SECTIONS else _inline(body.strip())


def _definitions(body: str) -> str:
    items = []
    for term, indented in re.findall(r"^(\S.*)\n?((?:(?: .*)?\n?)*?)(?=^\S|\Z)", body, flags=re.M):
        name, _, kind = term.partition(" : ")
        line = f"- `{name}`" + (f" ({_inline(kind)})" if kind else "")
        text = _inline(textwrap.dedent(indented).strip())
        if " : " in text:  # The fields of a Bunch.
            line += "\n" + textwrap.indent(_definitions(textwrap.dedent(indented)), "  ")
        elif text:
            line += ": " + textwrap.indent(text, "  ").lstrip()
        items.append(line)
    return "\n".join(items)


def _inline(text: str) -> str:
    text = re.sub(r":\w+:`~?([^`]+)`", r"`\1`", text).replace("``", "`")
    return re.sub(r"::$", ":", text, flags=re.M)


if __name__ == "__main__":
    (ROOT / "docs" / "api.md").write_text(build(), encoding="utf-8")
