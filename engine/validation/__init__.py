"""Cross-validation and prediction intervals."""
