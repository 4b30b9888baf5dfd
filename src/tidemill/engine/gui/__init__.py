"""The immediate-mode GUI: views call widgets every frame, and it draws over all that they drew.

Input is routed as a frame begins, against the widgets of the frame before, so the game never sees a
click or a key that the GUI is about to use. Layout also runs one frame behind, since a view's code
runs only once. A widget has no object: it is known by a hash of its call site, view, entity and
key, and what it remembers is dropped after a frame in which it is not called.

Read `base`, then `widgets`. `api` (`GUI`) and `layout_api` (`GUILayout`) are thin fronts for them.
"""
