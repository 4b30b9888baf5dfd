"""What the lower layers need of `platform`, which they may not import.

`platform` registers each provider under a key, and the package root imports `platform`. A provider
is registered by its path and imported at first use, so a game with no images loads no decoder.
"""

from importlib import import_module
from typing import Any

PROVIDERS: dict[str, str] = {}  # "module:name" by key.


def provider(key: str) -> Any:
    """Import and return the function or class that is registered under a key."""
    module, name = PROVIDERS[key].split(":")
    return getattr(import_module(module), name)
