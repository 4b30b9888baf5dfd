"""The modules of the standard library, and NumPy's arrays.

Each file stands in for one module or one class, and is reached only through `library.index`. A game
can store the containers among them, so their classes and fields keep their names.

The files can be read in any order.
"""
