"""The typed IR: what the checker produces, the passes rewrite and the back ends read.

It is a structured tree with no `goto`, in which every conversion and call is explicit. Equal types
are one object, and a variable or a label is its node, so all three are compared with `is`. A pass
that changes part of a function must assign a new `body`, since that is what renews its index.

Read `types`, `nodes` and `opcodes` first. `ops` builds common pieces, `folding` works out
constants, `layout` gives sizes, and `checked` is a whole program. `printer` shows a function, and
`verifier` checks the rules that `nodes` states. `stable_names` keeps stored types' names fixed.
"""
