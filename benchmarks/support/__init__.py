"""What the subjects share: the timing harness, and the peers' sides of comparisons."""
