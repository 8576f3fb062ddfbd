"""Watches a function on its way into a snapshot. None of this runs in a clone."""
