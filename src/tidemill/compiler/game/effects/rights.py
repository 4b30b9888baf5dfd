"""The access rules: what each kind of code may do, itself or through the functions it calls."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tidemill.compiler.game.model import roles
from tidemill.compiler.game.model.facts import Action, Fact, Member, Origin, Site, Summary
from tidemill.compiler.game.model.plans import Parameter, Side
from tidemill.compiler.game.model.roles import class_traits, is_local, role_of, shown_path
from tidemill.compiler.game.model.signatures import DISCLOSE, SIDES
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.diagnostics import Diagnostic
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import FunctionDecl
from tidemill.compiler.syntax.walk import walk
from tidemill.engine.core.primitives.marks import Effect

LOCAL_SIDES: tuple[Side, ...] = ("view", "heard", "local")
# Who may have each effect, and what to do instead.
EFFECTS: dict[Effect, tuple[tuple[Side, ...], str]] = {
    Effect.DRAW: (("view",), "do it in a view"),
    Effect.LOCAL: (LOCAL_SIDES, "send an event, and do it in a local handler"),
    Effect.FRAME_TIME: (LOCAL_SIDES, "take `Time`, and use `time.dt`"),
    Effect.MATCH: (("match",), "send a command, and do it in the command's handler"),
    Effect.QUEUE: (("match", *LOCAL_SIDES), "do it in a system or a view"),
    Effect.RANDOM: (("match", "sample", *LOCAL_SIDES), "roll in a system"),
    Effect.SECRET: (("referee",), "use `Random`, or roll in a referee"),
}
_SEND_A_COMMAND = "send a command, and do it in the command's handler"
_ANNOUNCE = "`announce` a command, and do it in the command's handler"
_FOR_REFEREES = {
    Effect.RANDOM: "use `SecretRandom`, which the players cannot foresee",
    Effect.LOCAL: "`tell` a player, and do it in a view",
    Effect.MATCH: _ANNOUNCE,
    Effect.QUEUE: _ANNOUNCE,
}


class Breach(NamedTuple):
    """Something forbidden, as in "change `Body.speed`", and the field to point at if any."""

    deed: str
    fix: str
    field: str = ""


def broken_restrictions(function: ir.Function, summary: Summary) -> Iterator[Diagnostic]:
    """Blame each line of a restricted block that draws or changes a world."""
    blamed: dict[int, Diagnostic] = {}
    for restriction in function.restrictions:
        for fact, sites in summary.facts.items():
            match fact:
                case Fact("effect", (Effect.DRAW, _)):
                    deed = "draw"
                case Fact("action", Action(name=name)) if (
                    name != "send" or not restriction.may_send
                ):
                    deed = name
                case _:
                    continue
            for site in (each for each in sites if restriction.span.holds(each.span)):
                what = f"call `{site.via}`, since that would {deed}" if site.via else deed
                message = f"a {restriction.name} cannot {what}"
                blamed[site.span.line] = Diagnostic(site.span, message, "do it afterwards")
    yield from blamed.values()


def unsteady(function: ir.Function, summary: Summary) -> Iterator[Diagnostic]:
    """Blame a call that stands for many, if it does more than make a value."""
    assert function.decl is not None
    if summary.subjects("effect", "action"):
        message = f"{function.decl.traits.steady} cannot roll, print, draw or change a world"
        is_own = not function.decl.home.trusted
        fix = "do that in its caller" if is_own else "test for the key with `in`, and then store it"
        yield Diagnostic(function.decl.node.span if is_own else function.origin, message, fix)


@dataclass
class Rights:
    """The judge of one routine or method."""

    side: Side
    decl: FunctionDecl
    parameters: Sequence[Parameter]
    summary: Summary
    targeted: frozenset[Type] = frozenset()  # Events that some handler needs an entity for.
    selected: frozenset[Type] = frozenset()  # Components that the routine's entity surely has.
    runs_once: bool = False  # It is a start function.

    def problems(self) -> Iterator[Diagnostic]:
        blamed: set[tuple[object, int]] = set()
        for fact, sites in self.summary.facts.items():
            if breach := self._breach(fact):
                for site in sites:
                    span = self._span(site, breach)
                    if (span.source, span.line) not in blamed:
                        blamed.add((span.source, span.line))
                        yield Diagnostic(span, self._message(site, breach), breach.fix)

    def _message(self, site: Site, breach: Breach) -> str:
        who = f"`{self.decl.name}`" if self.side in ("sample", "pure") else SIDES[self.side]
        if site.via:
            return f"{who} cannot call `{site.via}`, since that would {breach.deed}"
        return f"{who} cannot {breach.deed}"

    def _span(self, site: Site, breach: Breach) -> Span:
        """Expressions of the typed program have no spans, so a field is found by its name."""
        if breach.field and not site.via:
            spellings = (breach.field, self.decl.home.language.spell(breach.field))
            nodes = (node for node in walk(self.decl.node.body) if isinstance(node, tree.Attribute))
            spans = [node.span for node in nodes if node.name in spellings]
            if spans:
                return next((span for span in spans if span.line >= site.span.line), spans[0])
        return self.decl.node.span if site.span.source.engine else site.span

    def _spell(self, used: Member) -> str:
        """Name an engine function as the author's language does."""
        owner, dot, member = used.name.rpartition(".")
        return f"`{owner}{dot}{self.decl.home.language.spell_member(member, used.is_called)}`"

    def _breach(self, fact: Fact) -> Breach | None:
        match fact:
            case Fact("write" | "mutate" as verb, Origin() as origin):
                return self._change(origin, verb == "mutate")
            case Fact("read", Origin(root=types.Class() as kind, path=(index, *_))) if (
                "variable" in kind.fields[index].options
            ):
                return self._variable(kind.fields[index])
            case Fact("read", Origin() as origin) if self.side == "heard":
                return self._emptied(origin)
            case Fact("name", types.Field() as field):
                return self._naming(field)
            case Fact("effect", (effect, name)) if effect in EFFECTS:
                sides, fix = EFFECTS[effect]
                fix = _FOR_REFEREES.get(effect, fix) if self.side == "referee" else fix
                return None if self.side in sides else Breach(f"use {self._spell(name)}", fix)
            case Fact("mark", ("access", _, name)) if self.side not in ("view", "sample"):
                return Breach(f"read {self._spell(name)}", "read it in a view, or in `sample`")
            case Fact("mark", ("starts_task", _, _)) if self.side in ("sample", "pure", "referee"):
                return Breach("start a task", "start it in a system, a view or a handler")
            case Fact("mark", ("for_a_frame", _, name)) if self.runs_once and self.side != "match":
                deed = f"use {self._spell(name)} as it starts: the setting lasts for one frame"
                return Breach(deed, "call it in a view, which runs every frame")
            case Fact("action", Action() as action):
                return self._action(action)
            case Fact("reach", (how, kind)):
                return self._reach(how, kind)
        return None

    def _variable(self, field: types.Field) -> Breach | None:
        """Judge the reading of a module variable."""
        if is_local(field.owner) and self.side in ("match", "pure", "referee"):
            deed = f"read `{field.name}`, which local code changes"
            return Breach(deed, "send its value in a command, or change it only in systems")
        if not is_local(field.owner) and self.side in ("local", "pure"):
            return Breach(f"read `{field.name}`, which the match changes", "read it in a view")
        return None

    def _parameter(self, origin: Origin) -> Parameter | None:
        return next((each for each in self.parameters if each.index == origin.root), None)

    def _change(self, origin: Origin, of_cell: bool) -> Breach | None:
        if isinstance(origin.root, str):
            home = "secret" if self.side == "referee" else "singleton"
            fix = f"keep it in a {home}, or change a copy"
            return Breach(f"change `{origin.root}`, a module-level value", fix)
        parameter = self._parameter(origin)
        kind = origin.root if isinstance(origin.root, Type) else None
        kind = parameter.kind if parameter else kind
        if kind is None or (parameter and of_cell and parameter.given == "event"):
            return None
        deed = f"change `{shown_path(kind, origin.path)}`"
        if parameter and parameter.given not in ("component", "singleton"):
            return Breach(f"{deed}, which is read-only", "change a copy")
        if self.side == "referee":
            return _change_by_referee(kind, origin)
        if class_traits(kind).read_only or self._is_previous(kind, parameter):
            return Breach(f"{deed}, which is read-only", "change a copy")
        if self.side == "match" or role_of(kind) in ("event", "input"):
            return None
        if self.side in ("sample", "pure"):
            return Breach(deed, "do it in a view")
        if not is_local(kind) and not roles.is_local_field(kind, origin.path):
            return Breach(
                f"{deed}, which is the match's", f"make the field local, or {_SEND_A_COMMAND}"
            )
        if parameter is None and not is_local(kind) and self._only_by_world(kind):
            return Breach(f"{deed} through `World`", "take the component or a query of it")
        return None

    def _ways_to(self, kind: Type) -> set[str]:
        """List how stored instances of a class can be reached: tenses, or `World` calls."""
        ways: set[str] = {tense for p in self.parameters for row, tense in p.rows if row is kind}
        ways |= {how for how, reached in self.summary.subjects("reach") if reached is kind}
        escaped = (self._parameter(origin) for origin in self.summary.subjects("escape"))
        ways |= {each.tense for each in escaped if each and each.kind is kind}
        return ways - {"has"}

    def _is_previous(self, kind: Type, parameter: Parameter | None) -> bool:
        if parameter:
            return parameter.tense == "previous"
        is_set = any(a.name == "set" and kind in a.kinds for a in self.summary.subjects("action"))
        return self._ways_to(kind) == {"previous"} and not is_set

    def _only_by_world(self, kind: Type) -> bool:
        return self._ways_to(kind) == {"get"}

    def _emptied(self, origin: Origin) -> Breach | None:
        """A handler of a match event is given copies of components without their cells."""
        parameter = self._parameter(origin)
        if parameter is None and isinstance(origin.root, Type):
            escaped = (self._parameter(each) for each in self.summary.subjects("escape"))
            parameter = next((p for p in escaped if p and p.kind is origin.root), None)
        if parameter is None or is_local(parameter.kind):
            return None
        kind = parameter.kind
        if parameter.given not in ("component", "singleton"):
            return None
        if roles.is_local_field(kind, origin.path):
            return None
        if not types.holds_cells(roles.type_at(kind, origin.path)):
            return None
        name = next((field.name for field in roles.fields_along(kind, origin.path)), "")
        deed = f"read `{shown_path(kind, origin.path)}`: its copy has no text or containers"
        return Breach(deed, "put them in the event, or read them in a view", name)

    def _naming(self, field: types.Field) -> Breach | None:
        name = f"`{field.owner.name}.{self.decl.home.language.spell(field.name)}`"
        if field.options.get("local") and self.side not in LOCAL_SIDES:
            return Breach(f"use the local field {name}", "use it in a view", field.name)
        if field.options.get("access") and self.side == "match":
            fix = "put what the match needs in the input, from `sample`"
            return Breach(f"read {name}, which is in this machine's window", fix, field.name)
        return None

    def _reach(self, how: str, kind: Type) -> Breach | None:
        if how == "previous" and self.side != "match":
            return Breach(f"read the previous `{kind}`", "read it in a system")
        if how == "shader" and role_of(kind) in roles.ON_ENTITIES and kind not in self.selected:
            deed = f"draw with a shader that takes `{kind}`, which the view does not"
            return Breach(deed, f"give the view a `{kind}` parameter")
        if class_traits(kind).secret:
            return Breach(f"use `{kind}`, which is secret", DISCLOSE)
        if how == "variables":
            return None  # Each read is judged, so that the message can name the variable.
        if is_local(kind) and self.side in ("match", "referee"):
            return Breach(f"use the local `{kind}`", "send its value in a command")
        if not is_local(kind) and self.side == "local":
            return Breach(f"use the match's `{kind}`", "read it in a view")
        return None

    def _action(self, action: Action) -> Breach | None:
        subjects = [*action.kinds, *filter(None, [action.target])]
        local = any(map(is_local, subjects))
        operation = self.decl.home.language.spell_member(action.name, True)
        deed = f"use `{operation}`" + "".join(f" with `{kind}`" for kind in action.kinds[:1])
        is_command = action.name == "send" and any(class_traits(k).command for k in action.kinds)
        if action.name in ("announce", "tell") or self.side == "referee":
            return self._disclosure(action, deed)
        if self.side in ("sample", "pure"):
            return Breach(deed, "do it in a system or a view")
        if action.name == "local spawn":
            deed = "use `local Spawn`, which changes local state"
            return (
                Breach(deed, "do it in a local handler") if self.side not in LOCAL_SIDES else None
            )
        if self.side == "match" and any(class_traits(kind).secret for kind in action.kinds):
            return Breach(f"{deed}, which is secret", "send an event, and handle it in a referee")
        if any(is_local(kind) != local for kind in subjects):
            return Breach(
                f"{deed} on a `{action.target}`, which is of the other world",
                "use an entity of the same world",
            )
        if local and self.side == "match":
            return Breach(f"{deed}, which changes local state", "do it in a local handler")
        if not local and self.side != "match" and not is_command:
            return Breach(f"{deed}, which changes the match", _SEND_A_COMMAND)
        if action.name == "snap" and local:
            return Breach(f"{deed}: local state is never blended", "remove the call")
        return self._sending(action, deed) if action.name == "send" else None

    def _sending(self, action: Action, deed: str) -> Breach | None:
        if action.kinds and class_traits(action.kinds[0]).built_in:
            return Breach(f"{deed}: only the engine sends it", "send an event of your own")
        if not action.target and self.targeted & set(action.kinds):
            return Breach(f"{deed} and no entity: a handler needs one", "send it to an entity")
        return None

    def _disclosure(self, action: Action, deed: str) -> Breach | None:
        """Judge what only a referee may do, which is all that it may do to a world."""
        if self.side != "referee":
            return Breach(deed, "do it in a referee")
        if action.name == "tell":
            return None
        if action.name != "announce":
            return Breach(f"{deed}: it only reads the match", _ANNOUNCE)
        if any(class_traits(kind).secret for kind in action.kinds):
            return Breach(f"{deed}, which is secret", "announce another command")
        if any(map(is_local, action.kinds)):
            return Breach(f"{deed}, which is local", "announce an event of the match")
        return self._sending(action, deed)


def _change_by_referee(kind: Type, origin: Origin) -> Breach | None:
    """It is given no private singleton, so one that it changes is its own, to be told."""
    if class_traits(kind).secret or class_traits(kind).private or role_of(kind) == "event":
        return None
    field = next(roles.fields_along(kind, origin.path), None)
    if field and "variable" in field.options:
        return Breach(f"change `{field.name}`, which other code can read", "keep it in a secret")
    return Breach(f"change `{shown_path(kind, origin.path)}`, which is not secret", _ANNOUNCE)
