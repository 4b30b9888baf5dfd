"""What each function reads, writes and does, and what each kind of code may.

`analysis` walks the IR through its calls to a summary of facts, and `tracing` follows each
reference back to the parameter or the world that it came from. `rights` holds the summary against
what a system, a view or a handler may do, and `access` works out from it which columns are
written and whether rows may run on threads.
`stored_calls` tells whose stored functions a call can reach.

A summary may say too much but never too little: determinism rests on it. Linked engine functions
are not looked into, so they declare their effects with `@effect`.
"""
