"""One module for each subcommand of `tidemill`.

Each has `add_arguments(parser)` and `main(options)`, which returns the exit code. `cli` lists them,
and imports only the one that was asked for. `version` is the smallest.
"""
