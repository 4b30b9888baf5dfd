"""A game for browsers: one wasm module, the site around it, and running them here.

No Python runs in a browser. The page's JavaScript is the host, in place of `runtime` and
`platform`. It takes the engine's entries and struct layouts from the description that `interface`
writes, and so names them by string: search the scripts too before renaming one.

Read `linking`, `interface` and `site`. `serving` and `node` run the result.
"""
