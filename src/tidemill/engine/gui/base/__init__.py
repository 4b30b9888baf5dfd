"""What all widgets stand on: the GUI's state, the routing of input, layout and painting."""
