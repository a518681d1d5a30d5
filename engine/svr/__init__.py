"""Settings, the fitted model, and the fit that joins them."""
