"""From what each front end read to a game's `Declarations`."""
