"""The built-in patterns."""

from kvant._kvant import get_builtin as get
from kvant._kvant import list_builtins as names

__all__ = ["get", "names"]
