"""What Python leaves unwritten: the types of variables, empty containers and attributes.

A function is checked in passes. Each records in `Hints` what a later line taught it about an
earlier one, and the function is checked again until a pass learns nothing. Read `variables` first.

What one function cannot know is learnt in rounds over the whole program, by `uses`, `attributes`
and `module_state`. See `core/model/learning.py`.
"""
