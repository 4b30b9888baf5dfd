"""`tidemill lsp`: the language server, which an editor starts and talks to over stdio."""

from importlib.util import find_spec

from tidemill.runtime.hints import command_line
from tidemill.runtime.problems import Problem
from tidemill.tools.options.arguments import Options, Parser


def add_arguments(parser: Parser) -> None:
    """Add nothing, since the command has no arguments."""


def main(options: Options) -> int:
    if find_spec("pygls") is None:
        install = command_line("pip", "install", "tidemill[lsp]")
        raise Problem(f"the language server needs the extra `lsp`; run `{install}`")
    from tidemill.tools.lsp.server import serve

    serve()
    return 0
