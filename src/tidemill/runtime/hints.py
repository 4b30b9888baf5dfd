"""Commands for the user to paste into a shell: cmd.exe on Windows, and a POSIX shell elsewhere."""

import os
import re
import sys

# Quotes do not hide these from cmd.exe, so they go outside, after a caret.
_ESCAPES = {"%": "^%", '"': r'\^"'}


def command_line(program: str, *arguments: str | os.PathLike[str]) -> str:
    """Return a command that runs one of this Python's programs, such as `tidemill` or `pip`.

    The bare name is given only if the shell would find this Python's program by it.
    """
    import shlex
    import shutil
    import sysconfig

    found = shutil.which(program)
    is_ours = found and _real(os.path.dirname(found)) == _real(sysconfig.get_path("scripts"))
    start = [program] if is_ours else [sys.executable, "-m", program]
    quote = quote_for_cmd if sys.platform == "win32" else shlex.quote
    return " ".join(quote(os.fspath(word)) for word in (*start, *arguments))


def quote_for_cmd(word: str) -> str:
    """Quote a word that cmd.exe reads first, and then the C runtime of the program it starts."""
    if re.fullmatch(r"[\w+./:\\-]+", word):
        return word
    return "".join(map(_quote_part, re.findall(r'[%"]|[^%"]+', word) or [""]))


def _quote_part(part: str) -> str:
    if part in _ESCAPES:
        return _ESCAPES[part]
    # Backslashes are doubled before the closing quote, which they would otherwise escape.
    return '"' + re.sub(r"(\\+)\Z", r"\1\1", part) + '"'


def _real(folder: str) -> str:
    return os.path.normcase(os.path.realpath(folder))
