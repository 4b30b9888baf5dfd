"""The loops that run a routine over a table's rows."""
