"""Playing frame by frame: a player's machine, the frame loop, and what that needs of a platform."""
