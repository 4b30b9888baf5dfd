"""Compiling only what an edit has changed, as a patch on the objects of the build before it.

A definition is unchanged if its text is, and so is all that it names. Such data, and such
functions as are called through their address, stay in the object that has them. Any other
function is copied to each object that calls it, so a patch is optimised as a whole build is.
"""

import re
from collections.abc import Iterable
from hashlib import blake2b

from tidemill.compiler.backend.llvm.text import Module, own_linkage
from tidemill.compiler.backend.objects import Built, History
from tidemill.compiler.ir import checked as graphs

MOST_OBJECTS = 32
MOST_SHARED = 4000  # Cells of data. The time to link grows with the square of what is shared.
_NAME = re.compile(r'@"[^"]*"')
_USE = re.compile(rf"({_NAME.pattern})(\(?)")  # With a bracket, it is a call.


class Patch:
    """What must be compiled of a module, given a history and the engine modules that it needs."""

    def __init__(self, module: Module, needed: Iterable[str], before: History) -> None:
        self._module = module
        definitions = module.definitions
        uses = {name: set(_USE.findall(each.body)) for name, each in definitions.items()}
        self._uses = {
            name: {(used, bool(call)) for used, call in found if used in definitions}
            for name, found in uses.items()
        }
        self._digests = {
            name: blake2b(f"{each.head}{each.body}".encode(), digest_size=12).digest()
            for name, each in definitions.items()
            if each.role != "public"
        }
        self._generation = before.generation
        self._homes = self._unchanged_homes(before)
        kept = graphs.reachable(self._homes.values(), before.links)
        wanted = {name for number in kept for name in before.objects[number].needs}
        self._shares = sum(each.role == "unique" for each in definitions.values()) <= MOST_SHARED
        if len(kept) >= MOST_OBJECTS or not self._shares or not wanted <= set(needed):
            self._homes, kept = {}, set()  # What a game links says what it uses, such as sound.
        self._objects = {number: before.objects[number] for number in sorted(kept)}
        self._links = {number: before.links[number] for number in kept}
        self._linkages = self._choose_linkages()
        self._links[self._generation] = sorted(
            {self._homes[name] for name in self._linkages if name in self._homes}
        )
        shared = (name for name, linkage in self._linkages.items() if linkage == "dso_local")
        self._homes |= dict.fromkeys(shared, self._generation)

    def _unchanged_homes(self, before: History) -> dict[str, int]:
        edited = (name for name, now in self._digests.items() if before.digests.get(name) != now)
        named = {name: [used for used, _ in uses] for name, uses in self._uses.items()}
        changed = graphs.reachable(edited, graphs.reversed_edges(named))
        same = self._digests.keys() - changed
        return {name: number for name, number in before.homes.items() if name in same}

    def _choose_linkages(self) -> dict[str, str]:
        """Follow the entries to all that the new object must hold, or know of."""
        definitions = self._module.definitions
        if not self._shares:
            return {name: own_linkage(each) for name, each in definitions.items()}
        addressed = {used for uses in self._uses.values() for used, call in uses if not call}
        pending = [(name, True) for name, each in definitions.items() if each.role == "public"]
        linkages: dict[str, str] = {}
        while pending:
            name, is_worth_seeing = pending.pop()
            definition = definitions[name]
            if name in self._homes and not is_worth_seeing:
                linkages.setdefault(name, "external")
            elif linkages.get(name, "external") == "external":
                if name in self._homes:
                    linkages[name] = "available_externally"
                elif definition.role == "unique" or (definition.head and name in addressed):
                    linkages[name] = "dso_local"
                else:
                    linkages[name] = own_linkage(definition)
                runs_once = definition.role == "public" or " optnone " in definition.head
                pending += [
                    (used, not runs_once and (call or not definitions[used].head))
                    for used, call in self._uses[name]
                ]
        return linkages

    def text(self) -> str:
        """Write the new object's IR. What objects share is named after the one that has it."""
        text = self._module.text(self._linkages)
        names = {name: f'{name[:-1]}.{home}"' for name, home in self._homes.items() if home}
        return _NAME.sub(lambda found: names.get(found[0], found[0]), text) if names else text

    def history(self, built: Built) -> History:
        """Return what the next patch builds on, given the object that was made from `text`."""
        objects = self._objects | {self._generation: built}
        return History(objects, self._links, self._homes, self._digests)
