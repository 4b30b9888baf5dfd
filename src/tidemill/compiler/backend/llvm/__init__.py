"""IR to LLVM's text, and on to objects for each CPU and for the web.

Floats get no fast-math flags, so every target computes the same bits. A definition's name and text
depend only on what it uses, which lets `patching` find what an edit changed by comparing text.

Start at `module`, which writes each function that the roots reach. A function's writer is built in
layers, each on the one before: `blocks`, `aggregates`, `memory`, `operations`, `values`, `roots`,
`variables` and `control`. They share `globals`, with `data` for constants. `spelling` and `text`
are the syntax, `float_mode` guards the entries, `linkage` divides a module between objects, and
`machine_code` and `target` run LLVM. `demotion` mends what its optimiser leaves for wasm.
"""
