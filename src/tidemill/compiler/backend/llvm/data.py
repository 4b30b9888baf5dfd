"""Constant data: captured cells, and the `TypeInfo` of each type."""

import zlib
from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from typing import NamedTuple

from tidemill.compiler.backend.image.planning import listing_symbol, root_symbols, types_in_image
from tidemill.compiler.backend.llvm.spelling import digest_of, global_name, number, quoted, spell
from tidemill.compiler.backend.llvm.text import Definition
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.checked import Checked, type_key
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.reflection import kind_of
from tidemill.compiler.ir.types import Type
from tidemill.engine.core.memory import cells
from tidemill.engine.core.primitives.reflect import Kind

_AS_TUPLES = types.Closure | types.Generator  # Each is stored as the values that it carries.


class Piece(NamedTuple):
    offset: int
    size: int
    type: str
    value: str


class DataWriter:
    """Writes each global once, on first use, and names it after what it holds.

    Equal cells are told apart by the top-level values that they are part of. So a name does not
    depend on what else has been written, and a part of a game finds the whole game's cells.
    """

    def __init__(
        self,
        checked: Checked,
        definitions: dict[str, Definition],
        name_of: Callable[[ir.Function], str],
    ) -> None:
        self.checked = checked
        self.layout = checked.layout
        self.name_of = name_of
        self.definitions = definitions
        self.restored: list[tuple[ir.Function, str]] = []  # To run at load, in this order.
        self._instances: dict[Type, list[str]] = {}  # The constants of each class.
        self._names: dict[object, str] = {}
        self._namesakes: Counter[str] = Counter()
        self._begun: set[ir.Data] = set()
        self._owner = ""  # The label of the innermost constant being written that has one.
        self._roots = root_symbols(checked)
        self._in_image = types_in_image(checked) if checked.listings is None else []
        self._listed = checked.listings or set(map(listing_symbol, self._in_image))
        self.imported: dict[str, None] = {}  # The symbols that the data image must provide.

    def resume(self, checked: Checked) -> None:
        """Go on with another part of the same program."""
        self.checked = checked
        self._roots |= root_symbols(checked)

    def forget(self, is_stale: Callable[[Type], bool]) -> None:
        """Drop the descriptions and the constants of some types, and give up their names."""
        for key in list(self._names):
            subject = key[0] if isinstance(key, tuple) else key
            kind = subject.type if isinstance(subject, ir.Data) else subject
            if isinstance(kind, Type) and is_stale(kind):
                name = self._names.pop(key)
                self.definitions.pop(name, None)
                if self._namesakes[stem := name.removesuffix('1"')] == 1:
                    del self._namesakes[stem]
        self._instances = {k: each for k, each in self._instances.items() if not is_stale(k)}
        self._begun = {each for each in self._begun if not is_stale(each.type)}
        self.restored = [each for each in self.restored if each[1] in self.definitions]

    def _import(self, symbol: str) -> str:
        self.imported[symbol] = None
        return global_name(symbol)

    def image_types(self) -> str | None:
        """Return a table of each type that the image holds, and of its constants in code."""
        pairs = (
            (self.info(kind), self._names.get((kind, "constants"), "null"))
            if isinstance(kind, types.Class) and types.is_cell(kind)
            else ("null", "null")
            for kind in self._in_image
        )
        return self._list("ptr", [address for pair in pairs for address in pair])

    def constant(self, value: ir.Expr) -> str | None:
        """Write a value as an LLVM constant, if it is one."""
        match value:
            case ir.Const():
                return number(value.type, value.value)
            case ir.Make():
                parts = []
                for part in value.parts:
                    if (text := self.constant(part)) is None:
                        return None
                    parts.append(f"{spell(part.type)} {text}")
                if isinstance(value.type, types.Lanes | types.Fixed):
                    return ("<%s>" if isinstance(value.type, types.Lanes) else "[%s]") % ", ".join(
                        parts
                    )
                return "{" + ", ".join(parts) + "}"
            case ir.Data():
                return self.cell(value)
            case ir.InfoOf():
                return self.info(value.subject)
            case ir.CodeOf():
                return self.name_of(value.function)
            case ir.Prim(operation=Op.RETYPE):
                return self.constant(value.operands[0])
            case _:
                return None

    def _name(self, key: object, description: str) -> str:
        if key not in self._names:
            self._namesakes[stem := f'@"d{digest_of(description)}'] += 1
            self._names[key] = f'{stem}{self._namesakes[stem]}"'
        return self._names[key]

    def plain(self, kind: str, value: str) -> str:
        """Return the address of a constant that has no identity."""
        if (kind, value) not in self._names:
            body = f"unnamed_addr constant {kind} {value}"
            self.definitions[self._name((kind, value), body)] = Definition("", body)
        return self._names[kind, value]

    def string(self, text: str) -> str:
        data = text.encode(errors="replace") + b"\0"
        return self.plain(f"[{len(data)} x i8]", "c" + quoted(data))

    def _define(
        self, name: str, pieces: Iterable[Piece], size: int, writable: bool = False
    ) -> None:
        kinds, values, end = [], [], 0
        for piece in (*pieces, Piece(size, 0, "{}", "zeroinitializer")):
            if piece.offset > end:
                kinds.append(f"[{piece.offset - end} x i8]")
                values.append(f"{kinds[-1]} zeroinitializer")
            kinds.append(piece.type)
            values.append(f"{piece.type} {piece.value}")
            end = piece.offset + piece.size
        storage = "global" if writable else "constant"
        kind, value = ("<{" + ", ".join(parts) + "}>" for parts in (kinds, values))
        self.definitions[name] = Definition("", f"{storage} {kind} {value}, align 8", "unique")

    def _piece(self, offset: int, kind: Type, value: str | None) -> Piece:
        assert value is not None
        return Piece(offset, self.layout.size(kind), spell(kind), value)

    def cell(self, data: ir.Data, writable: bool = False) -> str:
        kind, pointer = data.type, self.layout.pointer_size
        if data in self._roots:
            return self._import(self._roots[data])
        if data in self._begun:
            return self._name(data, kind.symbol + data.label)  # It is new only if it holds itself.
        self._begun.add(data)
        if data.fill:
            data.fill()
        assert isinstance(kind, types.Class)
        outer, self._owner = self._owner, data.label or self._owner
        rebuilt = kind in self.checked.restorers and any(
            f.options.get("transient") for f in kind.fields
        )
        for child in ir.walk(data.fields) if rebuilt else ():
            if isinstance(child, ir.Data):
                self.cell(child, writable=True)
        packing = self.layout.instance(kind)
        pieces = [Piece(0, pointer, "ptr", self.info(kind))]
        for offset, field in zip(packing.offsets, data.fields):
            pieces.append(self._piece(offset, field.type, self.constant(field)))
        if isinstance(data.items, bytes):
            size = len(data.items)
            pieces.append(Piece(packing.size, size, f"[{size} x i8]", "c" + quoted(data.items)))
        else:
            items = ir.Make(types.fixed_of(kind.arguments[0], len(data.items)), data.items)
            pieces.append(self._piece(packing.size, items.type, self.constant(items)))
        contents, owner, self._owner = " ".join(p.value for p in pieces), self._owner, outer
        if kind.traits.text:  # Equal texts are one cell.
            name = self._names[data] = self._name((kind, contents), contents)
        else:
            name = self._name(data, f"{contents} {owner}".rstrip())
        pieces[1:1] = [
            Piece(pointer, 4, "i32", str(cells.GUARDED | cells.CONSTANT)),
            Piece(pointer + 4, 4, "i32", str(zlib.crc32(name.encode()) % 0x7FFFFFFF + 1)),
        ]
        end = pieces[-1].offset + pieces[-1].size
        self._define(name, pieces, end + -end % 8, (writable or rebuilt) and not kind.traits.text)
        if kind in self._instances:
            self._instances[kind].append(name)
        if rebuilt:
            self.restored.append((self.checked.restorers[kind], name))
        return name

    def _record(self, kind: types.Class, values: dict[str, object], start: int = 0) -> list[Piece]:
        """Lay out one of the engine's records from those of its fields that are not zero."""
        return [
            self._piece(
                start + offset,
                field.type,
                value if isinstance(value, str) else number(field.type, value),
            )
            for offset, field in zip(self.layout.of(kind).offsets, kind.fields)
            if (value := values.get(field.name))
        ]

    def _list(self, item: str, values: Sequence[object]) -> str | None:
        listed = ", ".join(f"{item} {value}" for value in values)
        return self.plain(f"[{len(values)} x {item}]", f"[{listed}]") if values else None

    def info(self, kind: Type) -> str:
        if kind in self._names:
            return self._names[kind]
        name = self._name(kind, f"type {kind.symbol}")
        layout, record = self.layout, self.checked.type_info
        parts, refs = self._parts(kind), list(layout.cell_offsets(kind))
        values: dict[str, object] = {
            "key": type_key(kind),
            "name": self.string(kind.name),
            "kind": Kind.TUPLE if isinstance(kind, _AS_TUPLES) else kind_of(kind),
            "size": layout.size(kind),
        }
        if isinstance(kind, types.Class | types.Enum):
            values["declared"] = self.string(kind.decl.symbol)
            values["container"] = kind.decl.traits.container
        if isinstance(kind, types.Enum):
            values["is_flag"] = kind.decl.traits.flag
        elif isinstance(kind, types.Class):
            values["is_nominal"] = kind.decl.home.trusted and not kind.decl.traits.vector
        item = kind.nullable if isinstance(kind, types.Union) else None
        if isinstance(kind, types.Class) and types.is_cell(kind):
            packing, variants = layout.instance(kind), self.checked.subclasses[kind]
            refs = [
                offset
                for field, start in zip(kind.fields, packing.offsets)
                for offset in layout.cell_offsets(field.type, start)
            ]
            restorer = self.checked.restorers.get(kind)
            values |= {
                "cell_size": packing.size,
                "base": kind.shape.base and self.info(kind.shape.base),
                "variant_count": len(variants),
                "variants": self._list("ptr", [self.info(each) for each in variants]),
                "restored": restorer and self.name_of(restorer),
            }
            values["item"] = kind.decl.traits.array and self.info(kind.arguments[0])
            if not values["item"]:
                self._instances[kind] = []
                values["constants"] = self._name((kind, "constants"), f"constants of {name}")
                if self._listed and listing_symbol(kind) in self._listed:
                    values["constants"] = self._import(listing_symbol(kind))
        elif isinstance(kind, types.Fixed):
            values |= {"count": kind.count, "item": self.info(kind.item)}
        elif item and types.is_cell(item):
            values["item"] = self.info(item)
        values |= {
            "refs": self._list("i32", refs),
            "ref_count": len(refs),
            "part_count": len(parts),
        }
        if parts:
            part_type = next(f.type for f in record.fields if f.name == "parts")
            assert isinstance(part_type, types.Pointer) and isinstance(
                part_type.target, types.Class
            )
            size = layout.size(part_type.target)
            pieces = (self._record(part_type.target, p, i * size) for i, p in enumerate(parts))
            values["parts"] = table = self._name((kind, "parts"), f"parts of {name}")
            self._define(table, [piece for each in pieces for piece in each], size * len(parts))
        self._define(name, self._record(record, values), layout.size(record))
        return name

    def cells(self) -> dict[ir.Data, str]:
        return {key: name for key, name in self._names.items() if isinstance(key, ir.Data)}

    def descriptions(self, symbols: Container[str]) -> list[str]:
        """Name what has been written to describe some types."""
        kinds = [each for each in self._names if isinstance(each, Type) and each.symbol in symbols]
        keys = (*kinds, *((kind, "parts") for kind in kinds))
        return [self._names[key] for key in keys if key in self._names]

    def finish(self) -> None:
        """List the constants of each class, once no more will be asked for."""
        for kind, cells_of_kind in self._instances.items():
            listed = ", ".join(f"ptr {cell}" for cell in (*cells_of_kind, "null"))
            table = f"[{len(cells_of_kind) + 1} x ptr] [{listed}]"
            self.definitions[self._names[kind, "constants"]] = Definition("", f"constant {table}")

    def _parts(self, kind: Type) -> list[dict[str, object]]:
        def part(name: str, of: Type, offset: int, transient: object = False) -> dict[str, object]:
            return {
                "name": self.string(name),
                "info": self.info(of),
                "offset": offset,
                "transient": bool(transient),
            }

        def default(field: types.Field) -> dict[str, object]:
            needs, writer = self.checked.needs.get(field, 0), self.checked.defaults.get(field)
            name = "late_default" if needs else "default"
            return {"needs": int(needs), name: writer and self.name_of(writer)}

        match kind:
            case types.Enum():
                return [
                    {"name": self.string(n), "offset": at} for n, at in kind.decl.numbers.items()
                ]
            case types.Class() if types.is_cell(kind) or not kind.by_address:
                packing = self.layout.instance(kind) if kind.by_address else self.layout.of(kind)
                pairs = zip(kind.fields, packing.offsets)
                return [
                    part(f.name, f.type, at, f.options.get("transient"))
                    | default(f)
                    | {
                        "may_be_unset": (kind, f) in self.checked.unset,
                        "former_names": (names := f.options.get("was"))
                        and self.string("".join(f"{name}\0" for name in names)),
                    }
                    for f, at in pairs
                ]
            case types.Tuple() | types.Closure() | types.Generator():
                places = enumerate(zip(kind.parts, self.layout.of(kind).offsets))
                return [part(str(index), item, at) for index, (item, at) in places]
            case types.Union(nullable=None):
                return [
                    part(m.name, m, at)
                    for m, at in zip(kind.members, self.layout.of(kind).offsets[1:])
                ]
            case _:
                return []
