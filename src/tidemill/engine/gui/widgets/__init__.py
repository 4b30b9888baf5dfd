"""The widgets, which `GUI` and `GUILayout` both call.

Each takes a `rect`, or None to ask the layout for one. One that edits a value returns the new value
and sets `Gui.changed`, which Tide's form of it relies on.

Read `buttons` first: it shows the steps of every widget, which are to place, interact and paint.
"""
