"""`tidemill.run()`, which lets `python game.py` play the game."""

import sys


def run() -> None:
    """Play the game that Python was started with, taking the flags of `tidemill run`.

    It returns when the game ends well, and otherwise exits with the command's code.
    """
    from tidemill.tools.cli import reporting, speed_up_start_and_exit
    from tidemill.tools.options.arguments import Parser, add_build_flags
    from tidemill.tools.options.play_flags import add_play_flags

    caller = sys._getframe(1).f_globals
    if caller["__name__"] != "__main__":
        return  # Whoever is importing the game decides what to do with it.
    speed_up_start_and_exit()
    parser = Parser(f"python {sys.argv[0]}", "Play this game.")
    add_build_flags(parser)
    add_play_flags(parser)

    def play_main() -> int:
        options = parser.parse(sys.argv[1:])
        from tidemill.tools.play import play

        return play(options, sys.modules["__main__"])

    if code := reporting(play_main):
        sys.exit(code)
