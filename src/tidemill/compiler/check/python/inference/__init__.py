"""What Python leaves unwritten: the types of variables, empty containers and attributes.

A function is checked in passes. Each records in `Hints` what a later line taught it about an
earlier one, and the function is checked again until a pass learns nothing. Read `variables` first.
"""
