"""A report for people: the same tables on a terminal and on a page."""
