"""`tidemill help`: the commands, or what one command or flag does."""

from tidemill.runtime.problems import UsageProblem
from tidemill.tools.cli import COMMANDS, parser_for, usage
from tidemill.tools.options.arguments import Options, Parser, suggestion


def add_arguments(parser: Parser) -> None:
    parser.prefix_chars = "+"  # So that a flag can be the topic.
    parser.flags.clear()
    parser.add_argument("topic", nargs="?", help="a command, or a flag such as --capture")


def main(options: Options) -> int:
    if options.topic in (None, "-h", "--help"):
        print(usage())
    elif options.topic in COMMANDS:
        print(parser_for(options.topic).format_help(), end="")
    else:
        print(_explain_flag(options.topic))
    return 0


def _explain_flag(topic: str) -> str:
    flag = "--" + topic.lstrip("-")
    flags = {name: parser_for(name).flags for name in COMMANDS}
    takers = [name for name in COMMANDS if flag in flags[name]]
    if not takers:
        topics = [*COMMANDS, *(spelling for known in flags.values() for spelling in known)]
        hint = suggestion(topic, topics, "`tidemill help` lists the commands")
        raise UsageProblem(f"there is no command or option `{topic}`; {hint}")
    action = flags[takers[0]][flag]
    values = action.metavar or "|".join(action.choices or ())
    heading = " ".join((flag, *([values] if isinstance(values, str) else values))).rstrip()
    return f"{heading}\n  {action.help}\n  Taken by: {', '.join(takers)}"
