"""Tide's calls: `callees` finds candidates, `overloads` chooses, `passing` and `invoking` call."""
