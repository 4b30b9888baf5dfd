"""Running a game's routines in order: the systems of a tick, views, handlers and tasks."""
