"""Project files, exports and the report."""
