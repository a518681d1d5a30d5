"""What a fit says: diagnostics, comparisons and predictions, as values and figures."""
