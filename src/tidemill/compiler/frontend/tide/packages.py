"""`tide.packages`: the folders of Tide code that a game or a package uses."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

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
    path = os.path.join(os.path.dirname(line.source.path), line.text, PACKAGE_LIST)
    return os.path.normpath(path) if os.path.isfile(path) else None


def possible_listings(first: str, read: Callable[[str], str]) -> list[str]:
    """List a game's `tide.packages` and each that it may lead to, whatever is defined."""
    found = [first]
    for path in found:
        for line in _lines(Source(path, read(path))):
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
            raise Refusal(line, f"packages need one another more than {LONGEST_CHAIN} deep")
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
    if os.path.isdir(os.path.join(os.path.dirname(line.source.path), text)):
        fix = f"give it a {PACKAGE_LIST} that begins `package Name`"
        return Refusal(line, f"the folder `{text}` is not a package", fix)
    if text.isidentifier():
        menus = "draw menus with `GUILayout`, and host or join with `Session`"
        fix = menus if text.lower() == "rooms" else "name a package's folder, as in `../kit`"
        return Refusal(line, f"Tidemill has no bundled package `{text}`", fix)
    if re.match(r"[\w-]+(\.[\w-]+)+/", text):
        fix = "clone it, and name its folder, as in `../kit`"
        return Refusal(line, "Tidemill does not fetch packages from git", fix)
    return Refusal(line, f"there is no folder `{text}`", "a path starts at this file's folder")
