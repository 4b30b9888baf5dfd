"""Which names a Python function owns, and which it takes from the function around it."""

from collections.abc import Container, Iterator

from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.walk import walk


def own_nodes(root: object) -> Iterator[tree.Node]:
    """Visit some code, with its nested functions but not their insides."""
    return walk(root, opaque=tree.Function)


def bindings(root: object) -> Iterator[tree.Name]:
    """Give each mention that assigns a variable of the function that some code is in."""
    for node in own_nodes(root):
        match node:
            case tree.Assign():
                for target in node.targets:
                    yield from _names_of(target)
            case tree.For() | tree.Update() | tree.With() | tree.Named():
                yield from _names_of(node.target)
            case tree.BindPattern() | tree.Handler():
                yield from _names_of(node.name)
            case tree.Define():
                yield tree.Name(node.span, node.function.name)


def _names_of(target: tree.Expr | None) -> Iterator[tree.Name]:
    if isinstance(target, tree.Name):
        yield target
    elif isinstance(target, tree.Starred):
        yield from _names_of(target.value)
    elif isinstance(target, tree.Tuple | tree.Display):
        for item in target.items:
            yield from _names_of(item)


def bound_names(root: object) -> set[str]:
    return {name.text for name in bindings(root)}


def free_names(function: tree.Function) -> tuple[set[str], set[str]]:
    """Return the names that a function takes from outside, and those of them that it assigns."""
    used, assigned, declared = set[str](), set[str](), set[str]()
    for node in own_nodes(function.body):
        if isinstance(node, tree.Name):
            used.add(node.text)
        elif isinstance(node, tree.Nonlocal) and not node.of_module:
            declared.update(node.names)
        elif isinstance(node, tree.Function):
            taken, changed = free_names(node)
            used |= taken
            used.update(n.text for n in walk(node.parameters) if isinstance(n, tree.Name))
            assigned |= changed
    own = ({each.name for each in function.parameters} | bound_names(function.body)) - declared
    own |= global_names(function)
    return used - own, (assigned - own) | declared


def global_names(function: tree.Function) -> set[str]:
    """Return the names that a function declares `global`."""
    lines = (node for node in own_nodes(function.body) if isinstance(node, tree.Nonlocal))
    return {name for line in lines if line.of_module for name in line.names}


def only_calls(function: tree.Function, names: Container[str]) -> bool:
    """Say whether a function does nothing with some names but call them, or sort by them."""
    nodes = list(walk(function.body))
    calls = [node for node in nodes if isinstance(node, tree.Call)]
    used = {call.callee for call in calls}
    used.update(each.value for call in calls for each in call.arguments if each.name == "key")
    return all(node in used for node in nodes if isinstance(node, tree.Name) and node.text in names)


def lets_functions_out(function: tree.Function) -> bool:
    """Say whether a function that is defined in this one may be used after this one returns."""
    defined = [node for node in own_nodes(function.body) if isinstance(node, tree.Define)]
    names = {node.function.name for node in defined}
    for node in walk(function.body):
        if isinstance(node, tree.Function) and node.name == "<lambda>":
            if not names.isdisjoint(free_names(node)[0]):
                return True
    return not only_calls(function, names) or any(
        node.decorators
        or node.function.generator
        or any(isinstance(each, tree.Function) for each in walk(node.function.body))
        for node in defined
    )


def delegates(function: tree.Function) -> bool:
    """Say whether a generator has a `yield from`."""
    names = (each for each in own_nodes(function.body) if isinstance(each, tree.Name))
    return any(name.text.startswith(tree.DELEGATED) for name in names)


def catches_at_yield(function: tree.Function) -> bool:
    """Say whether a generator yields inside a `try` with handlers, or inside a `with`."""
    return any(
        isinstance(inner, tree.Yield)
        for node in own_nodes(function.body)
        if isinstance(node, tree.With) or (isinstance(node, tree.Try) and node.handlers)
        for inner in own_nodes(node.body)
    )


def is_used_once(function: tree.Function, assigned: tree.Name | tree.Parameter) -> bool:
    """Say whether at most one read can follow each run of a variable's only assignment."""
    nodes = list(walk(function.body))
    name = assigned.text if isinstance(assigned, tree.Name) else assigned.name
    reads = [n for n in nodes if isinstance(n, tree.Name) and n.text == name and n is not assigned]
    for node in nodes if len(reads) == 1 else ():
        repeated = set(walk(_repeated_part(node)))
        if reads[0] in repeated and assigned not in repeated:
            return False
    return len(reads) <= 1


def _repeated_part(node: tree.Node) -> object:
    match node:
        case tree.For() | tree.Function():
            return node.body
        case tree.While():
            return [node.condition, node.body]
        case tree.Comprehension(clauses=[first, *rest]):
            return [node.item, first.conditions, rest]
    return []
