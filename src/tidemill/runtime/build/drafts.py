"""Replacing quickly made objects with optimised ones, which the cache keeps by their IR."""

import threading
from collections.abc import Sequence
from dataclasses import replace

from tidemill.compiler.backend.llvm.target import Target
from tidemill.compiler.backend.objects import Built
from tidemill.runtime.build import cache


def cached_finals(objects: Sequence[Built], target: Target) -> list[Built]:
    """Replace those drafts that have already been optimised."""
    return [
        replace(each, code=code, draft=b"")
        if each.draft and (code := cache.fetch(_key(each, target)))
        else each
        for each in objects
    ]


def finals(
    objects: Sequence[Built], target: Target, stop: threading.Event | None = None
) -> list[Built]:
    """Replace every draft. With `stop` it is work in the background, which may be `Cancelled`."""
    found = cached_finals(objects, target)
    if drafts := {index: each for index, each in enumerate(found) if each.draft}:
        from tidemill.compiler.backend.llvm.machine_code import optimise_drafts

        made = optimise_drafts([each.draft for each in drafts.values()], target, stop)
        for (index, draft), final in zip(drafts.items(), made):
            cache.store(_key(draft, target), final.code)
            found[index] = replace(draft, code=final.code, draft=b"")
    return found


def _key(draft: Built, target: Target) -> str:
    return cache.digest("optimised", cache.compiler_digest(target, whole=False), draft.draft)
