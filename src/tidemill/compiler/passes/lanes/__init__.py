"""Running a system for several rows at once, one in each lane of a vector.

LLVM vectorises only a loop that is innermost and cannot fail. Here a row's code is flattened to
plain numbers, and each that differs between rows becomes a vector. A row that reaches what no lane
can do, such as raising or spawning, gives up: it is left as it was, to be run by itself.
"""
