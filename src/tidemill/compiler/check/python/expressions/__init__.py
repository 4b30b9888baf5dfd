"""Python's expressions. Each module checks one kind of node, and emits nothing."""
