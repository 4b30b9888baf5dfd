"""What Python and Tide share. It never asks which language it is serving.

`model` has the state and the types, `values` converts and inspects checked values, and
`operations` calls and computes with them. `base` joins those into a `Checker`, and `reachability`
drives the checking of a whole program. Where the languages differ, a rule calls a method of the
`Checker`.
"""
