"""A world's data: tables of entities, their handles, and the queue of changes to them."""
