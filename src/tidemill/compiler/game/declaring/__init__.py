"""From what each front end read to a game's `Declarations`, and the rules for its classes' fields.

A mistake here is recorded and the rest is still declared, so that one build reports them all.
"""
