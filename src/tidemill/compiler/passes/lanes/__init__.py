"""Running a system for several rows at once, one in each lane of a vector.

LLVM vectorises only a loop that is innermost and cannot fail, which few real systems are. So this
vectorises across rows itself, as a shader compiler does:

1. `flattening` inlines a row's calls and splits its values into scalars (`trees`, `places`). The
   result, which `flat` describes, writes no memory. `lookups` turns `world.get` into columns, and
   `structuring` turns jumps into branches.
2. `divergence` finds the values that differ between rows, and the branches where rows may part.
3. `gain` estimates whether vectors would be quicker. If not, the loop stays as it was.
4. `widening` makes each such value a vector (`vectors`), and runs both arms of each such branch
   under masks. What all rows share stays scalar.

A row that reaches what no lane can do, such as raising or spawning, *gives up*: its lane is masked
off, and it is run again by itself. That is safe because columns are stored only at the end, and
only for rows that finished. So rare paths cost nothing, and effects still happen in row order.
"""
