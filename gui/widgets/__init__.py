"""Controls that are handed values and know no document."""
