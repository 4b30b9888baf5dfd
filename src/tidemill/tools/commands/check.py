"""`tidemill check`: report every mistake in a game, without playing it."""

from tidemill.tools.options.arguments import Options, Parser, add_game


def add_arguments(parser: Parser) -> None:
    add_game(parser)


def main(options: Options) -> int:
    from tidemill.tools.game_loading import load_game

    load_game(options)
    return 0
