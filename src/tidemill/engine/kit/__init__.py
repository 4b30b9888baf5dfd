"""Building blocks for games: curves, geometry, spatial queries, physics, flight and statistics.

State is plain data, so it hashes and rolls back. Saves name its classes and fields, so neither may
be renamed. Loops are bounded, and a query with no answer returns `None`. The public modules, such
as `tidemill.curves`, gather these by subject.

A public method that changes its object is `@inline`, and makes a change itself. That is how the
schedule learns of it, since it does not look inside linked functions.

Read the package of the subject in hand. `geometry` has the shapes that the others use.
"""
