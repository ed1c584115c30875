"""Fast, exact cellular automata. x runs right and y runs down; arrays are indexed `[y, x]`."""

from kvant import patterns
from kvant._kvant import (
    Fate,
    Identity,
    Pattern,
    Rule,
    SoupReport,
    Universe,
    __version__,
    identify,
    lifespan,
    read_pattern,
    search_soups,
)

__all__ = [
    "Fate",
    "Identity",
    "Pattern",
    "Rule",
    "SoupReport",
    "Universe",
    "__version__",
    "identify",
    "lifespan",
    "patterns",
    "read_pattern",
    "search_soups",
]
