"""The typed program: what the checker produces, the passes rewrite and the back ends read."""
