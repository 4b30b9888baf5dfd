"""The state of a pass over a Tide function, its variables and places, and Tide's sorts of type."""
