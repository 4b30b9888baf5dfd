"""A module as named pieces of text, which can be put together with any linkage."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

# Other objects call what is public. What is unique has an identity, so it is never copied.
Role = Literal["public", "unique", "plain"]


class Definition(NamedTuple):
    """A function or some data. Its name and text depend on nothing that it does not use."""

    head: str  # A function's signature and attributes. Data has none.
    body: str
    role: Role = "plain"


@dataclass
class Module:
    triple: str
    definitions: dict[str, Definition] = field(default_factory=dict)
    declarations: dict[str, str] = field(default_factory=dict)
    metadata: dict[str, str] = field(default_factory=dict)

    def text(self, linkages: Mapping[str, str] | None = None) -> str:
        """Write every definition, or only those that are given a linkage.

        One whose linkage is "external" is only declared.
        """
        if linkages is None:
            linkages = {name: own_linkage(each) for name, each in self.definitions.items()}
        lines = [f'target triple = "{self.triple}"', *self.declarations.values()]
        for name, (head, body, _) in self.definitions.items():
            if (linkage := linkages.get(name)) == "external":
                lines.append(f"declare {head}" if head else f"{name} = external global [0 x i8]")
            elif linkage is not None and head:
                lines.append(f"define {linkage} {head} {{\n{body}\n}}")
            elif linkage is not None:
                lines.append(f"{name} = {linkage} {body}")
        lines += [f"{name} = {node}" for name, node in self.metadata.items()]
        return "\n".join([*lines, ""])


def own_linkage(definition: Definition) -> str:
    """Return the linkage that keeps a definition to its object, unless it is public."""
    if definition.role == "public":
        return ""
    return "internal" if definition.head else "private"
