"""``skground plugins``."""

from dataclasses import asdict

from skground.cli._console import print_json, print_table, working
from skground.cli._options import Json
lazy from skground.registry import describe_plugins


def plugins(as_json: Json = False) -> None:
    """List the installed fusions, extractors and refiners."""
    with working("Loading every plugin"):
        described = describe_plugins()
    if as_json:
        print_json(list(map(asdict, described)))
        return
    rows = [(p.name, p.kind, p.distribution, p.error or p.summary) for p in described]
    print_table(["Name", "Kind", "Distribution", "Summary"], rows)
