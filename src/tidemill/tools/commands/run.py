"""`tidemill run`: play a game."""

from tidemill.tools.options.arguments import Options, Parser, add_game
from tidemill.tools.options.play_flags import add_play_flags


def add_arguments(parser: Parser) -> None:
    add_game(parser)
    add_play_flags(parser)
    parser.add_argument(
        "--web",
        action="store_true",
        help="serve the game to a browser on this machine, and rebuild it on each save",
    )


def main(options: Options) -> int:
    if options.web:
        from tidemill.tools.web.serving import serve

        return serve(options)
    from tidemill.tools.play import play

    return play(options, options.game)
