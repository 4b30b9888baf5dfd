"""`tidemill version`."""

from tidemill.tools.options.arguments import Options, Parser


def add_arguments(parser: Parser) -> None:
    """Add nothing, since the command has no arguments."""


def main(options: Options) -> int:
    from importlib.metadata import version

    print(f"tidemill {version('tidemill')}")
    return 0
