"""What a front end hands to the checker: one syntax tree for both languages, and declarations.

Read `source` (files and spans), `diagnostics`, `tree` (the shared nodes), `tide` (the nodes that
only Tide has) and `symbols` (declarations and namespaces). `walk` and `scopes` answer questions
about a tree, and `limits` bounds its size.

Invariants:
- Nothing here imports the rest of the compiler, or knows what a type is.
- A node has one meaning. Where the languages differ, the front end picks another node or operator.
- Every node has a span, so that any message can show its line.
- The checker never changes a tree, since an engine function's is shared by all of its instances.
"""
