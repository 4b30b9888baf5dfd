"""What all widgets stand on: the GUI's state, the routing of input, layout and painting.

There are two `FrameRecord`s, which swap as a frame begins. Widgets add to `Gui.now`, while routing
and layout read `Gui.before`. An identity of 0 means no widget.

Read `gui_state` and `update`, then `pointer`, `focus` and `input_masking` in the order that a frame
runs them, and then `control`, `layout` and `paint`.
"""
