"""Write the two reference pages from the docstrings: python scripts/build_api_docs.py"""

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
FOR_USERS = [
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
    "skground_vision.metrics",
]
FOR_AUTHORS = [
    "skground.base",
    "skground.testing",
    "skground.views",
    "skground.scaling",
    "skground.checks",
    "skground.words",
    "skground.graph",
    "skground.registry",
    "skground.utils",
]
USERS_HEADER = """# Reference for users

This page lists the names that you need to use skground. [Plugin authors](plugin-api.md) have their
own, and so do the [video](../plugins/video/README.md) and [social](../plugins/social/README.md)
plugins. Estimators also have the methods that they inherit from scikit-learn. A method shown with
`(X, y)` on a fusion, `PerView`, `Pipeline` or `GridSearchCV` takes
[`(X_text, X_vis, y)`](your-data.md#arguments) too."""
AUTHORS_HEADER = """# Reference for plugin authors

This page lists the base classes, checks and helpers for [writing a plugin](plugins.md). The
[reference for users](api.md) has all other names."""
LIST_SECTIONS = {"Parameters", "Attributes", "Returns", "Yields", "Raises", "Warns", "See Also"}

Members = dict[str, Any]
Described = dict[Any, str]  # A link to the entry that has each class, function or method.


def build() -> dict[str, str]:
    """The text of each page, by its file's name. A name or a method is described only once."""
    core, *others = map(_exports, FOR_USERS)
    pages = {
        "api.md": (USERS_HEADER, [core, *_plugins(), *others]),
        "plugin-api.md": (AUTHORS_HEADER, list(map(_exports, FOR_AUTHORS))),
    }
    described: Described = {}
    return {name: _page(name, *page, described) for name, page in pages.items()}


def _page(file: str, header: str, groups: list[tuple[str, Members]], described: Described) -> str:
    contents, parts = ["| Where | Names |", "|---|---|"], []
    for title, members in groups:
        new = {name: each for name, each in members.items() if callable(each)}
        new = {name: each for name, each in new.items() if each not in described}
        contents.append(f"| {title} | " + ", ".join(f"[`{n}`](#{n.lower()})" for n in new) + " |")
        parts.append(f"## {title}")
        for name, member in new.items():
            described[member] = link = f"[`{name}`]({file}#{name.lower()})"
            parts.extend(_entry(name, member, link, described))
    return "\n\n".join(filter(None, [header, "\n".join(contents), *parts])) + "\n"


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


def _entry(name: str, member: Any, link: str, described: Described) -> Iterator[str]:
    yield f"### {name}"
    if not (inspect.isclass(member) and issubclass(member, BaseException)):
        call = textwrap.fill(name + _signature(member), 100, subsequent_indent="    ")
        yield f"```text\n{call}\n```"
    yield from _markdown(member.__doc__)
    inherited: dict[str, list[str]] = {}
    for method_name, method in _methods(member).items() if inspect.isclass(member) else ():
        if (key := (method_name, method.__doc__)) in described:
            inherited.setdefault(described[key], []).append(f"`{method_name}`")
            continue
        described[key] = link
        call = "" if isinstance(method, property) else _signature(method)
        yield f"#### `{name}.{method_name}{call}`"
        yield from _markdown(method.__doc__)
    for owner, names in inherited.items():
        yield f"See {owner} for {', '.join(names)}."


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
    for file, text in build().items():
        (ROOT / "docs" / file).write_text(text, encoding="utf-8")
