"""Several fits of one dataset: one for each target, and for each value of a column."""
