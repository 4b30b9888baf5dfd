"""Running a loaded game: its display, machines, services and script, as the options ask.

Invariants:
- The display and the sockets belong to the run. Machines and services belong to one build, and a
  reload replaces them.
- A part is imported and started only if the game or a flag needs it.

Read `game_host`. `display_choice` and `script_actions` prepare what it is given, and `interactive`
steps it from standard input.
"""
