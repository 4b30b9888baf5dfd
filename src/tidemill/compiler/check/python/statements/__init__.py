"""Python's statements, and comprehensions, which are loops. They emit, and update `flow`."""
