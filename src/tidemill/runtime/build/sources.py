"""Finding a game's files, and importing a Python game apart from every other."""

import ast
import importlib.machinery
import importlib.util
import io
import linecache
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from inspect import CO_OPTIMIZED
from types import CodeType, FrameType, ModuleType
from typing import Any, TypeVar

from tidemill._home import EXAMPLES, is_tidemills
from tidemill._tracing import PAUSABLE
from tidemill.compiler.frontend.files import open_source
from tidemill.compiler.frontend.python.capture import text_of
from tidemill.compiler.frontend.python.libraries import is_installed
from tidemill.compiler.frontend.python.statements import statements_with
from tidemill.compiler.syntax.diagnostics import CompileError, Diagnostic, did_you_mean
from tidemill.compiler.syntax.habits import instead_of
from tidemill.compiler.syntax.limits import LARGEST_FILE, PACKAGE_LIST, TOO_LARGE
from tidemill.compiler.syntax.source import Source, Span
from tidemill.engine.world.api.declare import REGISTER, Declared
from tidemill.runtime.build.engine_systems import systems_for_python
from tidemill.runtime.build.float_mode import in_standard_mode

T = TypeVar("T")
SOURCE_SUFFIXES = (".py", ".tide", ".tprefab", PACKAGE_LIST)
LARGE_GAME = 12_000  # Bytes of source, which take LLVM about half a second to optimise.
_codes: dict[str, tuple[bytes, CodeType]] = {}


@dataclass
class Sources:
    """A game before it is compiled. A Tide game has no modules."""

    folder: str
    files: list[str]  # The main one first, or Tide's in default order and then its packages'.
    modules: list[ModuleType] = field(default_factory=list)
    declared: list[Declared] = field(default_factory=list)
    prefabs: list[str] = field(default_factory=list)  # A Tide game's. See `Request.prefabs`.
    # Where each function that the top level called starts, if that was noted.
    called: set[tuple[str, int]] | None = None
    # The modules' names, in the order in which they finished running.
    finished: list[str] = field(default_factory=list)

    @property
    def size(self) -> int:
        """The bytes in its files."""
        return sum(map(os.path.getsize, filter(os.path.isfile, self.files)))

    @property
    def names_prefabs(self) -> bool:
        return any(entry.kind == "prefab" for entry in self.declared)


@in_standard_mode
def find_sources(source: "str | os.PathLike[str] | ModuleType", most_calls: float = 0) -> Sources:
    """Find a Tide game's files, or import a Python game. Any problem is a `CompileError`.

    Noting what a top level calls slows it down, so that stops past `most_calls` of its own code.
    """
    if isinstance(source, ModuleType):
        return _gathered(source)
    path = folder = os.path.abspath(source)
    if os.path.isdir(folder):
        path = os.path.join(folder, "main.py")
        if not os.path.isfile(path):
            if files := tide_files(folder):
                return Sources(folder, files + package_files(folder), prefabs=prefab_files(folder))
            raise _refusal(folder, "this folder has no main.py and no .tide files", "name a game")
    elif not os.path.isfile(path):
        parent, name = os.path.split(path)
        nearby = os.listdir(parent) if os.path.isdir(parent) else []
        raise _refusal(path, "there is no such file", did_you_mean(name, nearby, "check the path"))
    if path.lower().endswith(".tide"):
        folder = os.path.dirname(path)
        files = [path, *package_files(folder)]
        return Sources(folder, files, prefabs=prefab_files(folder, deep=False))
    if not path.lower().endswith(".py"):
        raise _refusal(path, "this is not a game", "name a .py file, a .tide file or a folder")
    sources, called = noting_calls(lambda: _imported(path), most_calls)
    sources.called = called if all(map(is_game_file, sources.files)) else None
    return sources


def noting_calls(work: Callable[[], T], most_calls: float) -> tuple[T, set[tuple[str, int]] | None]:
    """Do some work, and say where each of the game's functions that it called starts, if known."""
    if not most_calls or sys.gettrace():  # A debugger may have the hook.
        return work(), None
    called: set[tuple[str, int]] = set()
    is_games = cache(is_game_file)

    def note(frame: FrameType, event: str, argument: object) -> None:
        nonlocal most_calls
        code = frame.f_code
        if is_games(code.co_filename) and _is_function(code):
            called.add((code.co_filename, code.co_firstlineno))
            if (most_calls := most_calls - 1) < 0:
                sys.settrace(None)

    PAUSABLE.add(note)
    sys.settrace(note)
    try:
        result = work()
    finally:
        if is_whole := sys.gettrace() is note:
            sys.settrace(None)
    return result, called if is_whole else None


def _is_function(code: CodeType) -> bool:
    """Tell a function's body from a module's or a class's, and from the head of a definition."""
    is_head = code.co_name.startswith(("__annotate__", "<generic parameters"))
    return bool(code.co_flags & CO_OPTIMIZED) and not is_head


def _refusal(path: str, message: str, fix: str) -> CompileError:
    return CompileError([Diagnostic(Span(Source(path, ""), 1, 0, 1, 0), message, fix)])


def tide_files(folder: str) -> list[str]:
    """List a folder's Tide files, in default order."""
    return _files_under(folder, ".tide")


def package_files(folder: str) -> list[str]:
    """List a game's `tide.packages`, and the files of each package that it may use."""
    if not os.path.isfile(first := os.path.join(folder, PACKAGE_LIST)):
        return []
    from tidemill.compiler.frontend.tide.packages import possible_listings

    listings = possible_listings(first, read_text)
    folders = map(os.path.dirname, listings[1:])
    return listings + [path for each in folders for path in tide_files(each) + prefab_files(each)]


def _is_part(parent: str, name: str) -> bool:
    return not name.startswith(".") and not os.path.isfile(os.path.join(parent, name, PACKAGE_LIST))


def _files_under(folder: str, suffix: str, deep: bool = True) -> list[str]:
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if deep and _is_part(parent, name)]
        found += [os.path.join(parent, name) for name in names if name.lower().endswith(suffix)]
    return sorted(found, key=lambda path: os.fsencode(path.replace(os.sep, "/")))


def prefab_files(folder: str, deep: bool = True) -> list[str]:
    """List the prefab files under a folder, or else only those in it."""
    return _files_under(folder, ".tprefab", deep)


def is_game_file(path: object) -> bool:
    """Say whether a file could belong to a game, and not to a library or the engine."""
    if not isinstance(path, str) or not path.endswith(".py") or is_tidemills(path):
        return False
    if path.startswith(EXAMPLES):
        return True
    return f"{os.sep}site-packages{os.sep}" not in path and not path.startswith(_standard_library())


def _standard_library() -> str:
    return os.path.dirname(os.__file__) + os.sep


class _FreshLoader(importlib.machinery.SourceFileLoader):
    """Skips bytecode, which can miss a quick edit, and keeps the text for the compiler."""

    def get_code(self, fullname: str) -> CodeType:
        data = _source_bytes(self.path)
        try:
            code = _compiled(data, self.path)
        except (RecursionError, MemoryError):  # CPython's parser gives either, with no line.
            fix = "split its longest expression or chain of `elif`"
            raise _refusal(self.path, "this file nests too deeply for Python", fix) from None
        _keep_text(self.path, data)
        return code


def _compiled(data: bytes, path: str) -> CodeType:
    """A live run imports its unedited modules again and again, so each one's last code is kept."""
    if path not in _codes or _codes[path][0] != data:
        _codes[path] = data, compile(data, path, "exec", dont_inherit=True)
    return _codes[path][1]


def _source_bytes(path: str) -> bytes:
    if os.path.getsize(path) > LARGEST_FILE:
        raise _refusal(path, *TOO_LARGE)
    with open_source(path) as file:
        return file.read()


def _keep_text(path: str, data: bytes) -> str:
    lines = [f"{line}\n" for line in importlib.util.decode_source(data).split("\n")]
    linecache.cache[path] = (len(data), None, lines, path)
    return "".join(lines)


def reread(path: str) -> str:
    """Give the compiler and tracebacks a module's newest text, without running it."""
    return _keep_text(path, _source_bytes(path))


class _FreshFinder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name.partition(".")[0] in (*sys.builtin_module_names, "tidemill"):
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path, target)
        if spec and spec.origin and is_game_file(spec.origin):
            spec.loader = _FreshLoader(name, spec.origin)
            return spec
        return None


def _is_under(module: ModuleType, folder: str) -> bool:
    values = getattr(module, "__dict__", {})
    if path := values.get("__file__"):
        return is_game_file(path) and path.startswith(os.path.join(folder, ""))
    return any(os.path.dirname(each) == folder for each in values.get("__path__", ()))


@contextmanager
def _apart(folder: str) -> Iterator[None]:
    """Import a folder's modules afresh meanwhile, and forget them afterwards."""

    def take_out() -> dict[str, ModuleType]:
        names = [
            n for n, m in list(sys.modules.items()) if n != "__main__" and _is_under(m, folder)
        ]
        return {name: sys.modules.pop(name) for name in names}

    hidden, finder = take_out(), _FreshFinder()
    sys.path.insert(0, folder)
    sys.path_importer_cache.pop(folder, None)
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        sys.path.remove(folder)
        take_out()
        sys.modules.update(hidden)


@contextmanager
def installed(modules: Sequence[ModuleType]) -> Iterator[None]:
    """Put a game's modules in `sys.modules` meanwhile, for what looks its classes up there."""
    before = {module.__name__: sys.modules.get(module.__name__) for module in modules}
    sys.modules.update({module.__name__: module for module in modules})
    try:
        yield
    finally:
        for name, module in before.items():
            sys.modules.pop(name, None)
            sys.modules.update({name: module} if module else {})


def _imported(path: str) -> Sources:
    folder, name = os.path.dirname(path), os.path.splitext(os.path.basename(path))[0]
    with _apart(folder):
        if name in sys.modules or name in sys.stdlib_module_names or not name.isidentifier():
            name = "__game__"
        loader = _FreshLoader(name, path)
        spec = importlib.util.spec_from_file_location(name, path, loader=loader)
        assert spec
        module = importlib.util.module_from_spec(spec)
        with installed([module]):
            try:
                loader.exec_module(module)
            except CompileError:
                raise
            except (Exception, SystemExit) as error:
                raise CompileError([_import_problem(error, path)]) from None
            sources = _gathered(module)
            # The import system moves each module to the end of `sys.modules` once it has run.
            imported = {each.__name__ for each in sources.modules[1:]}
            sources.finished = [*filter(imported.__contains__, sys.modules), name]
            return sources


def _import_problem(error: BaseException, main: str) -> Diagnostic:
    """Blame what the top level raised on the innermost line that is the game's."""
    message, fix = f"{type(error).__name__}: {error}", ""
    place = (main, 1, 0, 0)
    frames = traceback.extract_tb(error.__traceback__)
    for frame in frames:
        if frame.filename == main or is_game_file(frame.filename):
            start = frame.colno or 0
            end = frame.end_colno if frame.end_lineno == frame.lineno else None
            place = (frame.filename, frame.lineno or 1, start, end or start)
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        message, start = error.msg, max((error.offset or 1) - 1, 0)
        place = (error.filename, error.lineno, start, max((error.end_offset or 0) - 1, start))
    elif isinstance(error, ImportError) and error.name == "tidemill":
        import tidemill

        missing = str(error).split("'")[1]
        message, fix = f"`tidemill` has no `{missing}`", did_you_mean(missing, dir(tidemill))
    elif isinstance(error, SystemExit):
        message, fix = "the game's top level exits", 'move that under `if __name__ == "__main__":`'
    elif isinstance(error, ModuleNotFoundError):
        message, fix = f"there is no module `{error.name}`", "install it, or put it beside the game"
    elif isinstance(error, NameError) and error.name:
        message, fix = f"`{error.name}` is not defined", "import it, or define it above this line"
    elif isinstance(error, AttributeError) and error.name:
        owner = error.obj if isinstance(error.obj, type) else type(error.obj)
        if owner.__module__.startswith("tidemill.engine."):
            members = (each for each in dir(error.obj) if not each.startswith("_"))
            message = f"`{owner.__name__}` has no `{error.name}`"
            fix = instead_of(owner.__name__, error.name, members)
    elif type(error).__name__ == "AssetError":
        message = str(error)
    if isinstance(error, SyntaxError) and re.search("'utf-8' codec|null bytes", message):
        message, fix = "this file is not UTF-8", "save it as UTF-8"
    path, line, start, end = place
    return Diagnostic(Span(Source(path, read_text(path)), line, start, line, end), message, fix)


def read_text(path: str) -> str:
    """Return a source file's text, or none if it cannot be read."""
    try:
        with io.TextIOWrapper(open_source(path), "utf-8-sig", "replace") as file:
            return file.read()
    except OSError:
        return ""


def _imports_of(module: ModuleType) -> Iterator[str]:
    """List the modules that a module's top level may have imported, or taken something from."""
    for value in vars(module).values():
        name = value.__name__ if isinstance(value, ModuleType) else _home_of(value)
        yield from [name] if isinstance(name, str) else []
    text = text_of(getattr(module, "__file__", None) or "")
    pending: list[Any] = statements_with("import", text)
    for node in pending:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            relative = "." * node.level + (node.module or "")
            name = importlib.util.resolve_name(relative, module.__package__ or "__main__")
            yield from (name, *(f"{name}.{alias.name}" for alias in node.names))
        elif isinstance(node, ast.If | ast.Try | ast.With):
            pending += [*node.body, *getattr(node, "orelse", ())]


def _home_of(value: object) -> object:
    return getattr(value, "__module__", None) if callable(value) else type(value).__module__


def _gathered(main: ModuleType) -> Sources:
    """Find the game's own modules, and any library's that declare something."""
    modules = [main]
    for module in modules:
        for name in _imports_of(module):
            found = sys.modules.get(name)
            if found is not None and found not in modules and name != "__main__":
                is_own = is_game_file(vars(found).get("__file__")) and not is_installed(name)
                if is_own or REGISTER in vars(found):
                    modules.append(found)
    files = [os.path.abspath(path) for m in modules if (path := vars(m).get("__file__"))]
    declared = sorted(entry for module in modules for entry in _current(module))
    declared += systems_for_python(modules)
    has_file = vars(main).get("__file__")
    return Sources(os.path.dirname(files[0]) if has_file else os.getcwd(), files, modules, declared)


def _current(module: ModuleType) -> list[Declared]:
    """Leave out what a reload, or running a notebook's cell again, has replaced."""
    newest: dict[object, Declared] = {}
    for entry in vars(module).get(REGISTER, ()):
        name = getattr(entry.target, "__qualname__", None) or tuple(entry.options)
        name = (entry.target,) if entry.kind == "prefab" else name
        line = entry.line if vars(module).get("__file__") else 0
        newest[entry.order if "<locals>" in name else (entry.kind, name, line)] = entry
    return list(newest.values())
