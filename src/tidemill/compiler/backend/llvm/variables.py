"""A function's variables. One that is assigned only once is the value that it was given.

Most are: parameters, and the temporaries of the checker and the passes. Their loads and stores
would be a third of the text, and LLVM would only parse them to take them out again.
"""

from tidemill.compiler.backend.llvm.globals import Globals
from tidemill.compiler.backend.llvm.memory import LARGEST_IN_REGISTERS, Place
from tidemill.compiler.backend.llvm.roots import Roots
from tidemill.compiler.backend.llvm.spelling import spell
from tidemill.compiler.ir import nodes as ir, types


class Variables(Roots):
    def __init__(self, module: Globals, function: ir.Function) -> None:
        super().__init__(module, function)
        self._slots: dict[ir.Local, Place] = {}
        self._unchanging = set() if self.spills else _assigned_once(function)
        # The line that is left empty for each store, in case something needs the slot after all.
        self._put_off: dict[ir.Local, list[tuple[int, str]]] = {}

    def variable(self, local: ir.Local) -> Place:
        if (place := self._slots.get(local)) is None:
            place = self._slots[local] = Place(local.type, self.allocate(local.type), private=True)
            for line, value in self._put_off.pop(local, ()):
                self.lines[line] = f"store {spell(local.type)} {value}, ptr {place.base}"
        if self.spills:
            self.use_slot(place.base, local.type)
        return place

    def set_variable(self, local: ir.Local, value: str) -> None:
        if local in self._unchanging and self.layout.size(local.type) <= LARGEST_IN_REGISTERS:
            self.known[local] = value
            if local not in self._slots:
                self.emit("")
                self._put_off.setdefault(local, []).append((len(self.lines) - 1, value))
                return
        self.store(self.variable(local), value)


def _assigned_once(function: ir.Function) -> set[ir.Local]:
    """Find the variables that are set whole in one place, and whose address is never taken."""
    assigned = set(function.parameters)
    changed = {_holder(each.place) for each in function.nodes_of(ir.AddressOf)}
    for each in function.nodes_of(ir.Assign):
        if type(place := each.place) is ir.Local and place not in assigned:
            assigned.add(place)
        else:
            changed.add(_holder(place))
    return assigned - changed


def _holder(place: ir.Expr) -> ir.Expr:
    """Return the outermost value that holds a place inline."""
    if isinstance(place, ir.Then):
        return _holder(place.value)
    if isinstance(place, (ir.Field, ir.Element)) and not types.is_address(place.owner.type):
        return _holder(place.owner)
    return place
