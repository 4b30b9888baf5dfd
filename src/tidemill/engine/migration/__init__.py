"""Reading values that another build saved, whose types may have changed since.

A save starts with its schema, so both the stored and the present types are known, and a game writes
no migration code. Conversion walks the two side by side. It pairs classes, fields and members by
name, or by structure where a name has gone, and gives what is new its default. A part whose type
is unchanged goes to the plain decoder.

Invariants:
- Nothing is lost silently: a value that does not fit is reported under the path of its field.
- Types that have not changed come back exactly, so the same build gets the same hash.

Read `matching` (which pairs with which), `converting` (the walk), `losses` and `saved_values`.
"""
