"""Values as canonical bytes and back, for hashes, saves and packets.

All of it works from `TypeInfo`, so it is compiled once for every game. It knows of no world.

Invariants:
- The bytes depend on no address, capacity, padding or pointer size. Sharing and cycles are kept.
- Nothing recurses further than types nest, so a long chain of objects cannot overflow the stack.
- Bytes that are read are not trusted: they give a sound value or raise `Malformed`.
- The encoding and the digest are stored formats. Changing either changes saves and hashes.

Read `wire`, `encoding`, `scanning`, `decoding`, `schema` and `digest`.
"""
