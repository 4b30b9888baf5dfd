"""The rewrites from checked IR to the IR that the back ends read. `pipeline` has their order.

A pass takes well-typed IR and leaves it so, which `ir.verifier` checks under `TIDEMILL_CHECKED=1`.
It never changes what a game computes, to the bit, and never asks which language it was in.

Read `generators` and `unboxing` first, which are short. Then `tasks`, `rows` and `lanes`, which
`rows` calls for one loop at a time. `description` generates the entry that lists a game's routines.
`tidemill check --dump PASS` shows what each has done.
"""
