"""Tide's parsed items as declarations. Their constants need the checker, so it is done here."""
