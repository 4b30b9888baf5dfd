"""What a run's flags and its script ask for, frame by frame."""

from tidemill.platform.capture import SUFFIXES, check_writable
from tidemill.platform.script import ScriptAction, read_script
from tidemill.runtime.problems import UsageProblem
from tidemill.tools.options.arguments import Options

HEADLESS_FLAGS = ("frames", "script", "interactive", "players", *SUFFIXES)
OUTPUT_FLAGS = ("interactive", "save_replay", *SUFFIXES)


def is_headless(options: Options) -> bool:
    return any(getattr(options, flag) for flag in HEADLESS_FLAGS)


def read_actions(options: Options) -> list[ScriptAction]:
    """Return what the script and the flags ask for, refusing now what would fail later."""
    actions = [ScriptAction(1, None, "record", path=options.record)] if options.record else []
    if options.script:
        actions += read_script(options.script, options.players or 1)
    outputs = [(flag, getattr(options, flag)) for flag in OUTPUT_FLAGS]
    for kind, path in (*outputs, *((scripted.action, scripted.path) for scripted in actions)):
        if path:
            check_writable(path, SUFFIXES.get(kind, ""))
    return actions


def last_frame_of(options: Options, actions: list[ScriptAction], needs_end: bool) -> int | None:
    """Return the frame after which a run stops, if it has one."""
    ends = [scripted.frame for scripted in actions if scripted.action == "quit"] + [options.frames]
    last_frame = min(filter(None, ends), default=None)
    if needs_end and last_frame is None:
        raise UsageProblem("a headless run needs an end; add `--frames 60`, or `quit` to a script")
    return last_frame
