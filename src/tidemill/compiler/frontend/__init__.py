"""Source to the trees and declarations of `syntax`, with one package for each language.

`python` reads the live objects that a module's top level made. `tide` parses text, and finds the
engine's names through `python`. What a declaration means to a game is left to `game.declaring`.

Invariants:
- A front end resolves names but never works out a type. An annotation stays an expression.
- Each declaration has one symbol in a build, so symbols are compared by identity.
- A mistake in one function or statement does not hide those in the others.
"""
