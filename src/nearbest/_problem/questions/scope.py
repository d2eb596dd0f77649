"""Which keywords go together. A pair that has no argument behind it, or no meaning, is refused."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from nearbest._problem.errors import UsageError


class Scope(NamedTuple):
    """The keywords that `keyword` cannot go with, and a sentence on what does work."""

    keyword: str
    excludes: tuple[str, ...]
    works: str


def check_scopes(scopes: Iterable[Scope], used: Collection[str]) -> None:
    """`used` names the keywords that were given. Only `auto` answers more than the plain question."""
    for keyword, excludes, works in scopes:
        if keyword not in used:
            continue
        if "method" in used:
            raise UsageError(f"{keyword} needs the method 'auto'. Leave out method.")
        for other in (*excludes, "best_mean"):
            if other in used:
                raise UsageError(f"{keyword} cannot go with {other}. Leave one out. {works}")
