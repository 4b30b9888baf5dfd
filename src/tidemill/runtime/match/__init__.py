"""`Game`, `Match` and `Replay`: a loaded game, as plain Python steps and reads it."""
