"""Python's operators and builtins, apart from those that read or write text."""
