"""`tide.packages`: the packages of Tide code that a game or a package uses."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from tidemill.compiler.frontend.tide import package_sources as sources
from tidemill.compiler.frontend.tide.conditions import Conditions
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.limits import PACKAGE_LIST
from tidemill.compiler.syntax.source import Source, Span

LONGEST_CHAIN = 64  # Of packages that each need the next.
_HEADING = re.compile(r"package\s+([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*)", re.ASCII)
_COMMENT = re.compile(r"(^|\s)//.*")


class Package(NamedTuple):
    name: str
    folder: str

    @property
    def symbol(self) -> str:
        """What `#if` tests for it."""
        return f"PACKAGE_{self.name.upper().replace('.', '_')}"


def _lines(listing: Source) -> Iterator[Span]:
    for number, line in enumerate(listing.text.split("\n"), 1):
        if text := _COMMENT.sub("", line).strip():
            start = line.index(text)
            yield Span(listing, number, start, number, start + len(text))


def _active_lines(listing: Source, defines: Iterable[str]) -> Iterator[Span]:
    conditions = Conditions(defines)
    for line in _lines(listing):
        if line.text.startswith("#"):
            conditions.obey(line, too_late_to_define=False)
        elif conditions.active:
            yield line
    for span in conditions.unclosed():
        raise Refusal(span, "this `#if` is never closed", "add `#endif`")


def _listing_at(line: Span) -> str | None:
    """Return the `tide.packages` of the folder that a line names, if there is one."""
    folder = sources.folder_of(line.text, os.path.dirname(line.source.path))
    return folder and os.path.join(folder, PACKAGE_LIST)


def entries_of(listing: Source) -> list[Span]:
    """List the lines that name packages, whatever is defined."""
    return [e for e in _lines(listing) if e.text[0] != "#" and not _HEADING.fullmatch(e.text)]


def is_package(listing: Source) -> bool:
    return any(_HEADING.fullmatch(line.text) for line in _lines(listing))


def possible_listings(first: str, read: Callable[[str], str]) -> list[str]:
    """List a game's `tide.packages` and each that it may lead to, whatever is defined."""
    found = [first]
    for path in found:
        for line in entries_of(Source(path, read(path))):
            if (other := _listing_at(line)) and other not in found:
                found.append(other)
    return found


def used_by(game: str, defines: Iterable[str], read: Callable[[str], Source]) -> list[Package]:
    """Return the packages of a game's `tide.packages`, each after those that it needs."""
    symbols, found = list(defines), dict[str, Package]()

    def visit(line: Span, chain: list[str]) -> None:
        if (path := _listing_at(line)) is None:
            raise _not_a_package(line)
        if (real := os.path.realpath(path)) in chain:
            raise Refusal(line, f"`{line.text}` needs itself", "move what is shared to a package")
        if len(chain) > LONGEST_CHAIN:
            fix = "merge some of them"
            raise Refusal(line, f"packages need one another more than {LONGEST_CHAIN} deep", fix)
        if real in found:
            return
        lines = list(_active_lines(read(path), symbols))
        if not (heading := lines and _HEADING.fullmatch(lines[0].text)):
            fix = f"begin its {PACKAGE_LIST} with `package Name`"
            raise Refusal(line, f"`{line.text}` is not a package", fix)
        for needed in lines[1:]:
            visit(needed, [*chain, real])
        if any(other.name == heading[1] for other in found.values()):
            raise Refusal(line, f"two packages are called `{heading[1]}`", "keep one")
        found[real] = Package(heading[1], os.path.dirname(path))

    for line in _active_lines(read(game), symbols):
        visit(line, [os.path.realpath(game)])
    return list(found.values())


def _not_a_package(line: Span) -> Refusal:
    text = line.text
    if _HEADING.fullmatch(text):
        fix = "run a game that lists this folder; a package has this line once, at the top"
        return Refusal(line, f"`{text}` begins a package, which is not a game", fix)
    beside = os.path.dirname(line.source.path)
    if not sources.stays_in_checkout(text, beside):
        fix = "move that package into the repository, or name its own"
        return Refusal(line, f"`{text}` is outside this package's repository", fix)
    if os.path.isdir(os.path.join(beside, text)):
        fix = f"give it a {PACKAGE_LIST} that begins `package Name`"
        return Refusal(line, f"the folder `{text}` is not a package", fix)
    if source := sources.git_source(text):
        if not source.commit:
            return Refusal(line, f"`{text}` names no commit", "run `tidemill update`")
        if not os.path.isdir(source.checkout):
            return Refusal(line, f"`{source.name}` has not been fetched", "run `tidemill fetch`")
        return Refusal(line, f"`{source.name}` has no {PACKAGE_LIST}", "name a package's folder")
    if text.isidentifier():
        names = sources.bundled_names()
        fix = f"it has {', '.join(names)}; name any other by its folder, or as {sources.GIT_FORM}"
        return Refusal(line, f"Tidemill has no bundled package `{text}`", fix)
    fix = f"a path starts at this file's folder; a package from git is `{sources.GIT_FORM} commit`"
    return Refusal(line, f"there is no folder `{text}`", fix)
