"""What a desktop gets from its C library and from CPython, and a wasm module must bring along.

Only a build for the web links these, and the page's JavaScript calls their exports by name. A page
has one thread, so nothing here locks.

`allocator` and `queries` are independent.
"""
