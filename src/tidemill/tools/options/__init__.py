"""Parsing the command line, and the groups of flags that commands share."""
